//! Findings as a SARIF 2.1.0 log, for code scanning tools.

use std::collections::BTreeSet;
use std::path::Path;

use charthouse::{Diagnostic, Severity};
use serde_json::{Value as Json, json};

use super::linted::{Linted, in_full};

pub fn log(charts: &[Linted]) -> Json {
    let all = || charts.iter().flat_map(|chart| chart.result.diagnostics.iter().map(move |found| (chart, found)));
    let codes: BTreeSet<_> = all().map(|(_, diagnostic)| &diagnostic.code).collect();
    let rules: Vec<_> = codes.into_iter().map(|code| json!({ "id": code })).collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "charthouse", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
            "columnKind": "unicodeCodePoints",
            "results": all().map(|(chart, diagnostic)| result(chart, diagnostic)).collect::<Vec<_>>(),
        }],
    })
}

fn result(chart: &Linted, diagnostic: &Diagnostic) -> Json {
    let level = match diagnostic.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        _ => "note",
    };
    let text = in_full(diagnostic);
    let related = diagnostic.related.iter().map(|it| (it.message.clone(), &it.path, it.line, it.column));
    let calls = diagnostic
        .stack
        .iter()
        .map(|call| (format!("{:?} is called here", call.name), &call.path, call.line, call.column));
    let others = related.chain(calls).filter(|(_, path, ..)| path.is_some()).enumerate().map(|(id, (text, path, line, column))| {
        json!({ "id": id, "message": { "text": text }, "physicalLocation": location(chart, path.as_deref(), Some((line, column))) })
    });
    // Code scanning shows no result that lacks a place.
    let place = location(chart, diagnostic.path.as_deref(), diagnostic.line.zip(diagnostic.column));
    json!({
        "ruleId": diagnostic.code,
        "level": level,
        "message": { "text": text },
        "locations": [{ "physicalLocation": place }],
        "relatedLocations": others.collect::<Vec<_>>(),
    })
}

fn location(chart: &Linted, path: Option<&str>, position: Option<(u32, u32)>) -> Json {
    let (path, position) = chart.place(path, position);
    let mut location = json!({ "artifactLocation": { "uri": uri(&path) } });
    if let Some((line, column)) = position {
        location["region"] = json!({ "startLine": line, "startColumn": column });
    }
    location
}

fn uri(path: &str) -> String {
    let is_absolute = Path::new(path).is_absolute();
    let path = charthouse_os::with_slashes(path);
    let (root, path) = match path.split_once(":/") {
        Some((drive, rest)) if is_absolute && !path.starts_with('/') => (format!("file:///{drive}:/"), rest),
        _ => (if path.starts_with('/') { "file://" } else { "" }.to_owned(), path.as_str()),
    };
    let encoded = path.trim_start_matches("./").bytes().map(|byte| match byte {
        b'/' | b'-' | b'.' | b'_' | b'~' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    });
    encoded.fold(root, |uri, part| uri + &part)
}
