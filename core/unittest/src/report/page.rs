//! Coverage as one page that needs no other file and runs no script.

use std::borrow::Cow;

use charthouse_chart::Chart;
use charthouse_model::{BranchCoverage, FileCoverage, Reached};
use rustc_hash::FxHashMap;

use super::Reported;
use super::tracefiles::reached_in;
use super::xml::legible;

const HEAD: &str = concat!(
    "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\">",
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">",
    "<meta name=\"viewport\" content=\"width=device-width\">\n<style>\n",
    include_str!("page.css"),
    "</style>\n",
);

fn escape(text: &str) -> Cow<'_, str> {
    quick_xml::escape::escape(legible(text))
}

pub fn page(runs: &[Reported<'_>]) -> String {
    let files: Vec<_> = runs.iter().flat_map(|run| run.covered().map(|(path, file)| (run.chart, path, file))).collect();
    let names = runs.iter().map(|run| escape(&run.chart.metadata.name)).collect::<Vec<_>>().join(", ");
    let mut page = format!(
        "{HEAD}<title>Coverage of {names}</title>\n<h1>Coverage of {names}</h1>\n<p><span class=\"hit\">ran</span> \
         <span class=\"part\">ran, but has a branch that was not taken</span> <span class=\"miss\">never ran</span></p>\n\
         <div><table class=\"sum\"><tr><th>Template or helper<th colspan=\"2\">Lines<th colspan=\"2\">Branches\n\
         <tr><th>All{}\n",
        cells(reached_in(files.iter().map(|&(.., file)| file)))
    );
    for (number, (_, path, file)) in files.iter().enumerate() {
        page += &format!("<tr><td><a href=\"#f{number}\">{}</a>{}\n", escape(path), cells(file.reached(None)));
        for helper in &file.helpers {
            let line = helper.line;
            let name = escape(&helper.name);
            let cells = cells(file.reached(Some(&helper.name)));
            page += &format!("<tr class=\"helper\"><td><a href=\"#f{number}-{line}\">{name}</a>{cells}\n");
        }
    }
    page += "</table></div>\n";
    for (number, (chart, path, file)) in files.iter().enumerate() {
        let [lines, branches] = file.reached(None).map(|it| format!("{} of {}", it.reached, it.total));
        page +=
            &format!("<h2 id=\"f{number}\">{} <small>{lines} lines, {branches} branches</small></h2>\n", escape(path));
        let source = file.file.split_once('/').and_then(|(_, within)| source_of(chart, within)).unwrap_or_default();
        add_listing(&mut page, number, file, &String::from_utf8_lossy(source));
    }
    page + "</html>\n"
}

fn cells(reached: [Reached; 2]) -> String {
    let cells = |it: Reached| match (it.reached, it.total) {
        (_, 0) => "<td><td>".to_owned(),
        (reached, total) => format!(
            "<td>{reached}/{total}<td>{it}<meter value=\"{:.0}\" max=\"100\" low=\"50\" high=\"80\" optimum=\"100\"></meter>",
            it.percent()
        ),
    };
    reached.map(cells).concat()
}

fn source_of<'c>(chart: &'c Chart, path: &str) -> Option<&'c [u8]> {
    let Some((name, within)) = path.strip_prefix("charts/").and_then(|rest| rest.split_once('/')) else {
        return chart.template_files().find(|file| file.path == path).map(|file| &file.data[..]);
    };
    chart.subcharts.iter().filter(|it| it.metadata.name == name).find_map(|it| source_of(it, within))
}

fn add_listing(page: &mut String, file_number: usize, file: &FileCoverage, source: &str) {
    let counts: FxHashMap<u32, u64> = file.lines.iter().map(|line| (line.line, line.count)).collect();
    let mut missed: FxHashMap<u32, Vec<&BranchCoverage>> = FxHashMap::default();
    for arms in file.branches.chunk_by(|left, right| left.block == right.block) {
        // A block that never ran is plain to see.
        let has_run = arms.iter().any(|arm| arm.count > 0);
        for arm in arms.iter().filter(|arm| arm.count == 0 && (has_run || arm.reached_with.is_some())) {
            missed.entry(arm.line).or_default().push(arm);
        }
    }
    *page += "<div><table class=\"code\">\n";
    for (number, text) in (1..).zip(source.lines()) {
        let count = counts.get(&number);
        let missed = missed.remove(&number).unwrap_or_default();
        let class = match (count, missed.is_empty()) {
            (Some(0), _) | (None, false) => " class=\"miss\"",
            (Some(_), false) => " class=\"part\"",
            (Some(_), true) => " class=\"hit\"",
            (None, true) => "",
        };
        let count = count.map(|count| format!("{count}×")).unwrap_or_default();
        *page += &format!("<tr id=\"f{file_number}-{number}\"{class}><td>{number}<td>{count}<td>{}", escape(text));
        for arm in missed {
            let advice = arm.reached_with.as_ref().map(|it| format!(" A test takes it with:\n{}", it.as_test()));
            let what = arm.describe();
            let advice = advice.unwrap_or_default();
            *page += &format!("<em>Not taken: {}.{}</em>", escape(what), escape(advice.trim_end()));
        }
        *page += "</tr>\n";
    }
    *page += "</table></div>\n";
}
