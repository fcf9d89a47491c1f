//! The flags and the output of `lint --all-branches`.

use charthouse::{BranchCoverage, BranchKind, Coverage, Diagnostic, FileCoverage, LintRequest, LintResult, Scenario};
use clap::{Arg, ArgMatches, value_parser};

use crate::flags::{Flags, option, repeated, switch};
use crate::output::lines::controls_marked;

pub fn flags() -> [Arg; 5] {
    let number = |name, help| option(name, "NUMBER", help).value_parser(value_parser!(u64));
    [
        switch("all-branches", "Search for values that reach each branch, and lint what they render"),
        number("branch-budget", "The steps of work that the search of one chart may take").requires("all-branches"),
        switch("branch-values", "Also give the smallest values that reach each branch").requires("all-branches"),
        repeated("branch-template", "PATH", "Search only this template, which may be a subchart's")
            .requires("all-branches"),
        number("seed", "Decides the order of the search, and what random functions give [default: 0]"),
    ]
}

pub fn configure(request: &mut LintRequest, arguments: &ArgMatches) {
    request.all_branches = arguments.is_on("all-branches");
    request.branch_values = arguments.is_on("branch-values");
    request.branch_templates = arguments.texts("branch-template").collect();
    request.branch_budget = arguments.value("branch-budget").unwrap_or(request.branch_budget);
    request.seed = arguments.value("seed").unwrap_or(request.seed);
}

/// The coverage of all charts, if any has one.
pub fn joined<'r>(results: impl Iterator<Item = &'r LintResult>) -> Option<Coverage> {
    let mut all = results.filter_map(|result| result.coverage.as_ref()).peekable();
    all.peek().is_some().then(|| Coverage::new(all.flat_map(|coverage| coverage.files.iter().cloned()).collect()))
}

/// What follows a finding of the search. The values start at the margin, so that they can be pasted as they are.
pub fn reproduction(diagnostic: &Diagnostic) -> String {
    diagnostic.reproduce.as_ref().map(|scenario| format!("\nreproduce it {}", describe(scenario))).unwrap_or_default()
}

fn describe(scenario: &Scenario) -> String {
    let version = scenario.kube_version.iter().map(|version| format!("--kube-version {version}"));
    let apis = scenario.api_versions.iter().map(|api| format!("--api-versions {api}"));
    let mut parts: Vec<_> = version.chain(apis).chain(scenario.is_upgrade.then(|| "an upgrade".to_owned())).collect();
    parts.extend((!scenario.values.is_empty()).then(|| format!("these values:\n{}", scenario.values.trim_end())));
    controls_marked(&if parts.is_empty() { "as it is".to_owned() } else { format!("with {}", parts.join(" and ")) })
}

pub fn summary(coverage: &Coverage) -> String {
    let mut text = String::new();
    for file in &coverage.files {
        for branch in &file.branches {
            let head = || format!("{}:{}: {} is reached", controls_marked(&file.file), branch.line, name(branch));
            text.extend(branch.reached_with.iter().map(|scenario| format!("{} {}\n\n", head(), describe(scenario))));
        }
    }
    let missed: String = coverage.files.iter().filter_map(not_reached).collect();
    if !missed.is_empty() {
        text += &format!("not reached:\n{missed}");
    }
    let [lines, branches] = [(coverage.lines, "lines"), (coverage.branches, "branches")]
        .map(|(share, noun)| format!("{} of {} {noun} ({}%)", share.reached, share.total, share.percent().floor()));
    text + &format!("reached {lines} and {branches}\n")
}

fn name(branch: &BranchCoverage) -> &'static str {
    match (branch.kind, branch.written) {
        (BranchKind::If, _) => "if",
        (BranchKind::ElseIf, _) => "else if",
        (BranchKind::With, _) => "with",
        (BranchKind::Range, _) => "range",
        (BranchKind::Empty, false) => "no items",
        (_, false) => "false",
        _ => "else",
    }
}

fn not_reached(file: &FileCoverage) -> Option<String> {
    let runs = file.lines.chunk_by(|one, next| (one.count == 0) == (next.count == 0)).filter(|run| run[0].count == 0);
    let spans: Vec<_> = runs.map(|run| (run[0].line, run[run.len() - 1].line)).collect();
    let span = |&(first, last): &(u32, u32)| if first == last { first.to_string() } else { format!("{first}-{last}") };
    // A branch within lines that never ran goes without saying.
    let is_news = |branch: &&BranchCoverage| {
        let next = spans.get(spans.partition_point(|span| span.1 < branch.line));
        branch.count == 0 && next.is_none_or(|span| span.0 > branch.line)
    };
    let branches = file.branches.iter().filter(is_news).map(|branch| format!("{} ({})", branch.line, name(branch)));
    let lists = [("lines", spans.iter().map(span).collect::<Vec<_>>()), ("branches", branches.collect())];
    let lists: Vec<_> =
        lists.iter().filter(|it| !it.1.is_empty()).map(|it| format!("{} {}", it.0, it.1.join(", "))).collect();
    (!lists.is_empty()).then(|| format!("  {}: {}\n", controls_marked(&file.file), lists.join("; ")))
}
