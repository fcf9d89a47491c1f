//! Findings as a SARIF 2.1.0 log, for code scanning tools.

use std::collections::BTreeSet;
use std::path::Path;

use charthouse::{Diagnostic, Severity};
use serde_json::{Value as Json, json};

use super::Linted;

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
            "results": all().map(|(chart, diagnostic)| result(&chart.path, diagnostic)).collect::<Vec<_>>(),
        }],
    })
}

fn result(chart: &str, diagnostic: &Diagnostic) -> Json {
    let level = match diagnostic.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        _ => "note",
    };
    let text = diagnostic.help.iter().fold(diagnostic.message.clone(), |text, help| format!("{text}\n{help}"));
    let text = text + &super::branches::reproduction(diagnostic);
    let related =
        diagnostic.related.iter().filter_map(|it| Some((it.message.clone(), it.file.as_ref()?, it.line, it.column)));
    let calls = diagnostic
        .stack
        .iter()
        .map(|call| (format!("{:?} is called here", call.name), &call.file, call.line, call.column));
    let others = related.chain(calls).enumerate().map(|(id, (text, file, line, column))| {
        json!({ "id": id, "message": { "text": text }, "physicalLocation": location(chart, file, Some((line, column))) })
    });
    // Code scanning shows no result that lacks a place.
    let place = location(chart, diagnostic.file.as_deref().unwrap_or_default(), diagnostic.line.zip(diagnostic.column));
    json!({
        "ruleId": diagnostic.code,
        "level": level,
        "message": { "text": text },
        "locations": [{ "physicalLocation": place }],
        "relatedLocations": others.collect::<Vec<_>>(),
    })
}

fn location(chart: &str, file: &str, position: Option<(u32, u32)>) -> Json {
    let mut location = json!({ "artifactLocation": { "uri": uri(&on_disk(chart, file)) } });
    if let Some((line, column)) = position {
        location["region"] = json!({ "startLine": line, "startColumn": column });
    }
    location
}

/// A diagnostic calls a chart's file by the chart's name, which need not be that of its folder.
fn on_disk(chart: &str, file: &str) -> String {
    let within = file.split_once('/').map_or(file, |(_, within)| within);
    let in_folder = format!("{}/{within}", chart.trim_end_matches(std::path::is_separator));
    match file {
        _ if file.is_empty() || file.starts_with("--") => chart.to_owned(),
        _ if !Path::new(file).exists() && Path::new(&in_folder).exists() => in_folder,
        _ => file.to_owned(),
    }
}

fn uri(path: &str) -> String {
    let (is_absolute, path) = (Path::new(path).is_absolute(), charthouse_os::with_slashes(path));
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
