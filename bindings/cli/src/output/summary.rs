//! The block of text in which Helm describes a revision.

use charthouse::Result;
use charthouse::release::{HookRun, ObjectStatus, Release};
use serde_json::{Value as Json, json};

use super::format::{ANSIC, table, time, to_yaml, word};
use super::lines::printable;

/// The parts that only some commands print.
#[derive(Default)]
pub struct Parts<'p> {
    pub chart: bool,
    pub description: bool,
    pub objects: &'p [ObjectStatus],
    pub values: bool,
    pub manifest: bool,
    pub notes: bool,
}

pub fn summary(release: &Release, parts: &Parts<'_>) -> Result<String> {
    let Release { name, namespace, status, revision, chart, .. } = release;
    let mut text = format!("NAME: {name}\n");
    if let Some(stamp) = &release.last_deployed {
        text += &format!("LAST DEPLOYED: {}\n", time(Some(stamp), ANSIC)?);
    }
    text += &format!("NAMESPACE: {namespace}\nSTATUS: {status}\nREVISION: {revision}\n");
    if parts.chart {
        text += &format!("CHART: {}\nVERSION: {}\nAPP_VERSION: {}\n", chart.name, chart.version, chart.app_version);
    }
    if parts.description {
        text += &format!("DESCRIPTION: {}\n", printable(&release.description));
    }
    if !parts.objects.is_empty() {
        text += &format!("RESOURCES:\n{}\n", objects(parts.objects));
    }
    text += &tests(release)?;
    if parts.values {
        text += &format!("USER-SUPPLIED VALUES:\n{}\n", to_yaml(&user_values(release))?);
    }
    if let Some(values) = release.all_values.as_ref().filter(|_| parts.values) {
        text += &format!("COMPUTED VALUES:\n{}\n", to_yaml(&json!(values))?);
    }
    if parts.manifest {
        text += &format!("HOOKS:\n{}MANIFEST:\n{}\n", hooks(release), release.manifest);
    }
    if parts.notes && !release.notes.is_empty() {
        text += &format!("NOTES:\n{}\n", release.notes.trim());
    }
    Ok(text)
}

/// Helm's record omits empty values, and so prints them as null.
pub fn user_values(release: &Release) -> Json {
    if release.values.is_empty() { Json::Null } else { json!(release.values) }
}

pub fn hooks(release: &Release) -> String {
    release.hooks.iter().map(|hook| format!("---\n# Source: {}\n{}\n", hook.source, hook.manifest)).collect()
}

fn objects(objects: &[ObjectStatus]) -> String {
    let row = |ObjectStatus { object, state, message, .. }: &ObjectStatus| {
        [object.kind.clone(), object.namespace.clone(), object.name.clone(), word(state), message.clone()]
    };
    table(Some(["KIND", "NAMESPACE", "NAME", "STATE", "REASON"]), objects.iter().map(row))
}

fn tests(release: &Release) -> Result<String> {
    let tests: Vec<_> =
        release.hooks.iter().filter(|hook| hook.schedule.events.iter().any(|event| event == "test")).collect();
    let mut text = String::from(if tests.is_empty() { "TEST SUITE: None\n" } else { "" });
    for hook in tests {
        if let Some(HookRun { started_at: Some(start), completed_at, phase, .. }) = &hook.last_run {
            let start = time(Some(start), ANSIC)?;
            let end = time(completed_at.as_deref(), ANSIC)?;
            text += &format!("TEST SUITE:     {}\nLast Started:   {start}\n", hook.name);
            text += &format!("Last Completed: {end}\nPhase:          {}\n", word(phase));
        }
    }
    Ok(text)
}
