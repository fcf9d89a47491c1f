//! Slips in keys that the defaults lack. The right spelling is then one that other lines read, or that a comment has.

use charthouse_chart::value_at;
use charthouse_model::{Diagnostic, Result, distance};
use charthouse_template::Read;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::lint::basics::{Run, utf8};
use crate::lint::findings::{Findings, suggest};

/// Shorter keys are often one letter apart by design.
const SHORTEST: usize = 5;
const LONGEST: usize = 60;

fn is_near(key: &str, other: &str) -> bool {
    key.len() <= LONGEST && key.len().abs_diff(other.len()) <= 1 && distance(key, other) <= 1
}

/// `port` and `ports`, or `ipv4` and `ipv6`, are two keys.
fn is_slip(key: &str, other: &str) -> bool {
    let stem = |key: &str| key.trim_end_matches('s').replace(|c: char| c.is_ascii_digit(), "");
    is_near(key, other) && stem(key) != stem(other)
}

fn words(text: &[u8]) -> impl Iterator<Item = &str> {
    text.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_').filter(|word| word.len() >= SHORTEST).map(utf8)
}

pub fn check(run: Run<'_, '_>, reads: &[Read<'_>], findings: &mut Findings) -> Result<()> {
    let mut places = FxHashMap::<_, FxHashSet<_>>::default();
    let mut siblings = FxHashMap::<_, Vec<_>>::default();
    for (read, (key, parent)) in reads.iter().filter_map(|read| Some((read, read.path.split_last()?))) {
        places.entry(key).or_default().insert((read.place.file, read.place.offset));
        if !read.exists {
            siblings.entry(parent).or_default().push(key.as_str());
        }
    }
    let is_suspect = |read: &&Read<'_>| {
        !read.exists && read.path.last().is_some_and(|key| key.len() >= SHORTEST && places[key].len() == 1)
    };
    let suspects: Vec<_> = reads.iter().filter(is_suspect).collect();
    if suspects.is_empty() {
        return Ok(());
    }
    let chart = run.root.chart;
    let defaults = chart.values_text.as_deref().unwrap_or_default();
    let texts = [defaults, chart.schema_text.as_deref().unwrap_or_default(), chart.readme().map_or(b"", |it| &it.data)];
    run.heap.spend(texts.iter().map(|text| text.len() / 4).sum())?;
    let wanted: FxHashSet<&str> = suspects.iter().filter_map(|read| read.path.last()).map(String::as_str).collect();
    let documented: FxHashSet<&str> = texts.into_iter().flat_map(words).filter(|word| wanted.contains(word)).collect();
    let commented = utf8(defaults).lines().filter_map(|line| line.trim_start().strip_prefix('#')?.split_once(':'));
    let commented: Vec<_> = commented.map(|(key, _)| key.trim_start_matches([' ', '#', '-'])).collect();
    for (read, (key, parent)) in suspects.into_iter().filter_map(|read| Some((read, read.path.split_last()?))) {
        if documented.contains(key.as_str()) {
            continue;
        }
        let declared = value_at(run.values.into(), parent).and_then(|parent| parent.as_table());
        run.heap.spend(4 * (siblings[parent].len() + commented.len() + declared.map_or(0, |table| table.len())))?;
        // The check of running lines has those.
        if declared.is_some_and(|table| table.iter().any(|(other, _)| is_near(key, utf8(other.text)))) {
            continue;
        }
        let mut known = siblings[parent].iter().chain(&commented);
        if let (Some(near), Some(file)) = (known.find(|other| is_slip(key, other)), read.place.file) {
            let warning = Diagnostic::warning("unknown_value", format!("the values have no `{}`", read.path.join(".")));
            findings.add(suggest(warning, Some(near)), |it| it.at(file, read.place.source, read.place.offset));
        }
    }
    Ok(())
}
