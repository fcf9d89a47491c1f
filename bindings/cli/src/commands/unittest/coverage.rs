//! Coverage as a table, and the values that would add to it.

use charthouse::{Coverage, FileCoverage, Reached};

use super::tested::{Tested, indented};

/// A row lists this many runs of lines that never ran.
const MOST_GAPS: usize = 8;

pub fn describe(tested: &Tested, coverage: &Coverage) -> String {
    let mut rows = Vec::new();
    for file in &coverage.files {
        let name = file.file.split_once('/').map_or("", |(_, within)| within);
        // The lines of helpers are listed in their own rows.
        rows.push((name.to_owned(), file.reached(None), gaps(file, None)));
        let helpers = file.helpers.iter().map(|helper| Some(&*helper.name));
        rows.extend(helpers.map(|it| (format!("  {}", it.unwrap_or_default()), file.reached(it), gaps(file, it))));
    }
    rows.push(("All".into(), [coverage.lines, coverage.branches], String::new()));
    let heading = "Template or helper";
    let width = rows.iter().map(|(name, ..)| name.chars().count().min(100)).fold(heading.len(), usize::max);
    let mut text = format!("\n{heading:width$}  {:>18}  {:>18}  Lines that never ran\n", "Lines", "Branches");
    for (name, reached, gaps) in rows {
        let [lines, branches] = reached.map(cell);
        text.extend([format!("{name:width$}  {lines:>18}  {branches:>18}  {gaps}").trim_end(), "\n"]);
    }
    for file in &coverage.files {
        for (branch, scenario) in file.branches.iter().filter_map(|it| Some((it, it.reached_with.as_ref()?))) {
            let path = tested.locate_any(&file.file);
            let what = branch.describe();
            text += &format!("\n{path}:{}: no test takes {what}. One would with:\n", branch.line);
            text += &indented(&scenario.as_test(), 1);
        }
    }
    text + "\n"
}

fn cell(reached: Reached) -> String {
    if reached.total == 0 {
        "-".into()
    } else {
        format!("{}/{} {:>6}", reached.reached, reached.total, reached.to_string())
    }
}

fn gaps(file: &FileCoverage, helper: Option<&str>) -> String {
    let lines: Vec<_> = file.lines.iter().filter(|line| line.helper.as_deref() == helper).collect();
    let runs = lines.chunk_by(|left, right| (left.count == 0) == (right.count == 0)).filter(|run| run[0].count == 0);
    let mut gaps = runs.map(|run| match run {
        [first, .., last] => format!("{}-{}", first.line, last.line),
        _ => run[0].line.to_string(),
    });
    let mut shown: Vec<_> = gaps.by_ref().take(MOST_GAPS).collect();
    shown.extend(gaps.next().map(|_| "...".to_owned()));
    shown.join(", ")
}
