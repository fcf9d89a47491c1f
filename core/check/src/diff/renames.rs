//! Finds the removed objects that come back under another name.

use charthouse_model::Object;
use rustc_hash::FxHashSet;

use super::pairs::{Pair, group, is_hook};

/// Each removed object is compared with each added one, so only this many of either take part.
const MOST_CANDIDATES: usize = 100;

/// Gives each added object the most similar removed one, if less than `percent` of their lines differ.
pub fn join(pairs: &mut Vec<Pair<'_>>, percent: u32) {
    if percent == 0 {
        return;
    }
    let candidates = |is_wanted: fn(&Pair<'_>) -> bool| -> Vec<(usize, FxHashSet<String>)> {
        let found = pairs.iter().enumerate().filter(|(_, pair)| is_wanted(pair)).take(MOST_CANDIDATES);
        found.filter_map(|(at, pair)| Some((at, lines(pair.old.or(pair.new)?)))).collect()
    };
    let removed = candidates(|pair| pair.new.is_none());
    let mut added = candidates(|pair| pair.old.is_none());
    for (from, old_lines) in removed {
        let difference = |(index, (to, new_lines)): (usize, &(usize, FxHashSet<String>))| {
            let (old, new) = pairs[from].old.zip(pairs[*to].new)?;
            let is_alike = (group(old), &old.kind, is_hook(old)) == (group(new), &new.kind, is_hook(new));
            let share = || 100 * old_lines.symmetric_difference(new_lines).count() / old_lines.union(new_lines).count();
            is_alike.then(|| (share(), index))
        };
        let nearest = added.iter().enumerate().filter_map(difference).min();
        if let Some((_, index)) = nearest.filter(|&(share, _)| share < percent as usize) {
            pairs[added.remove(index).0].old = pairs[from].old.take();
        }
    }
    pairs.retain(|pair| pair.old.is_some() || pair.new.is_some());
}

fn lines(object: &Object) -> FxHashSet<String> {
    format!("{:#}", object.content).lines().map(str::to_owned).collect()
}
