//! The keys that templates name, whether or not a render comes to them.

use std::cell::OnceCell;

use charthouse_chart::Chart;
use charthouse_value::Heap;
use memchr::memmem;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::lint::{Run, utf8};

/// Enough to bound their memory too.
const STEPS_OF_A_MENTION: usize = 30;

/// One name in a chain of fields, such as `image` in `.Values.image.tag`.
pub struct Site<'r> {
    /// The address of its dot.
    pub address: usize,
    /// The chain from after `.Values` to this name, if it starts there.
    rooted: Option<&'r [u8]>,
    /// Whether the chain ends here, so that the value may be used whole.
    pub is_last: bool,
}

pub struct Mentions<'r> {
    heap: &'r Heap,
    fields: FxHashMap<&'r str, Vec<Site<'r>>>,
    /// What stands in quotes, as for `index` and `dig`, or in a dependency's condition.
    quoted: FxHashSet<&'r str>,
}

/// Most runs have no suspect to look up.
pub struct LazyMentions<'r, 'a>(Run<'r, 'a>, OnceCell<Mentions<'r>>);

impl<'r, 'a> LazyMentions<'r, 'a> {
    pub fn new(run: Run<'r, 'a>) -> Self {
        Self(run, OnceCell::new())
    }

    pub fn get(&self) -> &Mentions<'r> {
        self.1.get_or_init(|| {
            let mut mentions =
                Mentions { heap: self.0.heap, fields: FxHashMap::default(), quoted: FxHashSet::default() };
            mentions.add_chart(self.0.root.chart);
            // Values may hold templates too, for `tpl`.
            let given = self.0.origins.sources.iter().filter(|source| source.is_given);
            given.filter_map(|source| source.text).for_each(|text| mentions.add_actions(text, b"{{", b"}}"));
            mentions
        })
    }
}

pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

impl<'r> Mentions<'r> {
    fn add_chart(&mut self, chart: &'r Chart) {
        for file in chart.template_files().chain(chart.files.iter().filter(|file| !file.path.starts_with("crds/"))) {
            self.add_actions(&file.data, b"{{", b"}}");
            if file.path.ends_with(".j2") {
                self.add_actions(&file.data, b"{%", b"%}");
            }
        }
        self.add_actions(chart.values_text.as_deref().unwrap_or_default(), b"{{", b"}}");
        for dependency in &chart.metadata.dependencies {
            self.quoted.extend(dependency.condition.split([',', '.']).map(str::trim));
        }
        chart.subcharts.iter().for_each(|subchart| self.add_chart(subchart));
    }

    fn add_actions(&mut self, mut text: &'r [u8], open: &[u8], close: &[u8]) {
        let (open, close) = (memmem::Finder::new(open), memmem::Finder::new(close));
        while let Some(start) = open.find(text) {
            let rest = &text[start + 2..];
            let (action, after) = rest.split_at(close.find(rest).unwrap_or(rest.len()));
            self.add_chains(action);
            for quoted in action.split(|byte| matches!(byte, b'"' | b'`' | b'\'')).skip(1) {
                let quoted = utf8(quoted).trim_end_matches('\\');
                self.quoted
                    .extend(quoted.split('.').chain([quoted]).take_while(|_| self.heap.affords(STEPS_OF_A_MENTION)));
            }
            text = after;
        }
    }

    fn add_chains(&mut self, action: &'r [u8]) {
        let (mut root, mut previous_end) = (None, 0);
        for dot in memchr::memchr_iter(b'.', action).take_while(|_| self.heap.affords(STEPS_OF_A_MENTION)) {
            let end = dot + 1 + action[dot + 1..].iter().take_while(|&&byte| is_name_byte(byte)).count();
            let name = utf8(&action[dot + 1..end]);
            root = root.filter(|_| dot == previous_end);
            let rooted = root.map(|start| &action[start..end]);
            let site = Site { address: action.as_ptr().addr() + dot, rooted, is_last: action.get(end) != Some(&b'.') };
            self.fields.entry(name).or_default().push(site);
            (root, previous_end) = (if name == "Values" { Some(end + 1) } else { root }, end);
        }
    }

    /// Every field of this name.
    pub fn fields(&self, name: &str) -> &[Site<'r>] {
        self.fields.get(name).map_or(&[], Vec::as_slice)
    }

    /// The fields that may mean the value at `path`, whose first `scope` keys name subcharts.
    pub fn sites<'s>(&'s self, path: &'s [&str], scope: usize) -> impl Iterator<Item = &'s Site<'r>> {
        let starts = move |chain: &[u8]| {
            let is_from =
                |start: usize| chain.split(|&byte| byte == b'.').eq(path[start..].iter().map(|key| key.as_bytes()));
            (0..=scope.min(path.len())).any(is_from)
        };
        let named = self.fields(path.last().copied().unwrap_or("Values")).iter();
        let steps = move |site: &Site<'_>| (1 + scope) * (2 + site.rooted.map_or(0, <[u8]>::len) / 16);
        named.take_while(move |site| self.heap.affords(steps(site))).filter(move |site| site.rooted.is_none_or(starts))
    }

    pub fn may_read(&self, path: &[&str], scope: usize) -> bool {
        path.last().is_some_and(|key| self.quoted.contains(key)) || self.sites(path, scope).next().is_some()
    }
}
