//! Runs plugins as commands, getters and post-renderers.

use std::env;
use std::ffi::OsString;
use std::process::{ExitCode, Stdio};

use charthouse::source::Access;
use charthouse::{Error, ErrorCode, Result};
use clap::{ArgMatches, Command};

use super::installed::{Plugin, Plugins};
use super::manifest::POST_RENDERER;
use crate::flags::subcommands::with_settings;
use crate::flags::words::command_position;
use crate::flags::{global, post_renderer, usage};
use crate::output::lines::remark;

/// The flags that Helm keeps for itself wherever they stand, and passes on as variables.
const OWN_OPTIONS: [&str; 13] = [
    "--kube-apiserver",
    "--kube-as-group",
    "--kube-as-user",
    "--kube-ca-file",
    "--kube-context",
    "--kube-tls-server-name",
    "--kube-token",
    "--kubeconfig",
    "--namespace",
    "--registry-config",
    "--repository-cache",
    "--repository-config",
    "-n",
];
const OWN_SWITCHES: [&str; 2] = ["--debug", "--kube-insecure-skip-tls-verify"];

/// Runs a command line whose command is none of ours. None if it is no plugin's either.
pub fn command(words: &[OsString]) -> Result<Option<ExitCode>> {
    let allowed = env::var_os("HELM_NO_PLUGINS").is_none_or(|value| value != "1");
    let Some(at) = command_position(words).filter(|_| allowed) else { return Ok(None) };
    let (own, passed) = divide(&words[at + 1..]);
    let of_settings = with_settings(Command::new("charthouse")).args(global::flags());
    let settings = match of_settings.try_get_matches_from(words[..at].iter().chain(own)) {
        Ok(settings) => settings,
        Err(help) if !help.use_stderr() => return Ok(None),
        Err(error) => {
            return Err(usage(error.to_string().lines().next().unwrap_or_default().trim_start_matches("error: ")));
        }
    };
    global::helm_version(&settings)?;
    let plugins = Plugins::new(&settings);
    let Some(plugin) = plugins.find(|it| it.command_name.as_deref().is_some_and(|name| words[at] == name))? else {
        plugins.all().1.iter().for_each(|fault| remark(format!("WARNING: {fault}")));
        return Ok(None);
    };
    let mut command = plugin.command(&plugin.manifest.program, true)?;
    command.args(passed.iter().filter(|_| !plugin.manifest.ignores_arguments));
    let status = command.status().map_err(|error| plugin.cannot_run(&command, &error))?;
    if !status.success() {
        remark(format!("Error: plugin {:?} exited with error", plugin.manifest.name));
    }
    Ok(Some(status.code().and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, ExitCode::from)))
}

/// The words that are Helm's, and those that are the plugin's.
fn divide(words: &[OsString]) -> (Vec<&OsString>, Vec<&OsString>) {
    let mut own = Vec::new();
    let mut passed = Vec::new();
    let mut words = words.iter();
    while let Some(word) = words.next() {
        let text = word.to_string_lossy();
        let name = text.split('=').next().unwrap_or_default();
        if OWN_OPTIONS.contains(&name) || OWN_SWITCHES.contains(&name) {
            own.push(word);
            own.extend(OWN_OPTIONS.contains(&&*text).then(|| words.next()).flatten());
        } else {
            passed.push(word);
        }
    }
    (own, passed)
}

/// Gets URLs through the plugin that serves their scheme.
pub fn getter(arguments: &ArgMatches) -> impl Fn(&str, &Access) -> Result<Vec<u8>> + Send + Sync + use<> {
    let arguments = arguments.clone();
    move |url, access| {
        let plugins = Plugins::new(&arguments);
        let scheme = url.split(':').next().unwrap_or_default();
        let none = || usage(format!("no plugin is installed that gets {scheme}:// URLs{}", plugins.faults()));
        get(&plugins.find(|manifest| manifest.getters.contains_key(scheme))?.ok_or_else(none)?, scheme, url, access)
    }
}

fn get(plugin: &Plugin, scheme: &str, url: &str, access: &Access) -> Result<Vec<u8>> {
    let text = |field: &Option<String>| field.clone().unwrap_or_default();
    let mut command = plugin.command_in(&plugin.folder, &plugin.manifest.getters[scheme], false)?;
    command.args([&access.cert_file, &access.key_file, &access.ca_file].map(text)).arg(url);
    command.env("HELM_PLUGIN_USERNAME", text(&access.username)).env("HELM_PLUGIN_PASSWORD", text(&access.password));
    command.env("HELM_PLUGIN_PASS_CREDENTIALS_ALL", access.pass_credentials.to_string());
    let output = command.stderr(Stdio::inherit()).output().map_err(|error| plugin.cannot_run(&command, &error))?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    // The URL may hold a key, as those of helm-secrets do.
    let name = &plugin.manifest.name;
    let status = output.status;
    Err(Error::new(ErrorCode::NotFound, format!("plugin {name:?} exited with error ({status}) on a {scheme}:// URL")))
}

/// The plugin that `--post-renderer` names. None if it names a program, or nothing.
pub fn post_renderer(arguments: &ArgMatches) -> Result<Option<impl Fn(&str) -> Result<String> + Send + Sync + use<>>> {
    let mut words = post_renderer::words(arguments).into_iter();
    let may_be_plugin = |name: &String| !name.contains('/') && global::dialect(arguments).has_typed_plugins;
    let Some(name) = words.next().filter(may_be_plugin) else { return Ok(None) };
    let found = Plugins::new(arguments).find(|manifest| manifest.kind == POST_RENDERER && manifest.name == name)?;
    found.iter().try_for_each(Plugin::check_is_program)?;
    let extra: Vec<String> = words.collect();
    Ok(found.map(|plugin| move |manifest: &str| post_render(&plugin, &extra, manifest)))
}

fn post_render(plugin: &Plugin, extra: &[String], manifest: &str) -> Result<String> {
    let mut command = plugin.command(&plugin.manifest.program, true)?;
    let output = charthouse_os::run_filter(command.args(extra), manifest.as_bytes());
    let output = output.map_err(|error| plugin.cannot_run(&command, &error))?;
    let name = &plugin.manifest.name;
    let failed = |why: String| Error::new(ErrorCode::PostRendererFailed, format!("the plugin {name:?} {why}"));
    if !output.status.success() {
        return Err(failed(format!(
            "ended with {}: {}",
            output.status,
            String::from_utf8_lossy(&output.stderr).trim()
        )));
    }
    String::from_utf8(output.stdout).map_err(|_| failed("printed something that is not UTF-8".to_owned()))
}
