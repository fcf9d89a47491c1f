//! `charthouse env`, `charthouse version` and `charthouse completion`.

use charthouse::Result;
use clap::{Arg, ArgMatches, Command, value_parser};
use clap_complete::Shell;

use crate::evaluate::evaluate;
use crate::flags::subcommands::with_settings;
use crate::flags::{Flags, global, operand, option, switch};
use crate::output::lines::say;
use crate::output::stdout;
use crate::settings::settings;

const VERSION: &str = env!("CARGO_PKG_VERSION");

pub fn commands() -> [Command; 3] {
    [env_command(), version_command(), completion_command()]
}

fn env_command() -> Command {
    Command::new("env")
        .about("Print the settings that flags and the environment amount to")
        .defer(|command| with_settings(command.arg(Arg::new("name").value_name("NAME").help("Print only this one"))))
}

pub fn env(arguments: &ArgMatches) -> Result<()> {
    let settings = settings(arguments);
    match arguments.text("name") {
        Some(name) => say(settings.get(name).map_or("", String::as_str)),
        None => settings.iter().try_for_each(|(name, value)| say(format!("{name}=\"{value}\""))),
    }
}

fn version_command() -> Command {
    Command::new("version").about("Print the version, and that of the Helm which it matches").defer(|command| {
        let own = [
            switch("short", "Print one semantic version, for programs that expect Helm's"),
            option("template", "TEMPLATE", "A Go template, in which .Version is that version"),
            switch("client", "").short('c').hide(true),
        ];
        with_settings(command.args(own))
    })
}

pub fn version(arguments: &ArgMatches) -> Result<()> {
    let dialect = global::dialect(arguments);
    let short = format!("v{}+charthouse.{VERSION}", dialect.version);
    let client = format!("v1.{}", dialect.kube_minor_version);
    let mut fields =
        vec![("Version", &*short), ("GitCommit", ""), ("GitTreeState", ""), ("GoVersion", dialect.go_version)];
    fields.extend(dialect.names_kube_client.then_some(("KubeClientVersion", &*client)));
    match arguments.given("template") {
        Some(template) => stdout::print(evaluate(&template, &fields.into_iter().collect())?.as_bytes()),
        None if arguments.is_on("short") => say(short),
        None => {
            // Programs read the version out of Go's way to print Helm's struct.
            let fields: Vec<String> = fields.iter().map(|(name, value)| format!("{name}:{value:?}")).collect();
            say(format!("version.BuildInfo{{{}}}", fields.join(", ")))
        }
    }
}

fn completion_command() -> Command {
    Command::new("completion").about("Print the script that completes commands and flags in a shell").defer(|command| {
        let shell = operand("shell", "SHELL", "The shell").value_parser(value_parser!(Shell));
        with_settings(command.args([shell, switch("no-descriptions", "").hide(true)]))
    })
}

pub fn completion(arguments: &ArgMatches, mut tree: Command) -> Result<()> {
    let shell = arguments.value::<Shell>("shell").expect("it is required");
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut tree, "charthouse", &mut script);
    stdout::print(&script)
}
