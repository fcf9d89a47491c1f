//! Slips in keys that the defaults lack. The right spelling is then one that other lines read, or that a comment has.

use charthouse_chart::value_at;
use charthouse_model::{Diagnostic, Result, distance};
use charthouse_template::Read;
use charthouse_value::Heap;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::lint::basics::{Run, utf8};
use crate::lint::findings::{Findings, suggest};
use crate::lint::values::speaks_of;

/// Shorter keys are often one letter apart by design.
const SHORTEST: usize = 5;
const LONGEST: usize = 60;

fn is_near(heap: &Heap, key: &str, other: &str) -> bool {
    // One edit changes at most two neighbours, and that is quick to see.
    let share_the_rest = || {
        let (key, other) = (key.as_bytes(), other.as_bytes());
        let is_same = |(own, other): &(&u8, &u8)| own.eq_ignore_ascii_case(other);
        let start = key.iter().zip(other).take_while(is_same).count();
        let end = key.iter().rev().zip(other.iter().rev()).take_while(is_same).count();
        heap.charge((start + end) / 8);
        start + end + 2 >= key.len()
    };
    key.len().abs_diff(other.len()) <= 1
        && share_the_rest()
        && heap.affords(20 + key.len() * key.len() / 3)
        && distance(key, other) <= 1
}

/// `port` and `ports`, or `ipv4` and `ipv6`, are two keys.
fn is_slip(heap: &Heap, key: &str, other: &str) -> bool {
    let stem = |key: &str| key.trim_end_matches('s').replace(|c: char| c.is_ascii_digit(), "");
    key != other && is_near(heap, key, other) && stem(key) != stem(other)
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
        !read.exists
            && read.path.last().is_some_and(|key| (SHORTEST..=LONGEST).contains(&key.len()) && places[key].len() == 1)
    };
    let suspects: Vec<_> = reads.iter().filter(is_suspect).collect();
    if suspects.is_empty() {
        return Ok(());
    }
    let defaults = run.root.chart.values_text.as_deref().unwrap_or_default();
    run.heap.spend_bytes(defaults.len())?;
    let commented = utf8(defaults).lines().filter_map(|line| line.trim_start().strip_prefix('#')?.split_once(':'));
    let commented = commented.map(|(key, _)| key.trim_start_matches([' ', '#', '-']));
    let mut listed = FxHashSet::default();
    let commented: Vec<_> = commented.filter(|key| !key.contains(' ') && listed.insert(*key)).collect();
    for (read, (key, parent)) in suspects.into_iter().filter_map(|read| Some((read, read.path.split_last()?))) {
        let declared = value_at(run.values.into(), parent).and_then(|parent| parent.as_table());
        run.heap.spend(siblings[parent].len() + commented.len() + declared.map_or(0, |table| table.len()))?;
        // The check of running lines has those.
        if declared.is_some_and(|table| table.iter().any(|(other, _)| is_near(run.heap, key, utf8(other.text)))) {
            continue;
        }
        let mut known = siblings[parent].iter().chain(&commented);
        if let (Some(near), Some(file)) = (known.find(|other| is_slip(run.heap, key, other)), read.place.file)
            && !speaks_of(run, run.root.chart, key)?
        {
            let warning = Diagnostic::warning("unknown_value", format!("the values have no `{}`", read.path.join(".")));
            findings.add(suggest(warning, Some(near)), |it| it.at(file, read.place.source, read.place.offset));
        }
    }
    Ok(())
}
