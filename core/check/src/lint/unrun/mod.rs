//! Mistakes that show in the text of the chart's own templates, whether or not a render comes to them.

mod optional_keys;

use charthouse_chart::{Chart, has_dependencies, value_at};
use charthouse_model::{Diagnostic, Result, distance};
use charthouse_template::{Place, Read, Root, Step, Use, UseKind};
use charthouse_value::Value;
use memchr::memmem;
use rustc_hash::{FxHashMap, FxHashSet};

use super::basics::{Run, utf8};
use super::findings::{Findings, suggest};
use super::values::{LazyMentions, check_unknown};

pub const CODES: [&str; 4] = ["unknown_helper", "unknown_builtin", "wrong_scope", "missing_to_yaml"];

/// The built-in objects, and those within them, with their fields and methods.
const BUILT_IN: [(&str, &str); 7] = [
    ("Release", "Name Namespace IsUpgrade IsInstall Revision Service"),
    (
        "Chart",
        "Name Home Sources Version Description Keywords Maintainers Icon APIVersion Condition Tags AppVersion \
         Deprecated Annotations KubeVersion Dependencies Type IsRoot Metadata",
    ),
    ("Capabilities", "KubeVersion APIVersions HelmVersion Copy"),
    ("Capabilities.KubeVersion", "Version Major Minor GitVersion String"),
    ("Capabilities.APIVersions", "Has"),
    ("Template", "Name BasePath"),
    ("Files", "Get GetBytes Glob Lines AsConfig AsSecrets"),
];

/// The keys of the dot that a template starts with.
pub const OBJECTS: [&str; 7] = ["Values", "Release", "Chart", "Capabilities", "Template", "Files", "Subcharts"];

struct File<'r> {
    path: String,
    source: &'r [u8],
    uses: Vec<Use<'r>>,
    /// Whether it may put keys into a map.
    changes_maps: bool,
}

/// What a chart and its subcharts spell out.
#[derive(Default)]
struct Names<'r> {
    helpers: FxHashSet<&'r [u8]>,
    /// A template can put a key of any of these names into a map.
    quoted: FxHashSet<&'r [u8]>,
    /// Whether a helper may be defined where it cannot be seen.
    has_gaps: bool,
}

struct UnrunChecker<'r, 'a> {
    run: Run<'r, 'a>,
    names: Names<'r>,
    /// The built-in object that a helper reads from its dot.
    needs: FxHashMap<&'r [u8], &'r [u8]>,
}

/// `seen` are reads of missing keys that renders with other values have made.
pub fn check(
    run: Run<'_, '_>,
    seen: &[(Vec<String>, String, usize)],
    mentions: &LazyMentions<'_, '_>,
    findings: &mut Findings,
) -> Result<()> {
    let chart = run.root.chart;
    let mut files = Vec::new();
    for (file, compiled) in chart.go_templates() {
        let Some(compiled) = compiled else { continue };
        run.heap.spend(4 * compiled.instructions())?;
        run.heap.reserve::<[Use<'_>; 2]>(compiled.instructions())?;
        let path = format!("{}/{}", run.root.name, file.path);
        let changes_maps = ["erge", "set "].iter().any(|word| memmem::find(&file.data, word.as_bytes()).is_some());
        files.push(File { path, changes_maps, source: &file.data, uses: compiled.survey(&file.data).uses });
    }
    let mut names = Names { has_gaps: has_dependencies(chart).is_err(), ..Names::default() };
    names.add(chart);
    let mut of_libraries = Vec::new();
    for library in chart.subcharts.iter().filter(|subchart| subchart.metadata.chart_type == "library") {
        for (file, compiled) in library.go_templates().filter_map(|(file, compiled)| Some((file, compiled?))) {
            run.heap.spend(4 * compiled.instructions())?;
            of_libraries
                .extend(compiled.survey(&file.data).uses.into_iter().filter(|it| it.chain.root == Root::Argument));
        }
    }
    let needs = needs_of_helpers(files.iter().flat_map(|file| &file.uses).chain(&of_libraries));
    let checker = UnrunChecker { run, names, needs };
    for file in &files {
        for (offset, warning) in file.uses.iter().filter_map(|found| Some((found.offset, checker.judge(file, found)?)))
        {
            run.heap.spend_bytes(file.source.len())?;
            findings.add(warning, |warning| warning.at(&file.path, file.source, offset));
        }
    }
    let reads = doubtful_reads(run, &files, seen)?;
    optional_keys::check(run, &reads, findings)?;
    check_unknown(run, &reads, mentions, findings)
}

/// The reads of keys that the values lack, and of any key that has the name of one of those.
fn doubtful_reads<'f>(
    run: Run<'_, '_>,
    files: &'f [File<'_>],
    seen: &[(Vec<String>, String, usize)],
) -> Result<Vec<Read<'f>>> {
    let spelt = |file: &'f File<'_>| {
        let reads = file.uses.iter().filter(|found| found.kind == UseKind::Read);
        reads.filter_map(|found| Some((values_steps(found)?, found.offset)))
    };
    let is_missing = |steps: &&[Step<'_>]| value_at(run.values.into(), steps.iter().map(key_of)).is_none();
    let missing = files.iter().flat_map(spelt).map(|(steps, _)| steps).filter(is_missing).filter_map(<[_]>::last);
    let names: FxHashSet<&str> =
        missing.map(key_of).chain(seen.iter().filter_map(|read| read.0.last().map(String::as_str))).collect();
    let mut reads = Vec::new();
    for file in files {
        run.heap.spend(seen.len())?;
        let doubtful = spelt(file).filter(|(steps, _)| steps.last().is_some_and(|last| names.contains(key_of(last))));
        let of_renders = seen.iter().filter(|read| read.1 == file.path).map(|read| (read.0.clone(), read.2));
        for (path, offset) in doubtful.map(|(steps, offset)| (path_of(steps), offset)).chain(of_renders) {
            let size = path.iter().map(|key| size_of::<String>() + key.len()).sum();
            run.heap.account(size);
            run.heap.spend_bytes(size)?;
            let place = Place { file: Some(&file.path), source: file.source, offset };
            reads.push(Read { exists: value_at(run.values.into(), &path).is_some(), path, place });
        }
    }
    Ok(reads)
}

impl<'r> Names<'r> {
    fn add(&mut self, chart: &'r Chart) {
        for (file, compiled) in chart.go_templates() {
            self.has_gaps |= compiled.is_none();
            self.helpers.extend(compiled.into_iter().flat_map(|compiled| compiled.defined(&file.data)));
            self.quoted.extend(compiled.into_iter().flat_map(|compiled| compiled.literals(&file.data)));
        }
        chart.subcharts.iter().for_each(|subchart| self.add(subchart));
    }
}

/// The steps after `.Values`.
fn values_steps<'u, 'r>(found: &'u Use<'r>) -> Option<&'u [Step<'r>]> {
    let steps = &found.chain.steps;
    let start = steps.iter().position(|&step| step == Step::Field(b"Values"))? + 1;
    (!steps[..start].contains(&Step::Field(b"Subcharts")) && start < steps.len()).then(|| &steps[start..])
}

/// An item of a list or a map is called `0`.
fn key_of<'r>(step: &Step<'r>) -> &'r str {
    if let Step::Field(name) = step { utf8(name) } else { "0" }
}

fn path_of(steps: &[Step<'_>]) -> Vec<String> {
    steps.iter().map(|step| key_of(step).to_owned()).collect()
}

fn values_path(found: &Use<'_>) -> Option<Vec<String>> {
    values_steps(found).map(path_of)
}

fn is_object(name: &[u8]) -> bool {
    OBJECTS.iter().any(|object| object.as_bytes() == name)
}

/// A helper needs an object if it reads a field of one, or hands its dot to a helper that does.
fn needs_of_helpers<'u, 'r: 'u>(uses: impl Iterator<Item = &'u Use<'r>>) -> FxHashMap<&'r [u8], &'r [u8]> {
    let mut needs = FxHashMap::default();
    let mut callers = FxHashMap::<_, Vec<_>>::default();
    let mut tolerant = FxHashSet::default();
    for found in uses.filter(|found| found.chain.root == Root::Argument) {
        let Some(helper) = found.helper else { continue };
        match (found.kind, &found.chain.steps[..]) {
            (UseKind::Read, &[Step::Field(object), _]) if is_object(object) => {
                needs.entry(helper).or_insert(object);
            }
            // One that also reads other keys is made for more than one kind of dot.
            (UseKind::Read, &[Step::Field(key)]) if !is_object(key) => drop(tolerant.insert(helper)),
            (UseKind::Call(callee), []) => callers.entry(callee).or_default().push(helper),
            _ => {}
        }
    }
    needs.retain(|helper, _| !tolerant.contains(helper));
    let mut pending: Vec<_> = needs.iter().map(|(&helper, &object)| (helper, object)).collect();
    while let Some((helper, object)) = pending.pop() {
        for caller in callers.remove(helper).unwrap_or_default() {
            if !tolerant.contains(caller) && needs.insert(caller, object).is_none() {
                pending.push((caller, object));
            }
        }
    }
    needs
}

impl UnrunChecker<'_, '_> {
    fn judge(&self, file: &File<'_>, found: &Use<'_>) -> Option<Diagnostic> {
        match found.kind {
            UseKind::Read => self.lost_root(file, found).or_else(|| self.unknown_built_in(found)),
            UseKind::Call(name) => self.unknown_helper(name).or_else(|| self.wrong_dot(file, found, name)),
            UseKind::Print | UseKind::Indent => self.unformatted(found).filter(|_| !file.path.ends_with("NOTES.txt")),
        }
    }

    fn unknown_helper(&self, name: &[u8]) -> Option<Diagnostic> {
        // A template's path is a name too.
        if self.names.has_gaps || self.names.helpers.contains(name) || memmem::find(name, b"/templates/").is_some() {
            return None;
        }
        let near = self.run.heap.speller.nearest(utf8(name), self.names.helpers.iter().map(|known| utf8(known)));
        Some(suggest(Diagnostic::warning("unknown_helper", format!("no chart defines {:?}", utf8(name))), near))
    }

    fn unknown_built_in(&self, found: &Use<'_>) -> Option<Diagnostic> {
        let name = |step: &Step<'_>| if let Step::Field(name) = *step { utf8(name).to_owned() } else { String::new() };
        let (last, before) = found.chain.steps.split_last()?;
        let start = before.iter().position(|step| matches!(step, Step::Field(name) if is_object(name)));
        if start.is_some_and(|start| matches!(before[start], Step::Field(b"Values" | b"Subcharts"))) {
            return None;
        }
        let last = name(last);
        let Some(start) = start else {
            return self.unknown_object(&last, found.chain.root).filter(|_| before.is_empty());
        };
        let owner = before[start..].iter().map(name).collect::<Vec<_>>().join(".");
        let fields = BUILT_IN.iter().find(|(name, _)| *name == owner)?.1.split(' ');
        if last.is_empty() || fields.clone().any(|field| field == last) {
            return None;
        }
        let near = self.run.heap.speller.nearest(&last, fields);
        // `.Files` is a map too, and a chart can make an object of its own with a built-in name.
        let may_have_more = owner == "Files" || self.names.quoted.contains(last.as_bytes());
        if may_have_more && near.is_none() {
            return None;
        }
        Some(suggest(Diagnostic::warning("unknown_builtin", format!("`.{owner}` has no `{last}`")), near))
    }

    fn unknown_object(&self, name: &str, root: Root) -> Option<Diagnostic> {
        if root == Root::Unknown || OBJECTS.contains(&name) || self.names.quoted.contains(name.as_bytes()) {
            return None;
        }
        // A helper may be given a part of the values, where `files` and `template` are ordinary keys.
        let may_be_key = root == Root::Argument && !name.starts_with(char::is_uppercase);
        let near = OBJECTS.into_iter().find(|object| !may_be_key && distance(name, object) <= 1).map(str::to_owned);
        let in_values = (root == Root::File && self.run.values.contains(name)).then(|| format!("Values.{name}"));
        let warning = Diagnostic::warning("unknown_builtin", format!("Helm has no object `.{name}`"));
        Some(suggest(warning, Some(&format!(".{}", in_values.or(near)?))))
    }

    /// The path of the value that the dot is, unless a template may have added the built-in `object` to it.
    fn plain_value(&self, file: &File<'_>, mut path: Vec<String>, object: &str) -> Option<String> {
        let name = path.join(".").replace(".0", "[]");
        path.push(object.to_owned());
        let is_added = self.names.quoted.contains(object.as_bytes()) && file.changes_maps;
        (!is_added && value_at(self.run.values.into(), &path).is_none()).then_some(name)
    }

    /// `.Values` where `with` or `range` has moved the dot.
    fn lost_root(&self, file: &File<'_>, found: &Use<'_>) -> Option<Diagnostic> {
        let &Step::Field(object) = found.chain.steps.last()? else { return None };
        let follows_name = file.source[..found.offset].last().is_some_and(|&byte| !b" \t\r\n({|=".contains(&byte));
        if !is_object(object) || follows_name {
            return None;
        }
        let mut path = values_path(found)?;
        let object = utf8(object);
        path.pop();
        let dot = self.plain_value(file, Some(path).filter(|path| !path.is_empty())?, object)?;
        let warning = Diagnostic::warning("wrong_scope", format!("the dot is `{dot}` here, which has no `.{object}`"));
        Some(suggest(warning, Some(&format!("$.{object}"))))
    }

    fn wrong_dot(&self, file: &File<'_>, found: &Use<'_>, helper: &[u8]) -> Option<Diagnostic> {
        let object = utf8(self.needs.get(helper)?);
        let dot = self.plain_value(file, values_path(found)?, object)?;
        let message = format!("{:?} reads `.{object}`, but is given `{dot}`", utf8(helper));
        Some(suggest(Diagnostic::warning("wrong_scope", message), Some("$")))
    }

    /// A map prints as `map[a:b]`, and `nindent` takes only text.
    fn unformatted(&self, found: &Use<'_>) -> Option<Diagnostic> {
        let path = values_path(found).filter(|path| !path.iter().any(|key| key == "0"))?;
        let kind = match value_at(self.run.values.into(), &path)? {
            Value::Map(_) => "a map",
            // `[a]` is YAML too, but `[a b]` is one item.
            Value::List(list) if found.kind == UseKind::Indent || list.len() > 1 => "a list",
            _ => return None,
        };
        let message = format!("`{}` is {kind}, but is used as text", path.join("."));
        Some(Diagnostic::warning("missing_to_yaml", message).with_help("pipe it through `toYaml`"))
    }
}
