//! Numbers the paths into the values, which thousands of lines of a source map repeat.

use charthouse_template::{Entry, Trace};
use charthouse_value::Heap;
use rustc_hash::FxHashMap;

use crate::values::Origins;

/// The number of a path. The default is the root's.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Path(u32);

/// A path's last key.
struct Node<'a> {
    parent: Path,
    key: &'a str,
    is_known_supplied: bool,
}

pub struct ValuePaths<'a> {
    heap: &'a Heap,
    pub origins: Origins<'a>,
    nodes: Vec<Node<'a>>,
    children: FxHashMap<(Path, &'a str), Path>,
    /// Those of the values' maps and lists, by address.
    containers: FxHashMap<usize, Path>,
}

impl<'a> ValuePaths<'a> {
    pub fn new(heap: &'a Heap, origins: Origins<'a>) -> Self {
        let root = Node { parent: Path::default(), key: "", is_known_supplied: false };
        Self { heap, origins, nodes: vec![root], children: FxHashMap::default(), containers: FxHashMap::default() }
    }

    pub fn of(&mut self, entry: Entry<'a>, trace: &Trace<'a>) -> Path {
        let parent = self.containers.get(&entry.container).copied().unwrap_or_else(|| {
            let parent = trace.entry_above(entry).map(|above| self.of(above, trace)).unwrap_or_default();
            self.containers.insert(entry.container, parent);
            parent
        });
        self.child(parent, &entry.name())
    }

    /// The path of a key below another, if some source of the values has it.
    pub fn supplied_child(&mut self, parent: Path, key: &str) -> Option<Path> {
        let known = self.children.get(&(parent, key)).copied();
        known.filter(|child| self.nodes[child.0 as usize].is_known_supplied).or_else(|| {
            let mut keys = self.keys(parent);
            keys.push(key);
            let child = self.origins.has(&keys).then(|| self.child(parent, key))?;
            self.nodes[child.0 as usize].is_known_supplied = true;
            Some(child)
        })
    }

    /// It counts the work of looking them up in each source of the values, too.
    pub fn keys(&self, path: Path) -> Vec<&'a str> {
        let node = |path: Path| (path != Path::default()).then(|| &self.nodes[path.0 as usize]);
        let mut keys: Vec<_> = std::iter::successors(node(path), |below| node(below.parent)).map(|it| it.key).collect();
        keys.reverse();
        self.heap.charge(keys.iter().map(|key| 1 + key.len() / 16).sum::<usize>() * (1 + self.origins.sources.len()));
        keys
    }

    fn child(&mut self, parent: Path, key: &str) -> Path {
        self.heap.charge(1 + key.len() / 16);
        self.children.get(&(parent, key)).copied().unwrap_or_else(|| {
            let (key, child) = (self.heap.str(key), Path(self.nodes.len() as u32));
            self.heap.account(3 * size_of::<Node<'_>>());
            self.nodes.push(Node { parent, key, is_known_supplied: false });
            self.children.insert((parent, key), child);
            child
        })
    }
}
