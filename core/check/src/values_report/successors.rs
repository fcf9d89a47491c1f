//! Guesses the new name of a key, from the words that the names share.

use charthouse_model::distance;
use serde_json::Value as Json;

use super::knowledge::Knowledge;
use super::tree;

/// More names that are equally likely are no hint.
const MOST_NAMED: usize = 3;
/// Bounds the paths that are compared, by their weight.
const MOST_WEIGHT: usize = 500_000;
/// Longer paths are not typed by hand.
const HEAVIEST_PATH: usize = 200;
/// The letters that `persistent` and `persistence` share, less a margin.
const STEM: usize = 7;

struct Name {
    path: Vec<String>,
    words: Vec<String>,
    /// Those of the last key.
    last_words: Vec<String>,
}

impl Name {
    fn new(path: &[String]) -> Self {
        let last_words = path.last().map(|key| words(key)).unwrap_or_default();
        Self { path: path.to_vec(), words: path.iter().flat_map(|key| words(key)).collect(), last_words }
    }

    /// From 0 to 100.
    fn likeness(&self, other: &Self) -> usize {
        let shared = |ours: &[String], theirs: &[String]| ours.iter().filter(|word| theirs.contains(word)).count();
        let (Some((key, parent)), Some((other_key, other_parent))) = (self.path.split_last(), other.path.split_last())
        else {
            return 0;
        };
        if parent == other_parent && key.len() > 3 && distance(key, other_key) <= 1 {
            return 100;
        }
        if shared(&self.last_words, &other.last_words) == 0 {
            return 0;
        }
        let both = shared(&self.words, &other.words).min(shared(&other.words, &self.words));
        let by_words = 180 * both / (self.words.len() + other.words.len());
        // A key that has only moved deeper is the commonest case.
        let has_moved_deeper = key == other_key && both == self.words.len();
        by_words + if has_moved_deeper { 10 } else { 0 }
    }
}

/// In lower case and without their endings: `podLabels` is `pod` and `label`.
fn words(key: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_lower = false;
    for character in key.chars() {
        spaced.extend((follows_lower && character.is_ascii_uppercase()).then_some('_'));
        spaced.push(character.to_ascii_lowercase());
        follows_lower = character.is_ascii_lowercase();
    }
    let words = spaced.split(['_', '-', '.']).filter(|word| !word.is_empty());
    words.map(|word| word.strip_suffix('s').unwrap_or(word).chars().take(STEM).collect()).collect()
}

/// The keys of the new chart, each with whether the old one had it too.
pub struct Successors(Vec<(Name, bool)>);

impl Successors {
    pub fn new(old: &Knowledge, new: &Knowledge) -> Self {
        let mut all = new.declared.clone();
        tree::fill(&mut all, new.read.clone());
        let mut names = Vec::new();
        let mut room = MOST_WEIGHT;
        tree::walk(&all, &mut Vec::new(), &mut |path, value: &Json| {
            if tree::weight(path) <= HEAVIEST_PATH && tree::is_leaf(value) {
                room = room.checked_sub(tree::weight(path))?;
                names.push((Name::new(path), old.has(path)));
            }
            Some(())
        });
        Self(names)
    }

    pub fn of(&self, path: &[String]) -> Vec<String> {
        if tree::weight(path) > HEAVIEST_PATH {
            return Vec::new();
        }
        let name = Name::new(path);
        // `a.enabled` and `b.enabled` fall just short.
        let mut best = 50;
        let mut found = Vec::new();
        for (candidate, is_old) in self.0.iter().filter(|(candidate, _)| candidate.path != path) {
            // A chart may accept both names for a while, but a key that is new is the likelier one.
            let likeness = name.likeness(candidate).saturating_sub(if *is_old { 20 } else { 0 });
            if likeness > best {
                best = likeness;
                found.clear();
            }
            found.extend((likeness == best).then_some(candidate));
        }
        if found.len() > MOST_NAMED { Vec::new() } else { found.iter().map(|it| tree::spell(&it.path)).collect() }
    }
}
