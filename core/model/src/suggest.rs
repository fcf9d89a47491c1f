//! Finds what a mistyped name means.

use std::cell::Cell;

/// Longer names are not typed by hand, and comparing them is slow.
const LONGEST_NAME: usize = 200;
/// A step takes about as long as one of a render, so this is a twentieth of the default limit.
const STEPS: usize = 5_000_000;

/// Searches that share a bound on their work. A suggestion is a courtesy, so past the bound there is none.
pub struct Speller {
    steps_left: Cell<usize>,
}

impl Default for Speller {
    fn default() -> Self {
        Self { steps_left: Cell::new(STEPS) }
    }
}

impl Speller {
    /// The candidate that a mistyped name most likely means, if any is close.
    pub fn nearest<'c>(&self, name: &str, candidates: impl IntoIterator<Item = &'c str>) -> Option<&'c str> {
        if name.len() > LONGEST_NAME {
            return None;
        }
        let (allowed, own, mut best) = ((name.len() / 3).clamp(1, 3), letters(name), None);
        for candidate in candidates {
            self.spend(1)?;
            if candidate.len().abs_diff(name.len()) > allowed || candidate == name {
                continue;
            }
            self.spend(name.len() / 8)?;
            // Each letter that only one of them has takes an edit.
            let other = letters(candidate);
            if (own & !other).count_ones().max((other & !own).count_ones()) as usize <= allowed {
                self.spend(20 + name.len() * name.len() / 3)?;
                let found = (distance(name, candidate), candidate);
                if found.0 <= allowed && found.0 < name.len() && best.is_none_or(|best| found < best) {
                    best = Some(found);
                }
            }
        }
        best.map(|(_, candidate)| candidate)
    }

    fn spend(&self, steps: usize) -> Option<()> {
        let left = self.steps_left.get().checked_sub(steps);
        self.steps_left.set(left.unwrap_or(0));
        left.map(drop)
    }
}

/// One search of a [`Speller`].
pub fn nearest<'c>(name: &str, candidates: impl IntoIterator<Item = &'c str>) -> Option<&'c str> {
    Speller::default().nearest(name, candidates)
}

/// A bit for each ASCII character in a name, whatever its case.
fn letters(name: &str) -> u64 {
    name.bytes().filter(u8::is_ascii).fold(0, |set, byte| set | 1 << (byte.to_ascii_uppercase() % 64))
}

/// How many letters must be added, dropped, changed or swapped to make one name the other, whatever their case.
pub fn distance(first: &str, second: &str) -> usize {
    strsim::osa_distance(&first.to_lowercase(), &second.to_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_near_names_only() {
        let keys = ["image", "replicaCount", "x"];
        assert_eq!(nearest("imgae", keys), Some("image"));
        assert_eq!(nearest("ReplicaCont", keys), Some("replicaCount"));
        assert_eq!(nearest("service", keys), None);
        assert_eq!(nearest("y", keys), None);
        assert_eq!(nearest("GRÖSSE", ["größe", "grösse"]), Some("grösse"));
    }

    #[test]
    fn a_speller_gives_up_for_good() {
        let speller = Speller::default();
        assert_eq!(speller.nearest("imgae", ["image"]), Some("image"));
        assert_eq!(speller.nearest("imgae", std::iter::repeat("image")), None);
        assert_eq!(speller.nearest("imgae", ["image"]), None);
    }
}
