//! What each fuzz target does with its input. Any answer will do, except a panic, a hang or a broken promise.

mod sandbox;

// Compiled here because its crate keeps it private, and would bring kube along.
#[expect(dead_code, reason = "only reading and writing are fuzzed")]
#[path = "../../../core/release/src/store"]
mod store {
    mod head;
    mod journal;
    mod record;

    use self::head::{Head, SYSTEM_LABELS};
    use self::journal::Journal;
    pub(crate) use self::record::Record;
}

use std::io::Write;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use charthouse::{Chart, Values};
use charthouse_bridge::{Reply, read_request};
use charthouse_model::release as requests;
use charthouse_net::Url;
use charthouse_source::parsers::{Index, Reference, read_provenance};
use charthouse_value::{Heap, yaml};

use self::sandbox::{Offline, chart, examine, limits, load_options, render};
use self::store::Record;

/// A Go template.
pub fn templates(input: &[u8]) {
    if let Ok(chart) = chart(&[("templates/t.yaml", input)]) {
        examine(&chart);
    }
}

/// A Jinja template.
pub fn jinja(input: &[u8]) {
    if let Ok(chart) = chart(&[("templates/t.yaml.j2", input)]) {
        examine(&chart);
    }
}

/// YAML as values, as a manifest and as a template's data, where it may also be JSON or TOML.
pub fn yaml(input: &[u8]) {
    const READERS: &[u8] = br#"{{ $d := .Files.Get "data" }}
        {{- range list (fromYaml $d) (fromYamlArray $d) (fromJson $d) (fromToml $d) $.Values }}
        {{- $_ := list (toYaml .) (toYamlPretty .) (toJson .) (toToml .) }}{{ end }}{{ $d }}"#;
    if let Ok(chart) = chart(&[("data", input), ("templates/t.yaml", READERS)]) {
        examine(&chart);
        render(&chart, vec![Values::yaml(String::from_utf8_lossy(input))]);
    }
    let heap = Heap::default();
    if let (Ok(head), Err(error)) = (yaml::read_head(&heap, input), yaml::syntax::parse(&heap, input, Vec::new)) {
        panic!("skimming gave {head:?} for a document that does not parse: {error:?}");
    }
}

/// The argument of each kind of `--set`.
pub fn set(input: &[u8]) {
    let chart = chart(&[("templates/t.yaml", b"values: {{ toJson .Values }}")]).expect("the chart is sound");
    for layer in [Values::Set, Values::SetString, Values::SetJson, Values::SetLiteral, Values::SetFile] {
        render(&chart, vec![layer(String::from_utf8_lossy(input).into_owned())]);
    }
}

/// A constraint and a version, on a line each.
pub fn constraints(input: &[u8]) {
    with_two_lines(input, b"{{ semverCompare $a $b }}{{ (semver $b).IncMinor.Compare (semver $b) }}");
}

/// A pattern on the first line, and then its text.
pub fn regex(input: &[u8]) {
    with_two_lines(
        input,
        br#"{{ mustRegexFindAll $a $b -1 }}{{ regexReplaceAll $a $b "$1${x}" }}{{ regexSplit $a $b 3 }}
        {{- if ne (regexMatch $a $b) (not (empty (regexFindAll $a $b 1))) }}{{ fail "broken promise" }}{{ end }}"#,
    );
}

fn with_two_lines(input: &[u8], template: &[u8]) {
    let (first, rest) = input.split_at(input.iter().position(|&byte| byte == b'\n').unwrap_or(input.len()));
    let template = [br#"{{ $a := .Files.Get "a" }}{{ $b := .Files.Get "b" }}"#, template].concat();
    let files = [("a", first), ("b", rest.get(1..).unwrap_or_default()), ("templates/NOTES.txt", &template)];
    render(&chart(&files).expect("the chart is sound"), Vec::new());
}

/// A tar file, whose checksums are mended first, or a `.tgz`.
pub fn archives(input: &[u8]) {
    let mut tar = input.to_vec();
    for header in tar.chunks_exact_mut(512).filter(|block| block[257..].starts_with(b"ustar")) {
        header[148..156].fill(b' ');
        let sum: u32 = header.iter().copied().map(u32::from).sum();
        header[148..155].copy_from_slice(format!("{sum:06o}\0").as_bytes());
    }
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::none());
    packed.write_all(&tar).expect("memory takes it");
    for archive in [input, &packed.finish().expect("memory takes it")] {
        if let Ok(chart) = Chart::from_archive_with(archive, &load_options()) {
            examine(&chart);
        }
    }
}

/// A stored release, as JSON or gzipped. What opens must still be whole after it is stored again.
pub fn records(input: &[u8]) {
    let Ok(record) = Record::decode(BASE64_STANDARD.encode(input).as_bytes()) else { return };
    let _ = record.all_values();
    let _ = charthouse_chart::parse_objects("manifest", record.manifest.as_bytes(), limits());
    let stored = record.encode().expect("a record that opened can be stored");
    let reopened = Record::decode(stored.as_bytes()).expect("a record that we stored opens");
    assert_eq!(record.release(true), reopened.release(true));
}

/// The JSON of a request through the C ABI, for each method that takes one.
pub fn requests(input: &[u8]) {
    let _ = read_request::<requests::ClusterOptions>(input);
    let _ = read_request::<requests::UpgradeRequest>(input);
    let _ = read_request::<requests::RollbackRequest>(input);
    let _ = read_request::<requests::ListRequest>(input);
    let _ = charthouse_bridge::from_files(input, b"{name: a, version: 1.0.0}");
    let template = b"{kind: ConfigMap, data: {{ list .Values (lookup `v1` `Secret` `` ``) now | toJson }} }";
    let chart = chart(&[("templates/t.yaml", template)]).expect("the chart is sound");
    let chart_methods = ["render", "diff", "lint", "sourceMap", "metadata"];
    let replies = chart_methods.map(|method| charthouse_bridge::call_chart(&chart, method, input, &Offline));
    let library_replies = ["parseObjects", "diffManifests"].map(|method| charthouse_bridge::call(method, input, input));
    for reply in replies.into_iter().chain(library_replies).flatten() {
        if let Reply::Rendered(rendered) = reply {
            let _ = rendered.to_result();
        }
    }
}

/// What comes from a repository or registry: an index, a URL, or a provenance file with a keyring after a zero byte.
pub fn sources(input: &[u8]) {
    if let Ok(mut index) = Index::new(input.to_vec().into(), "the index".into()) {
        let _ = index.each(|_, _| {});
    }
    let (text, keyring) = input.split_at(input.iter().position(|&byte| byte == 0).unwrap_or(input.len()));
    let text = String::from_utf8_lossy(text);
    let _ = read_provenance(&text, keyring.get(1..).unwrap_or_default());
    let _ = (Reference::parse(&text), charthouse_net::redacted(&text));
    let base = Url::parse("https://charts.example/stable?key=1").expect("the URL is sound");
    for url in [Url::parse(&text), base.file(&text), base.join(&text)].into_iter().flatten() {
        let name = url.file_name().unwrap_or_default();
        assert!(!name.contains(['/', '\\']) && !name.starts_with('.'), "{name:?} leaves its folder");
        assert!(!base.trusts(&url) || url.to_string().starts_with("https://charts.example"), "{url} is trusted");
    }
}
