//! The files in `__snapshot__`, which hold for each test's name the YAML of its snapshots, numbered from 1.

use std::collections::BTreeMap;

use charthouse_model::Diagnostic;
use charthouse_value::{Heap, Outcome};

use crate::files::{join, split_folder};
use crate::suite::Suite;
use crate::yaml::{self, Data, Flaw, Node};

pub type Shots = BTreeMap<i64, String>;
pub type Album = BTreeMap<String, Shots>;

pub fn path_of(suite: &Suite<'_>) -> String {
    let (folder, name) = split_folder(suite.file);
    let separator = if suite.snapshot_id.is_empty() { "" } else { "_" };
    // An id must not lead to another folder.
    let id = suite.snapshot_id.rsplit(['/', '\\']).next().unwrap_or_default();
    join(folder, &format!("__snapshot__/{name}{separator}{id}.snap"))
}

pub fn read(heap: &Heap, path: &str, text: &[u8]) -> Result<Album, Box<Diagnostic>> {
    fn entries(node: Node<'_>) -> Result<&[(Node<'_>, Node<'_>)], Flaw> {
        let is_map = matches!(node.data, Data::Map(_) | Data::Null);
        is_map.then(|| node.entries()).ok_or_else(|| Flaw::new(node.offset, "expected a map of snapshots"))
    }
    let album = || {
        let mut album = Album::new();
        for &(test, shots) in entries(yaml::read(heap, text, 0..text.len())?.unwrap_or(Node::NULL))? {
            for &(number, shot) in entries(shots)? {
                let (Data::Int(number), false) = (number.data, matches!(shot.data, Data::Map(_) | Data::List(_)))
                else {
                    return Err(Flaw::new(number.offset, "expected a number, and the text of a snapshot"));
                };
                album.entry(test.text.to_owned()).or_default().insert(number, shot.text.to_owned());
            }
        }
        Ok(album)
    };
    album()
        .map_err(|flaw| Diagnostic::error("invalid_snapshot", flaw.message).at_masked(path, text, flaw.offset).into())
}

pub fn write(heap: &Heap, album: &Album) -> Outcome<String> {
    let mut tests = Vec::new();
    for (name, shots) in album {
        let shots: Vec<_> =
            shots.iter().map(|(&number, text)| (Node::new(Data::Int(number)), Node::str(text))).collect();
        tests.push((Node::str(name), Node::new(Data::Map(heap.copy_slice(&shots)))));
    }
    yaml::to_yaml(heap, Node::new(Data::Map(&tests)))
}

/// Takes the snapshots of one test.
pub struct Camera<'a> {
    stored: Option<&'a Shots>,
    pub is_updating: bool,
    pub taken: Vec<Taken>,
}

pub struct Taken {
    pub text: String,
    pub is_new: bool,
    /// Whether it was compared with the stored one, and is another.
    pub differs: bool,
}

impl<'a> Camera<'a> {
    pub fn new(stored: Option<&'a Shots>, is_updating: bool) -> Self {
        Self { stored, is_updating, taken: Vec::new() }
    }

    /// Returns the snapshot's number, and what is stored under that.
    pub fn take(&mut self, text: &str, is_compared: bool) -> (i64, Option<&'a str>) {
        let number = self.taken.len() as i64 + 1;
        let stored = self.stored.and_then(|shots| shots.get(&number)).map(String::as_str);
        let differs = is_compared && stored.is_some_and(|stored| stored != text);
        self.taken.push(Taken { text: text.to_owned(), is_new: stored.is_none(), differs });
        (number, stored)
    }
}

/// What one file holds after a run.
pub struct Revision<'a> {
    stored: &'a Album,
    is_updating: bool,
    pub album: Album,
    has_news: bool,
}

impl<'a> Revision<'a> {
    pub fn new(stored: &'a Album, is_updating: bool) -> Self {
        Self { stored, is_updating, album: Album::new(), has_news: false }
    }

    /// Every test of the file's suites must be added. Only one that has passed shows which snapshots it no longer
    /// has: the plugin also drops those of a test that is skipped or breaks.
    pub fn add(&mut self, test: &str, has_passed: bool, taken: &[Taken]) {
        let stored = self.stored.get(test);
        for (&number, text) in
            stored.into_iter().flatten().filter(|&(&number, _)| !has_passed || number <= taken.len() as i64)
        {
            self.album.entry(test.to_owned()).or_default().entry(number).or_insert_with(|| text.clone());
        }
        for (number, shot) in (1..).zip(taken).filter(|(_, shot)| shot.is_new || self.is_updating) {
            self.has_news |= shot.is_new || shot.differs;
            self.album.entry(test.to_owned()).or_default().insert(number, shot.text.clone());
        }
    }

    pub fn has_changed(&self) -> bool {
        let count = |album: &Album| album.values().map(Shots::len).sum::<usize>();
        self.has_news || count(&self.album) != count(self.stored)
    }
}
