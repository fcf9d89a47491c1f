//! Conditions of dependencies that decide nothing, so that the subchart is installed whatever the values say.

use charthouse_chart::{installed_name, value_at};
use charthouse_model::{Dependency, Diagnostic, Result, abridged};
use charthouse_value::{Dict, Value};

use crate::lint::basics::{Run, utf8};
use crate::lint::chart_file::at_dependency;
use crate::lint::findings::{Findings, suggest};

pub fn check(run: Run<'_, '_>, findings: &mut Findings) -> Result<()> {
    let chart = run.root.chart;
    for (index, dependency) in chart.metadata.dependencies.iter().enumerate() {
        run.heap.spend(chart.subcharts.len() + run.root.children.len() + dependency.condition.len())?;
        // One that is switched off has found its switch, and the values of a missing one are not known.
        if !run.root.children.iter().any(|child| child.name == installed_name(dependency)) {
            continue;
        }
        let Some(warning) = judge(run, dependency) else { continue };
        findings.add(warning, |warning| at_dependency(chart, run.heap, index, "condition", warning));
    }
    Ok(())
}

fn judge(run: Run<'_, '_>, dependency: &Dependency) -> Option<Diagnostic> {
    // Helm does not trim the space after a comma.
    let conditions: Vec<&str> = dependency.condition.trim().split(',').filter(|path| !path.is_empty()).collect();
    let value = |condition: &str| value_at(run.values.into(), &condition.split('.').collect::<Vec<_>>());
    if conditions.iter().any(|condition| matches!(value(condition), Some(Value::Bool(_)))) {
        return None;
    }
    let warning = |condition: &str, fault: &str| {
        let condition = abridged(condition);
        let name = abridged(installed_name(dependency));
        Diagnostic::warning("unknown_condition", format!("the condition `{condition}` {fault}, so {name} is installed"))
    };
    if let Some(condition) = conditions.iter().find(|condition| value(condition).is_some_and(|it| !it.is_nil())) {
        return Some(warning(condition, "is no boolean"));
    }
    let near = conditions.iter().find_map(|condition| Some((condition, meant(run, condition)?)));
    match near {
        Some((condition, near)) => Some(suggest(warning(condition, "names no value"), Some(&near))),
        // A tag may be its usual switch.
        None => conditions.first().filter(|_| dependency.tags.is_empty()).map(|first| warning(first, "names no value")),
    }
}

/// The path of a switch whose keys are spelt nearly as those of the condition.
fn meant(run: Run<'_, '_>, condition: &str) -> Option<String> {
    let mut value = Value::from(run.values);
    let mut path = Vec::new();
    for key in condition.trim().split('.') {
        let table: &Dict<'_> = value.as_table()?;
        let names = table.iter().map(|(name, _)| utf8(name.text));
        let key = if table.contains(key) { key } else { run.heap.speller.nearest(key, names)? };
        value = table.get(key)?;
        path.push(key);
    }
    matches!(value, Value::Bool(_)).then(|| path.join("."))
}
