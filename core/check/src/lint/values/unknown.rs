//! Keys that a template reads, that no values have, and that look like a slip for one which they do have.

use std::collections::hash_map::Entry;

use charthouse_chart::{Chart, Node, value_at};
use charthouse_model::{Diagnostic, ErrorCode, Result, distance};
use charthouse_template::{Read, Trail};
use memchr::memmem;
use rustc_hash::{FxHashMap, FxHashSet};

use super::mentions::{LazyMentions, dot_of, is_name_byte};
use crate::lint::basics::{Run, borrowed, utf8};
use crate::lint::findings::{Findings, suggest};

/// How far around a field its action and the block that it guards are read.
const LONGEST_GUARD: usize = 400;

/// The key beside a missing one that was probably meant.
fn meant<'a>(run: Run<'_, 'a>, read: &Read<'_>) -> Option<&'a str> {
    let (key, parent) = read.path.split_last()?;
    // A default that is null is gone from the merged values, but is a key all the same.
    let parent = borrowed(parent);
    let defaults = run.origins.sources.iter().filter(|source| !source.is_given).filter_map(|source| {
        let (scope, within) = parent.split_at_checked(source.scope.len())?;
        value_at(source.table.into(), within).filter(|_| scope == source.scope)
    });
    run.heap.spend(run.origins.sources.len()).ok()?;
    let tables: Vec<_> = defaults.filter_map(|value| value.as_table()).collect();
    if tables.iter().any(|table| table.contains(key.as_str())) {
        return None;
    }
    run.heap.speller.nearest(key, tables.iter().flat_map(|table| table.iter()).map(|(key, _)| utf8(key.text)))
}

/// Places a fault that a render went on past. If a missing key led to it, it is placed there.
pub fn explain_nil(run: Run<'_, '_>, diagnostic: Diagnostic, trail: &Trail<'_>, reads: &[Read<'_>]) -> Diagnostic {
    let Some((read, near)) = reads.iter().filter(|read| !read.exists).find_map(|read| Some((read, meant(run, read)?)))
    else {
        return run.follow(diagnostic, trail);
    };
    let mut diagnostic = diagnostic;
    diagnostic.message = format!("{}: the values have no `{}`", diagnostic.message, read.path.join("."));
    let calls = if std::ptr::eq(read.place.source, trail.place.source) { trail.calls.clone() } else { Vec::new() };
    run.follow(suggest(diagnostic, Some(near)), &Trail { place: read.place, calls })
}

pub fn check(
    run: Run<'_, '_>,
    reads: &[Read<'_>],
    mentions: &LazyMentions<'_, '_>,
    findings: &mut Findings,
) -> Result<()> {
    let failed = run.trace.forgiven().iter().filter(|forgiven| forgiven.fault.code() != ErrorCode::ChartRefused);
    let reported: FxHashSet<_> = failed.flat_map(|forgiven| &forgiven.reads).map(|read| &read.path).collect();
    let mut spoken_of = FxHashMap::default();
    for read in reads.iter().filter(|read| !read.exists && read.place.file.is_some() && !reported.contains(&read.path))
    {
        let key = read.path.last().map_or("", String::as_str);
        let (before, written) = read.place.source.split_at(dot_of(read));
        // A Jinja file fails at a key that is missing, and says so itself.
        if dot_of(read) != read.place.offset && run.failures.iter().any(|(file, _)| Some(*file) == read.place.file) {
            continue;
        }
        // `hasKey` and `dig` ask for what may be missing, so only fields count.
        let is_field = written.strip_prefix(b".").is_some_and(|name| name.starts_with(key.as_bytes()));
        let Some(near) = is_field.then(|| meant(run, read)).flatten() else { continue };
        if !may_be_slip(key, near) || is_former_name(before, written, near) {
            continue;
        }
        // Most keys are cleared by the chart's own texts, which are quicker to search than all templates.
        let is_spoken_of = match spoken_of.entry(key) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => *new.insert(speaks_of(run, run.root.chart, key)?),
        };
        if !is_spoken_of && is_slip(key, near, mentions) && !is_documented_below(run, run.root, key)? {
            let warning = Diagnostic::warning("unknown_value", format!("the values have no `{}`", read.path.join(".")));
            let trail = Trail { place: read.place, calls: Vec::new() };
            findings.add(suggest(warning, Some(near)), |warning| run.follow(warning, &trail));
        }
    }
    Ok(run.heap.spend(1)?)
}

/// A chart may read a key that it has renamed: to refuse it, to warn of it, or as a fallback for the new one.
/// `written` starts at the field's dot.
fn is_former_name(before: &[u8], written: &[u8], near: &str) -> bool {
    let before = &before[before.len().saturating_sub(LONGEST_GUARD)..];
    let written = &written[..written.len().min(LONGEST_GUARD)];
    let find = |text: &[u8], word: &str| memmem::find(text, word.as_bytes());
    let opening = &before[memmem::rfind(before, b"{{").map_or(before.len(), |at| at + 2)..];
    let (rest, body) = written.split_at(find(written, "}}").unwrap_or(written.len()));
    let body = body[..find(body, " end").or(find(body, "{{end")).unwrap_or(body.len())].to_ascii_lowercase();
    let is_guard = find(opening, "if ").or(find(opening, "with ")).is_some();
    let is_alone = find(opening, "and ").or(find(opening, "not ")).is_none();
    let refuses = body.split(|&byte| byte == b'{').nth(2).is_some_and(|first| {
        first.trim_ascii_start().strip_prefix(b"-").unwrap_or(first).trim_ascii_start().starts_with(b"fail")
    });
    let announces = ["deprecat", "renamed", "no longer", "been removed", "been moved", "replaced by"]
        .iter()
        .any(|word| find(&body, word).is_some());
    let action = [opening, rest].concat();
    let names_new = memmem::find_iter(&action, near).any(|at| {
        at > 0
            && matches!(action[at - 1], b'.' | b'"')
            && action.get(at + near.len()).is_none_or(|&byte| !is_name_byte(byte))
    });
    let falls_back = names_new && ["default ", "coalesce ", "or "].iter().any(|word| find(&action, word).is_some());
    falls_back || (is_guard && (announces || (is_alone && refuses)))
}

/// Charts read many optional keys that their defaults lack, and `maxReplicas` is not far from `minReplicas`.
fn may_be_slip(key: &str, near: &str) -> bool {
    key.len() > 6 || distance(key, near) <= 1
}

/// A slip is either made once and very near, or leaves the real key unread.
fn is_slip(key: &str, near: &str, mentions: &LazyMentions<'_, '_>) -> bool {
    let uses = |name| mentions.get().fields(name).len();
    (key.len() > 3 && uses(key) == 1 && distance(key, near) <= 1) || uses(near) == 0
}

fn is_documented_below(run: Run<'_, '_>, node: &Node<'_>, key: &str) -> Result<bool> {
    node.children.iter().try_fold(false, |found, child| {
        Ok(found || speaks_of(run, child.chart, key)? || is_documented_below(run, child, key)?)
    })
}

/// Whether a chart has the key in its defaults, their comments, its schema or its README.
pub fn speaks_of(run: Run<'_, '_>, chart: &Chart, key: &str) -> Result<bool> {
    let texts = [chart.values_text.as_deref(), chart.schema_text.as_deref(), chart.readme().map(|file| &file.data[..])];
    for text in texts.into_iter().flatten() {
        run.heap.spend_bytes(text.len())?;
        let is_edge = |at: Option<usize>| at.and_then(|at| text.get(at)).is_none_or(|&byte| !is_name_byte(byte));
        if memmem::find_iter(text, key).any(|at| is_edge(at.checked_sub(1)) && is_edge(Some(at + key.len()))) {
            return Ok(true);
        }
    }
    Ok(false)
}
