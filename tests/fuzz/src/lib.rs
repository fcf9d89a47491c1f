//! What each fuzz target does with its input. Any answer will do, except a panic, a hang or a broken promise.

mod native;
mod sandbox;
mod tooling;

use std::io::Write;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use charthouse::{Chart, Values};
use charthouse_bridge::{Reply, read_request};
use charthouse_model::release as requests;
use charthouse_value::{Heap, yaml};

pub use self::native::{cluster, records, sources};
use self::sandbox::{Offline, chart, examine, load_options, render};
pub use self::tooling::{lint, suites};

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

/// A private key or a certificate, as PEM, or as DER after a byte that picks its label.
pub fn keys(input: &[u8]) {
    const LABELS: [&str; 5] = ["PRIVATE KEY", "RSA PRIVATE KEY", "EC PRIVATE KEY", "DSA PRIVATE KEY", "CERTIFICATE"];
    const AS_KEY: &[u8] = br#"{{ $_ := genCAWithKey "a" 1 (.Files.Get "pem") }}"#;
    const AS_CERTIFICATE: &[u8] = br#"{{ $key := genPrivateKey "ed25519" }}
        {{ $ca := buildCustomCert (.Files.Get "pem" | b64enc) (b64enc $key) }}
        {{ $_ := genSignedCertWithKey "a" nil nil 1 $ca $key }}"#;
    let labelled = input.split_first().and_then(|(&first, der)| {
        let label = LABELS.get(usize::from(first))?;
        let body = BASE64_STANDARD.encode(der);
        Some(format!("-----BEGIN {label}-----\n{body}\n-----END {label}-----\n").into_bytes())
    });
    let pem = labelled.as_deref().unwrap_or(input);
    for template in [AS_KEY, AS_CERTIFICATE] {
        let chart = chart(&[("pem", pem), ("templates/NOTES.txt", template)]).expect("the chart is sound");
        sandbox::render_with_work(&chart, Vec::new(), 10_000_000);
    }
    native::tls(pem);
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
