//! `charthouse get`.

use std::collections::BTreeMap;

use charthouse::release::{ApplyMethod, GetRequest, Release};
use charthouse::{Dialect, Result};
use clap::{ArgMatches, Command};
use serde_json::{Value as Json, json};

use crate::evaluate::evaluate;
use crate::flags::subcommands::{member, on_cluster};
use crate::flags::{Flags, global, option, release, switch};
use crate::output::format::{Format, from_json, time, to_yaml};
use crate::output::stdout;
use crate::output::summary::{self, Parts};
use crate::session::cluster::ClusterSession;

pub fn command() -> Command {
    Command::new("get").about("Print a part of a release's record").defer(|command| {
        let part = |name, about| Command::new(name).about(about).arg(release::name()).arg(release::revision());
        let parts = [
            part("all", "Print everything").arg(option(
                "template",
                "TEMPLATE",
                "A Go template, such as {{.Release.Name}}",
            )),
            part("hooks", "Print the hooks"),
            part("manifest", "Print the manifest"),
            part("metadata", "Print the chart's and the revision's metadata").arg(Format::flag()),
            part("notes", "Print the notes"),
            part("values", "Print the values that the user gave")
                .arg(switch("all", "Put them over the chart's defaults").short('a'))
                .arg(Format::flag()),
        ];
        command.subcommand_required(true).arg_required_else_help(true).subcommands(parts.map(on_cluster))
    })
}

pub fn run(arguments: &ArgMatches) -> Result<()> {
    let (part, arguments) = member(arguments);
    let template = (part == "all").then(|| arguments.text("template")).flatten().filter(|text| !text.is_empty());
    let mut request = GetRequest::new(release::release_name(arguments));
    request.revision = release::revision_of(arguments);
    request.all_values = part == "all" || (part == "values" && arguments.is_on("all"));
    request.include_record = template.is_some();
    let session = ClusterSession::open(arguments)?;
    let release = session.run(session.cluster.get(&request, &session.control))?;
    let text = match (part, template) {
        (_, Some(template)) => evaluate(template, &json!({"Release": as_go_struct(&release)?}))?,
        ("all", _) => {
            let description = global::dialect(arguments).summarises_in_full;
            let parts = Parts { chart: true, description, values: true, manifest: true, notes: true, objects: &[] };
            summary::summary(&release, &parts)?
        }
        ("hooks", _) => summary::hooks(&release),
        ("manifest", _) => release.manifest + "\n",
        ("notes", _) if release.notes.is_empty() => String::new(),
        ("notes", _) => format!("NOTES:\n{}\n", release.notes),
        ("values", _) => return values(&release, Format::of(arguments)),
        _ => return metadata(&release, Format::of(arguments), global::dialect(arguments)),
    };
    stdout::print(text.as_bytes())
}

fn values(release: &Release, format: Format) -> Result<()> {
    let (title, values) = match &release.all_values {
        Some(all) => ("COMPUTED", json!(all)),
        None => ("USER-SUPPLIED", summary::user_values(release)),
    };
    format.print(&values, || Ok(format!("{title} VALUES:\n{}", to_yaml(&values)?)))
}

fn metadata(release: &Release, format: Format, dialect: &Dialect) -> Result<()> {
    let Release { name, namespace, revision, status, chart, .. } = release;
    let labels: BTreeMap<_, _> = release.labels.clone().into_iter().chain(release.system_labels.clone()).collect();
    let deployed_at = time(release.last_deployed.as_deref(), "2006-01-02T15:04:05Z07:00")?;
    let mut data = json!({
        "name": name, "chart": chart.name, "version": chart.version, "appVersion": chart.app_version,
        "namespace": namespace, "revision": revision, "status": status, "deployedAt": deployed_at,
    });
    let optional = [
        ("annotations", json!(chart.annotations)),
        ("labels", json!(dialect.names_apply_method.then_some(&labels))),
        ("dependencies", json!(chart.dependencies)),
        ("applyMethod", json!(release.apply_method.filter(|_| dialect.names_apply_method))),
    ];
    for (key, value) in optional.into_iter().filter(|(_, value)| ![json!({}), json!([]), Json::Null].contains(value)) {
        data[key] = value;
    }
    let pairs = |map: &BTreeMap<String, String>| {
        map.iter().map(|(key, value)| format!("{key}={value}")).collect::<Vec<_>>().join(",")
    };
    let mut dependencies: Vec<&str> = chart.dependencies.iter().map(|dependency| dependency.name.as_str()).collect();
    dependencies.sort_unstable();
    let method = match release.apply_method {
        Some(ApplyMethod::ServerSide) => "server-side apply",
        Some(_) => "client-side apply",
        None => "client-side apply (defaulted)",
    };
    let if_named = |line: String| if dialect.names_apply_method { line } else { String::new() };
    let lines = [
        format!(
            "NAME: {name}\nCHART: {}\nVERSION: {}\nAPP_VERSION: {}\n",
            chart.name, chart.version, chart.app_version
        ),
        format!("ANNOTATIONS: {}\n", pairs(&chart.annotations)),
        if_named(format!("LABELS: {}\n", pairs(&labels))),
        format!("DEPENDENCIES: {}\nNAMESPACE: {namespace}\nREVISION: {revision}\n", dependencies.join(",")),
        format!("STATUS: {status}\nDEPLOYED_AT: {deployed_at}\n"),
        if_named(format!("APPLY_METHOD: {method}\n")),
    ];
    format.print(&data, || Ok(lines.concat()))
}

/// The record under the names of Go's fields, by which Helm's `--template` knows it.
fn as_go_struct(release: &Release) -> Result<Json> {
    let mut record = from_json(release.record.as_deref().unwrap_or("{}"))?;
    record["labels"] = json!(release.labels);
    Ok(rename_fields(record))
}

fn rename_fields(value: Json) -> Json {
    let field = |(key, value): (String, Json)| {
        let holds_users_keys = matches!(&*key, "config" | "values" | "annotations" | "labels" | "import-values");
        let capitalised = key.split(['_', '-']).flat_map(|word| {
            let mut letters = word.chars();
            letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters)
        });
        let name = match &*key {
            "apiVersion" => "APIVersion".to_owned(),
            "url" => "URL".to_owned(),
            _ => capitalised.collect(),
        };
        (name, if holds_users_keys { value } else { rename_fields(value) })
    };
    match value {
        Json::Object(fields) => fields.into_iter().map(field).collect(),
        Json::Array(items) => items.into_iter().map(rename_fields).collect(),
        other => other,
    }
}
