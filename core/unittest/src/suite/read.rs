//! Reads the suites of a file.

use std::ops::Range;

use charthouse_model::Diagnostic;
use charthouse_value::Heap;
use charthouse_value::semver::Version;

use super::assertions::{read_assertion, read_selector};
use super::fields::{Fields, Manner, Read, Strays};
use super::{Kind, Setup, Suite, Test};
use crate::yaml::{self, Data, Flaw, Node};

/// The release of helm-unittest whose format is read, for `skip.minimumVersion`.
const PLUGIN_VERSION: &str = "1.1.2";

const SUITE_KEYS: &str = "suite templates tests excludeTemplates includeCrds snapshotId skip \
    set values release chart capabilities kubernetesProvider postRenderer";
const TEST_KEYS: &str = "it asserts set template templates documentIndex documentSelector skip \
    values release chart capabilities kubernetesProvider postRenderer";

#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub file: &'a str,
    pub text: &'a [u8],
    pub route: &'a str,
    /// Whether a chart's template wrote it.
    pub is_rendered: bool,
    pub is_strict: bool,
}

pub fn read_file<'a>(heap: &'a Heap, source: Source<'a>) -> Result<Vec<Suite<'a>>, Box<Diagnostic>> {
    let parts = yaml::split(source.text).into_iter().filter(|part| !source.text[part.clone()].trim_ascii().is_empty());
    let mut suites = Vec::new();
    for (number, part) in parts.enumerate() {
        let (source, root) = read_leniently(heap, source, part);
        let suite = root.and_then(|root| root.map(|root| read_suite(heap, source, root)).transpose());
        let placed = |flaw: Flaw| {
            Diagnostic::error("invalid_suite", flaw.message).at_masked(source.file, source.text, flaw.offset)
        };
        let Some(mut suite) = suite.map_err(placed)? else { continue };
        if source.is_rendered && suite.snapshot_id.is_empty() {
            suite.snapshot_id = heap.str(&number.to_string());
        }
        suites.push(suite);
    }
    Ok(suites)
}

/// At an escape that YAML lacks, such as `"\."` in a pattern, the plugin doubles every odd backslash of the suite.
fn read_leniently<'a>(heap: &'a Heap, source: Source<'a>, part: Range<usize>) -> (Source<'a>, Read<Option<Node<'a>>>) {
    let root = yaml::read(heap, source.text, part.clone());
    if !root.as_ref().is_err_and(|flaw| source.text.get(flaw.offset) == Some(&b'\\')) {
        return (source, root);
    }
    let mut text = source.text[..part.start].to_vec();
    for run in source.text[part.clone()].chunk_by(|left, right| left == right) {
        text.extend(run);
        text.extend((run[0] == b'\\' && run.len() % 2 == 1).then_some(b'\\'));
    }
    let text = heap.bytes(&text);
    (Source { text, ..source }, yaml::read(heap, text, part.start..text.len()))
}

fn read_suite<'a>(heap: &'a Heap, source: Source<'a>, root: Node<'a>) -> Read<Suite<'a>> {
    let Source { file, text, route, is_rendered, is_strict } = source;
    let mut strays = Strays { file, text, is_strict, diagnostics: Vec::new() };
    let fields = strays.open(root, "a suite", SUITE_KEYS, Manner::Struct)?;
    let mut setup = read_setup(&mut strays, fields)?;
    let capabilities = open_capabilities(&mut strays, fields, Manner::Struct)?;
    setup.kube_version = [capabilities.text("majorVersion")?, capabilities.text("minorVersion")?];
    setup.api_versions = Some(capabilities.texts("apiVersions")?);
    let skip_reason =
        skip_reason(strays.open(fields.any("skip"), "`skip`", "reason minimumVersion", Manner::Struct)?)?;
    let mistake = strays.mistake(0);

    let mut tests = Vec::new();
    for &node in fields.list("tests")? {
        let test = read_test(heap, &mut strays, node)?;
        let skip_reason = skip_reason.clone().or(test.skip_reason);
        let mistake = mistake.clone().or(test.mistake);
        tests.push(Test { skip_reason, mistake, ..test });
    }
    let name = fields.text("suite")?;
    if tests.is_empty() {
        return Err(lacking(root, "no tests found", "tests"));
    }
    if is_rendered && name.is_empty() {
        return Err(Flaw::new(root.offset, "a suite that a chart renders needs a `suite`"));
    }
    Ok(Suite {
        name,
        file,
        text,
        route,
        snapshot_id: fields.text("snapshotId")?,
        templates: fields.texts("templates")?,
        excluded_templates: fields.texts("excludeTemplates")?,
        includes_crds: fields.flag("includeCrds")?,
        setup,
        tests,
        diagnostics: strays.diagnostics,
    })
}

/// Points to the key that was meant as `wanted`, if there is one.
fn lacking(map: Node<'_>, message: &str, wanted: &str) -> Flaw {
    match map.entries().iter().find(|(key, _)| charthouse_model::nearest(key.text, [wanted]).is_some()) {
        Some((key, _)) => Flaw::new(key.offset, format!("{message}; did you mean `{wanted}` by `{}`?", key.text)),
        None => Flaw::new(map.offset, message),
    }
}

fn skip_reason(skip: Fields<'_>) -> Read<Option<String>> {
    let reason = skip.text("reason")?;
    let minimum = skip.text("minimumVersion")?;
    let is_met = || Some(Version::parse(PLUGIN_VERSION).ok()?.compare(&Version::parse(minimum).ok()?).is_ge());
    if !minimum.is_empty() && is_met() != Some(true) {
        return Ok(Some(format!("the suite needs helm-unittest {minimum}, and this runs as {PLUGIN_VERSION} does")));
    }
    Ok((!reason.is_empty()).then(|| reason.to_owned()))
}

fn read_test<'a>(heap: &'a Heap, strays: &mut Strays<'a>, node: Node<'a>) -> Read<Test<'a>> {
    let first_diagnostic = strays.diagnostics.len();
    let fields = strays.open(node, "a test", TEST_KEYS, Manner::Struct)?;
    let mut setup = read_setup(strays, fields)?;
    let capabilities = open_capabilities(strays, fields, Manner::Loose)?;
    setup.kube_version = ["majorVersion", "minorVersion"].map(|name| match capabilities.any(name) {
        Node { data: Data::Int(number), .. } => heap.str(&number.to_string()),
        other => other.as_str().unwrap_or_default(),
    });
    setup.api_versions = match capabilities.find("apiVersions").map_or(Data::List(&[]), |node| node.data) {
        Data::List(items) => Some(items.iter().filter_map(|item| item.as_str()).collect()),
        _ => None,
    };
    let mut templates = fields.texts("templates")?;
    templates.extend(Some(fields.text("template")?).filter(|name| !name.is_empty() && templates.is_empty()));
    let selector = fields.find("documentSelector").filter(|node| !node.is_null());
    let selector = selector.map(|node| read_selector(heap, strays, node, Manner::Struct)).transpose()?;
    let skip_reason = skip_reason(strays.open(fields.any("skip"), "a test's `skip`", "reason", Manner::Struct)?)?;
    let mut assertions = Vec::new();
    for (index, &node) in (0..).zip(fields.list("asserts")?).filter(|(_, node)| !node.is_null()) {
        assertions.push(read_assertion(heap, strays, index, node)?);
    }
    if assertions.is_empty() {
        return Err(lacking(node, "no asserts found", "asserts"));
    }
    Ok(Test {
        name: fields.text("it")?,
        offset: node.offset,
        skip_reason,
        mistake: strays.mistake(first_diagnostic),
        templates,
        document_index: fields.number("documentIndex")?,
        selector,
        setup,
        assertions,
    })
}

fn open_capabilities<'a>(strays: &mut Strays<'a>, fields: Fields<'a>, manner: Manner) -> Read<Fields<'a>> {
    strays.open(fields.any("capabilities"), "`capabilities`", "majorVersion minorVersion apiVersions", manner)
}

/// All but the capabilities, which a suite and a test give in different ways.
fn read_setup<'a>(strays: &mut Strays<'a>, fields: Fields<'a>) -> Read<Setup<'a>> {
    let mut open = |node, what, known| strays.open(node, what, known, Manner::Struct);
    let release = open(fields.any("release"), "`release`", "name namespace revision upgrade")?;
    let chart = open(fields.any("chart"), "`chart`", "version appVersion")?;
    let post_renderer = open(fields.any("postRenderer"), "`postRenderer`", "cmd args")?;
    let provider = open(fields.any("kubernetesProvider"), "`kubernetesProvider`", "scheme objects")?;
    let mut kinds = Vec::new();
    for &(name, node) in provider.map("scheme")? {
        let kind = open(node, "a kind of `scheme`", "gvr namespaced")?;
        let gvr = open(kind.any("gvr"), "`gvr`", "group version resource")?;
        let resource = [gvr.text("group")?, gvr.text("version")?, gvr.text("resource")?];
        kinds.push(Kind { name: name.text, resource, is_namespaced: kind.flag("namespaced")? });
    }
    fields.texts("values")?;
    Ok(Setup {
        values: fields.list("values")?.iter().copied().filter(|path| !path.is_null()).collect(),
        set: fields.map("set")?,
        release_name: release.text("name")?,
        namespace: release.text("namespace")?,
        revision: release.number("revision")?.unwrap_or(0),
        is_upgrade: release.flag("upgrade")?,
        versions: [chart.text("version")?, chart.text("appVersion")?],
        kinds,
        objects: provider.list("objects")?,
        post_renderer: post_renderer.text("cmd")?,
        post_renderer_arguments: post_renderer.texts("args")?,
        ..Setup::default()
    })
}
