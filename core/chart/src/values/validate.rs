//! Checks each chart's values against its `values.schema.json`.

use charthouse_model::{Diagnostic, Error, ErrorCode, Host, Result};
use charthouse_value::{Dict, Heap, Value, json};

use super::origin::Origins;
use super::{Layers, Node};
use crate::schema::{self, SchemaCache, Violation};

const MAX_REPORTED: usize = 50;

/// A violation with its path from the root's values, and the schema that found it.
type Finding = (Violation, String);

pub fn validate<'a>(
    heap: &'a Heap,
    root: &Node<'a>,
    values: &'a Dict<'a>,
    layers: &Layers<'a>,
    host: &dyn Host,
) -> Result<()> {
    let mut findings = Vec::new();
    check_chart(heap, root, values, &mut vec![root.name], host, &mut findings)?;
    if findings.is_empty() {
        return Ok(());
    }
    Err(Error::from_diagnostics(ErrorCode::SchemaViolation, place(findings, &Origins::new(heap, layers, root))))
}

/// The paths of the values that break a chart's schema.
pub fn violated_paths<'a>(
    heap: &'a Heap,
    root: &Node<'a>,
    values: &'a Dict<'a>,
    host: &dyn Host,
) -> Result<Vec<Vec<String>>> {
    let mut findings = Vec::new();
    check_chart(heap, root, values, &mut vec![root.name], host, &mut findings)?;
    Ok(findings.into_iter().map(|(violation, _)| violation.path).collect())
}

/// The violations of a further JSON schema, which diagnostics call `name`.
pub fn validate_against<'a>(
    heap: &'a Heap,
    (name, text): (&str, &[u8]),
    values: &'a Dict<'a>,
    origins: &Origins<'a>,
    host: &dyn Host,
) -> Result<Vec<Diagnostic>> {
    let violations = schema::validate(&SchemaCache::default(), text, heap, values, &|url| host.fetch_schema(url))
        .map_err(|fault| Error::located(fault.code(), fault.message(), |diagnostic| diagnostic.in_file(name)))?;
    Ok(place(violations.into_iter().map(|violation| (violation, name.to_owned())).collect(), origins))
}

fn place(findings: Vec<Finding>, origins: &Origins<'_>) -> Vec<Diagnostic> {
    let diagnostics = findings.into_iter().take(MAX_REPORTED).map(|(violation, schema)| {
        let path: Vec<&str> = violation.path.iter().map(String::as_str).collect();
        let subject = if path.is_empty() { "values".to_owned() } else { path.join(".") };
        let diagnostic =
            Diagnostic::error(ErrorCode::SchemaViolation.as_str(), format!("{subject}: {}", violation.message));
        origins.place(diagnostic.with_help(format!("the rule is in {schema}")), &path)
    });
    diagnostics.collect()
}

/// `names` are those of the charts from the root to this one.
fn check_chart<'a>(
    heap: &'a Heap,
    node: &Node<'a>,
    values: &'a Dict<'a>,
    names: &mut Vec<&'a str>,
    host: &dyn Host,
    findings: &mut Vec<Finding>,
) -> Result<()> {
    if let Some(text) = &node.chart.schema_text {
        let file = || format!("{}/values.schema.json", names.join("/charts/"));
        let violations = schema::validate(&node.chart.schema, text, heap, values, &|url| host.fetch_chart_schema(url))
            .map_err(|fault| {
                Error::located(fault.code(), fault.message(), |diagnostic| match json::fault_offset(heap, text) {
                    Some(offset) => diagnostic.at_masked(file(), text, offset),
                    None => diagnostic.in_file(file()),
                })
            })?;
        for mut violation in violations {
            violation.path.splice(..0, names[1..].iter().map(|&name| name.to_owned()));
            findings.push((violation, file()));
        }
    }
    for child in &node.children {
        if let Some(own) = values.get(child.name).and_then(Value::as_table) {
            names.push(child.name);
            check_chart(heap, child, own, names, host, findings)?;
            names.pop();
        }
    }
    Ok(())
}
