//! `charthouse plugin`.

mod git;
mod install;

use std::fs;

use charthouse::{Error, ErrorCode, Result};
use charthouse_source::plugins::names_digest_of;
use clap::{ArgMatches, Command};

use crate::flags::subcommands::{group, member};
use crate::flags::{Flags, global, operands, option};
use crate::output::format::table;
use crate::output::lines::{remark, say};
use crate::output::stdout;
use crate::plugin::installed::{Plugin, Plugins};
use crate::plugin::manifest::Manifest;

pub fn command() -> Command {
    Command::new("plugin").about("Install, list, update and uninstall Helm plugins").defer(|command| {
        let list = Command::new("list").about("List the plugins").alias("ls");
        let update = Command::new("update").about("Update plugins that came from Git").alias("up");
        let uninstall = Command::new("uninstall").about("Remove plugins").aliases(["rm", "remove"]);
        let members = [
            install::command(),
            list.arg(option("type", "TYPE", "Only those of this type, such as getter/v1")),
            update.arg(operands("names", "NAME", "A plugin")),
            uninstall.arg(operands("names", "NAME", "A plugin")),
        ];
        group(command, members)
    })
}

pub fn run(arguments: &ArgMatches) -> Result<()> {
    let (name, arguments) = member(arguments);
    let plugins = Plugins::new(arguments);
    match name {
        "install" => install::install(arguments, &plugins),
        "list" => list(arguments, &plugins),
        "update" => for_each_named(arguments, &plugins, "update", update),
        _ => for_each_named(arguments, &plugins, "uninstall", uninstall),
    }
}

fn list(arguments: &ArgMatches, plugins: &Plugins) -> Result<()> {
    let (mut all, faults) = plugins.all();
    let kind = arguments.given("type");
    faults.iter().for_each(|fault| remark(format!("WARNING: {fault}")));
    all.retain(|plugin| kind.as_ref().is_none_or(|kind| plugin.manifest.kind == *kind));
    let typed = |plugin: &Plugin| {
        let Manifest { name, version, kind, api_version, source_url, .. } = &plugin.manifest;
        let source = if source_url.is_empty() { "unknown" } else { source_url };
        [name.as_str(), version, kind, api_version, provenance(plugin), source].map(str::to_owned)
    };
    // Ansible splits these lines at their tabs.
    let untyped = |Plugin { manifest, .. }: &Plugin| {
        [&manifest.name, &manifest.version, &manifest.description].map(|cell| cell.replace('\t', " "))
    };
    let text = match global::dialect(arguments).has_typed_plugins {
        true => table(Some(["NAME", "VERSION", "TYPE", "APIVERSION", "PROVENANCE", "SOURCE"]), all.iter().map(typed)),
        false => table(Some(["NAME", "VERSION", "DESCRIPTION"]), all.iter().map(untyped)),
    };
    stdout::print(text.as_bytes())
}

/// As in Helm, `signed` says that a provenance file is there and fits the archive, not who signed it.
fn provenance(plugin: &Plugin) -> &'static str {
    if plugin.folder.is_symlink() {
        return "local dev";
    }
    match plugin.archive_paths().map(fs::read) {
        [Ok(archive), Ok(provenance)] if names_digest_of(&provenance, &archive) => "signed",
        [Ok(_), Ok(_)] => "mismatched provenance",
        _ => "unsigned",
    }
}

/// Tries all, and fails with the reasons of those that failed.
fn for_each_named(
    arguments: &ArgMatches,
    plugins: &Plugins,
    verb: &str,
    act: fn(&Plugins, Plugin) -> Result<()>,
) -> Result<()> {
    let failure_of = |name: String| match plugins.all().0.into_iter().find(|plugin| plugin.manifest.name == name) {
        Some(plugin) => act(plugins, plugin).err().map(|error| format!("failed to {verb} plugin {name}: {error}")),
        None => Some(format!("plugin: {name} not found{}", plugins.faults())),
    };
    let failures: Vec<String> = arguments.texts("names").filter_map(failure_of).collect();
    if failures.is_empty() { Ok(()) } else { Err(Error::new(ErrorCode::InvalidRequest, failures.join("\n"))) }
}

fn update(plugins: &Plugins, plugin: Plugin) -> Result<()> {
    git::update(&plugin.folder)?;
    plugins.load(plugin.folder)?.run_hook("update")?;
    say(format!("Updated plugin: {}", plugin.manifest.name))
}

fn uninstall(_: &Plugins, plugin: Plugin) -> Result<()> {
    plugin.remove_files()?;
    // As in Helm the folder is gone by now, so the hook cannot reach the source of a linked plugin.
    plugin.run_hook("delete")?;
    say(format!("Uninstalled plugin: {}", plugin.manifest.name))
}
