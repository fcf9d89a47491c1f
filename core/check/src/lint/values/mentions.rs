//! The keys that templates name, whether or not a render comes to them.

use std::cell::OnceCell;

use charthouse_chart::Chart;
use charthouse_template::{Place, Read};
use charthouse_value::Heap;
use memchr::memmem;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::lint::basics::{Run, utf8};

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
    /// The name before it in the chain.
    previous: Option<&'r str>,
    owner: Owner<'r>,
}

/// Whose values `.Values` means in a text.
#[derive(Clone, Copy)]
enum Owner<'r> {
    Any,
    Library,
    /// A file of helpers, which other charts may call too.
    Mostly(&'r Chart),
    Only(&'r Chart),
}

/// How surely the templates name a value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mention {
    None,
    /// They have its key, where it is not clear of which map.
    Possible,
    /// A library names it, in a helper that the chart may never call.
    Likely,
    Sure,
}

pub struct Mentions<'r> {
    heap: &'r Heap,
    fields: FxHashMap<&'r str, Vec<Site<'r>>>,
    /// What stands in quotes, as for `index` and `dig`, or in a dependency's condition.
    quoted: FxHashSet<&'r str>,
    /// Of the text that is being added.
    owner: Owner<'r>,
}

/// Most runs have no suspect to look up.
pub struct LazyMentions<'r, 'a>(Run<'r, 'a>, OnceCell<Mentions<'r>>);

impl<'r, 'a> LazyMentions<'r, 'a> {
    pub fn new(run: Run<'r, 'a>) -> Self {
        Self(run, OnceCell::new())
    }

    pub fn get(&self) -> &Mentions<'r> {
        self.1.get_or_init(|| {
            let mut mentions = Mentions {
                heap: self.0.heap,
                fields: FxHashMap::default(),
                quoted: FxHashSet::default(),
                owner: Owner::Any,
            };
            mentions.add_chart(self.0.root.chart);
            // Values may hold templates too, for `tpl`.
            let given = self.0.origins.sources.iter().filter(|source| source.is_given);
            given.filter_map(|source| source.text).for_each(|text| mentions.add_actions(text, b"{{", b"}}"));
            mentions
        })
    }
}

/// The offset of the dot of a field that was read. Jinja places a read at the name after it.
pub fn dot_of(read: &Read<'_>) -> usize {
    let Place { file, source, offset } = read.place;
    offset - usize::from(file.is_some_and(|file| file.ends_with(".j2")) && source[..offset].ends_with(b"."))
}

pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

fn takes_a_helper(text: &[u8]) -> bool {
    let text = text.trim_ascii_end();
    text.ends_with(b"include") || text.ends_with(b"template") || text.ends_with(b"define") || text.ends_with(b"block")
}

impl<'r> Mentions<'r> {
    fn add_chart(&mut self, chart: &'r Chart) {
        for file in chart.template_files().chain(chart.files.iter().filter(|file| !file.path.starts_with("crds/"))) {
            let has_helpers = file.path.contains("/_") || memmem::find(&file.data, b"define ").is_some();
            self.owner = match has_helpers {
                _ if chart.metadata.chart_type == "library" => Owner::Library,
                true => Owner::Mostly(chart),
                false => Owner::Only(chart),
            };
            self.add_actions(&file.data, b"{{", b"}}");
            if file.path.ends_with(".j2") {
                self.add_actions(&file.data, b"{%", b"%}");
            }
        }
        self.owner = Owner::Any;
        self.add_actions(chart.values_text.as_deref().unwrap_or_default(), b"{{", b"}}");
        for dependency in &chart.metadata.dependencies {
            self.quoted.extend(dependency.condition.split([',', '.']).map(str::trim));
        }
        chart.subcharts.iter().for_each(|subchart| self.add_chart(subchart));
    }

    fn add_actions(&mut self, mut text: &'r [u8], open: &[u8], close: &[u8]) {
        let open = memmem::Finder::new(open);
        let close = memmem::Finder::new(close);
        while let Some(start) = open.find(text) {
            let rest = &text[start + 2..];
            let is_comment = rest.strip_prefix(b"-").unwrap_or(rest).trim_ascii_start().starts_with(b"/*");
            let end = if is_comment { memmem::find(rest, b"*/") } else { close.find(rest) };
            let (action, after) = rest.split_at(end.unwrap_or(rest.len()));
            if !is_comment {
                self.add_action(action);
            }
            text = after;
        }
    }

    fn add_action(&mut self, action: &'r [u8]) {
        let mut before: Option<&[u8]> = None;
        let mut start = 0;
        for end in memchr::memchr3_iter(b'"', b'`', b'\'', action).chain([action.len()]) {
            let piece = &action[std::mem::replace(&mut start, end + 1)..end];
            // The name of a helper is no key.
            if !before.is_some_and(takes_a_helper) || piece.contains(&b' ') {
                self.add_chains(piece);
                let quoted = before.map_or("", |_| utf8(piece).trim_end_matches('\\'));
                let words = quoted.split('.').chain(quoted.contains('.').then_some(quoted));
                self.quoted.extend(words.take_while(|_| self.heap.affords(STEPS_OF_A_MENTION)));
            }
            before = Some(piece);
        }
    }

    fn add_chains(&mut self, action: &'r [u8]) {
        let mut root = None;
        let mut previous = None;
        let mut previous_end = 0;
        for dot in memchr::memchr_iter(b'.', action).take_while(|_| self.heap.affords(STEPS_OF_A_MENTION)) {
            let end = dot + 1 + action[dot + 1..].iter().take_while(|&&byte| is_name_byte(byte)).count();
            let name = utf8(&action[dot + 1..end]);
            if dot != previous_end {
                // Jinja has `values` without a dot.
                let word = action[..dot].rsplit(|&byte| !is_name_byte(byte) && byte != b'$').next();
                root = (word == Some(b"values")).then_some(dot + 1);
                previous = None;
            }
            let address = action.as_ptr().addr() + dot;
            let rooted = root.map(|start| &action[start..end]);
            let site = Site { address, rooted, is_last: action.get(end) != Some(&b'.'), previous, owner: self.owner };
            self.fields.entry(name).or_default().push(site);
            root = if name == "Values" { Some(end + 1) } else { root };
            previous = Some(name);
            previous_end = end;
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

    /// `charts` are those from the root to the one whose value it is. `is_settled` says of a field's address that it
    /// ran, and read all that it ever would.
    pub fn mention(&self, path: &[&str], charts: &[&Chart], is_settled: impl Fn(usize) -> bool) -> Mention {
        let [.., key] = path else { return Mention::Sure };
        let parent = path.len().checked_sub(2).map(|at| path[at]);
        let weigh = |site: &Site<'_>| match (site.rooted, site.owner) {
            (None, _) if is_settled(site.address) => Mention::None,
            (None, _) if site.previous.is_some() && site.previous == parent => Mention::Sure,
            (None, _) => Mention::Possible,
            (Some(_), Owner::Any) => Mention::Sure,
            (Some(_), Owner::Library) => Mention::Likely,
            (Some(chain), Owner::Mostly(owner) | Owner::Only(owner)) => {
                let start = path.len() - chain.split(|&byte| byte == b'.').count();
                match (std::ptr::eq(charts[start], owner) || path[start] == "global", site.owner) {
                    (true, _) => Mention::Sure,
                    (false, Owner::Mostly(_)) => Mention::Possible,
                    (false, _) => Mention::None,
                }
            }
        };
        let quoted = if self.quoted.contains(key) { Mention::Possible } else { Mention::None };
        self.sites(path, charts.len() - 1).map(weigh).fold(quoted, Ord::max)
    }
}
