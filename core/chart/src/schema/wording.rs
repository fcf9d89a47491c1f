//! Says what is wrong with a value, in the schema's terms and never the value's.

use std::cmp::Ordering::Less;

use super::data::Types;
use super::program::{Measure, Program, Rule};

pub const ALTERNATIVE: &str = " (or meet another of the schema's alternatives)";
const MOST_LISTED: usize = 20;

pub enum Problem<'a> {
    Breaks(&'a Rule),
    Type {
        wanted: Types,
        found: Types,
    },
    Forbidden,
    /// The index of the earlier, equal item.
    Repeats(usize),
    /// The indices of two schemas of `oneOf` that both match.
    Ambiguous(usize, usize),
    Loop,
    /// The fault lies with the key, not its value.
    Name(Box<Problem<'a>>),
}

pub fn describe(program: &Program, problem: Problem<'_>) -> String {
    match problem {
        Problem::Breaks(rule) => demand(program, rule),
        Problem::Type { wanted, found } => {
            let found = found.phrases().next().unwrap_or("a value that JSON cannot hold");
            format!("must be {}, not {found}", either(wanted.phrases().map(String::from).collect()))
        }
        Problem::Forbidden => "is not allowed by the schema".into(),
        Problem::Repeats(first) => format!("must not repeat item {first}"),
        Problem::Ambiguous(first, second) => {
            format!("must match only one alternative of oneOf, but matches both {} and {}", first + 1, second + 1)
        }
        Problem::Loop => "cannot be checked: the schema's references form a loop".into(),
        Problem::Name(problem) => format!("has a name that {}", describe(program, *problem)),
    }
}

fn demand(program: &Program, rule: &Rule) -> String {
    match rule {
        Rule::OneOfValues(allowed) if !allowed.is_empty() => {
            let mut listed =
                Vec::from_iter(allowed.iter().take(MOST_LISTED).map(|text| String::from_utf8_lossy(text).into()));
            listed
                .extend((allowed.len() > MOST_LISTED).then(|| format!("one of {} more", allowed.len() - MOST_LISTED)));
            format!("must be {}", either(listed))
        }
        Rule::Format(format) => format!("must have the format {}", format.name),
        Rule::Pattern(pattern) => {
            format!("must match the pattern {}", String::from_utf8_lossy(&program.patterns[*pattern].1))
        }
        Rule::Bound { bound, side, is_exclusive: true } => {
            format!("must be {} than {bound}", if *side == Less { "greater" } else { "less" })
        }
        Rule::Bound { bound, side, .. } => {
            format!("must be at {} {bound}", if *side == Less { "least" } else { "most" })
        }
        Rule::MultipleOf(unit) => format!("must be a multiple of {unit}"),
        Rule::Size { of, bound, side } => {
            let unit = match of {
                Measure::Characters => "character",
                Measure::Items => "item",
                Measure::Properties => "key",
            };
            format!("must have at {} {}", if *side == Less { "least" } else { "most" }, counted(*bound, unit))
        }
        Rule::Contains { fewest, most: usize::MAX, .. } => {
            format!("must have at least {} matching the schema's \"contains\"", counted(*fewest, "item"))
        }
        Rule::Contains { fewest, most, .. } => {
            format!("must have from {fewest} to {} matching the schema's \"contains\"", counted(*most, "item"))
        }
        Rule::Required { when: None, .. } => "is required".into(),
        Rule::Required { when: Some(when), .. } => {
            format!("is required when {:?} is set", String::from_utf8_lossy(when))
        }
        Rule::Shape(shape, draft) => format!("must be {}", shape.phrase(*draft)),
        Rule::Not(_) => "must not match the schema's \"not\"".into(),
        _ => describe(program, Problem::Forbidden),
    }
}

fn counted(count: usize, unit: &str) -> String {
    format!("{count} {unit}{}", if count == 1 { "" } else { "s" })
}

fn either(mut choices: Vec<String>) -> String {
    let last = choices.pop().unwrap_or_default();
    if choices.is_empty() { last } else { format!("{} or {last}", choices.join(", ")) }
}
