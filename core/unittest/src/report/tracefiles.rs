//! Coverage as LCOV and as Cobertura's XML. Helpers are their functions.

use charthouse_model::{BranchCoverage, FileCoverage, Reached};
use lcov::Record;
use rustc_hash::FxHashMap;

use super::Reported;
use super::xml::Xml;

pub fn lcov(runs: &[Reported<'_>]) -> String {
    // A record is a line, whose fields commas separate.
    let plain = |text: &str| text.replace(|it: char| it.is_control(), "\u{FFFD}");
    let mut records = Vec::new();
    for (path, file) in runs.iter().flat_map(|run| run.covered()) {
        records.extend([Record::TestName { name: String::new() }, Record::SourceFile { path: plain(&path).into() }]);
        let helpers = || file.helpers.iter().map(|helper| (plain(&helper.name).replace(',', ";"), helper));
        records.extend(helpers().map(|(name, helper)| Record::FunctionName { name, start_line: helper.line }));
        records.extend(helpers().map(|(name, helper)| Record::FunctionData { name, count: helper.count }));
        let Reached { reached, total, .. } = Reached::of(file.helpers.iter().map(|helper| helper.count));
        records.extend([Record::FunctionsFound { found: total }, Record::FunctionsHit { hit: reached }]);
        for arms in file.branches.chunk_by(|left, right| left.block == right.block) {
            let has_run = arms.iter().any(|arm| arm.count > 0);
            // Readers want the arms of a block on one line.
            let line = arms[0].line;
            let block = arms[0].block;
            let record = |(branch, arm): (u32, &BranchCoverage)| Record::BranchData {
                line,
                block,
                branch,
                taken: has_run.then_some(arm.count),
            };
            records.extend((0..).zip(arms).map(record));
        }
        let [lines, branches] = reached_in([file]);
        records
            .extend([Record::BranchesFound { found: branches.total }, Record::BranchesHit { hit: branches.reached }]);
        records.extend(file.lines.iter().map(|it| Record::LineData { line: it.line, count: it.count, checksum: None }));
        records.extend([
            Record::LinesFound { found: lines.total },
            Record::LinesHit { hit: lines.reached },
            Record::EndOfRecord,
        ]);
    }
    records.iter().map(|record| record.to_string() + "\n").collect()
}

/// The lines, and the branches.
pub fn reached_in<'f>(files: impl IntoIterator<Item = &'f FileCoverage> + Clone) -> [Reached; 2] {
    [
        Reached::of(files.clone().into_iter().flat_map(|file| &file.lines).map(|line| line.count)),
        Reached::of(files.into_iter().flat_map(|file| &file.branches).map(|branch| branch.count)),
    ]
}

fn rates(reached: [Reached; 2]) -> [String; 2] {
    reached.map(|reached| format!("{:.4}", reached.percent() / 100.0))
}

pub fn cobertura(runs: &[Reported<'_>], now: jiff::Timestamp) -> String {
    let all: Vec<_> = runs.iter().flat_map(|run| run.covered()).map(|(_, file)| file).collect();
    let [lines, branches] = reached_in(all.iter().copied());
    let [line_rate, branch_rate] = rates([lines, branches]);
    let attributes = [
        ("line-rate", &*line_rate),
        ("branch-rate", &branch_rate),
        ("lines-covered", &lines.reached.to_string()),
        ("lines-valid", &lines.total.to_string()),
        ("branches-covered", &branches.reached.to_string()),
        ("branches-valid", &branches.total.to_string()),
        ("complexity", "0"),
        ("version", env!("CARGO_PKG_VERSION")),
        ("timestamp", &now.as_second().to_string()),
    ];
    Xml::document("coverage", &attributes, |xml| {
        xml.element("sources", &[], |xml| xml.text("source", &[], "."));
        xml.element("packages", &[], |xml| runs.iter().for_each(|&run| package(xml, run)));
    })
}

fn package(xml: &mut Xml, run: Reported<'_>) {
    let [line_rate, branch_rate] = rates(reached_in(run.result.coverage.iter().flat_map(|it| &it.files)));
    let name = &*run.chart.metadata.name;
    let attributes = [("name", name), ("line-rate", &line_rate), ("branch-rate", &branch_rate), ("complexity", "0")];
    xml.element("package", &attributes, |xml| {
        xml.element("classes", &[], |xml| run.covered().for_each(|(path, file)| class(xml, &path, file)));
    });
}

fn class(xml: &mut Xml, path: &str, file: &FileCoverage) {
    let mut arms: FxHashMap<u32, Vec<u64>> = FxHashMap::default();
    for block in file.branches.chunk_by(|left, right| left.block == right.block) {
        // The keyword of a block may stand on an earlier line than its condition.
        let line = file.lines.get(file.lines.partition_point(|line| line.line < block[0].line)).or(file.lines.last());
        arms.entry(line.map_or(0, |line| line.line)).or_default().extend(block.iter().map(|arm| arm.count));
    }
    let write_lines = |xml: &mut Xml, helper: Option<&str>| {
        for line in file.lines.iter().filter(|line| helper.is_none() || line.helper.as_deref() == helper) {
            let own = [("number", &*line.line.to_string()), ("hits", &line.count.to_string())];
            let Some(taken) = arms.get(&line.line).map(|counts| Reached::of(counts.iter().copied())) else {
                xml.empty("line", &[&own[..], &[("branch", "false")]].concat());
                continue;
            };
            let share = format!("{}% ({}/{})", taken.reached * 100 / taken.total, taken.reached, taken.total);
            xml.empty("line", &[&own[..], &[("branch", "true"), ("condition-coverage", &share)]].concat());
        }
    };
    let [line_rate, branch_rate] = rates(reached_in([file]));
    let attributes = [
        ("name", &*file.file),
        ("filename", path),
        ("line-rate", &line_rate),
        ("branch-rate", &branch_rate),
        ("complexity", "0"),
    ];
    xml.element("class", &attributes, |xml| {
        xml.element("methods", &[], |xml| {
            for helper in &file.helpers {
                let [line_rate, branch_rate] = rates(file.reached(Some(&helper.name)));
                let attributes = [
                    ("name", &*helper.name),
                    ("signature", ""),
                    ("line-rate", &line_rate),
                    ("branch-rate", &branch_rate),
                    ("complexity", "0"),
                ];
                xml.element("method", &attributes, |xml| {
                    xml.element("lines", &[], |xml| write_lines(xml, Some(&helper.name)))
                });
            }
        });
        xml.element("lines", &[], |xml| write_lines(xml, None));
    });
}
