//! `charthouse diff local`.

use charthouse::{Diff, DiffRequest, RenderRequest, Result, Values};
use clap::{Arg, ArgMatches, Command};

use crate::flags::{Flags, option, repeated};
use crate::host::CommandHost;
use crate::{connection, reference, template, values};

pub fn command() -> Command {
    let new_side = [
        repeated("new-values", "FILE", "A YAML file of values").value_delimiter(','),
        repeated("new-set", "KEY=VALUE", "Values, such as a.b=1,list={x,y}"),
        repeated("new-set-string", "KEY=VALUE", "Values that are all strings"),
    ];
    Command::new("local")
        .about("Compare the renders of two charts, or of one chart with other values; needs no cluster")
        .args_override_self(true)
        .arg(Arg::new("old").value_name("OLD_CHART").required(true).help(reference::HELP))
        .arg(Arg::new("new").value_name("NEW_CHART").help("The chart of the new side [default: OLD_CHART]"))
        .arg(option("name", "NAME", "The release's name [default: release-name]"))
        .arg(option("new-version", "RANGE", "The version of the new side's chart [default: that of --version]"))
        .args(super::flags())
        .args(template::request_flags())
        .args(reference::flags())
        .args(connection::download_flags())
        .args(values::flags())
        .args(new_side.map(|flag| flag.help_heading("Values for the new side alone, over all others")))
}

pub fn run(arguments: &ArgMatches) -> Result<Diff> {
    let host = CommandHost::new(arguments);
    let name = arguments.text("name").map_or_else(|| RenderRequest::default().name, str::to_owned);
    let mut request = DiffRequest::default();
    request.render = template::request(arguments, name, &host)?;
    request.new_values = (arguments.texts("new-values").map(Values::File))
        .chain(arguments.texts("new-set").map(Values::Set))
        .chain(arguments.texts("new-set-string").map(Values::SetString))
        .collect();
    request.options = super::options(arguments);
    let (old_name, limits) = (arguments.text("old").unwrap_or_default(), request.render.limits);
    let old = reference::load(arguments, old_name, limits)?;
    let new_version = arguments.text("new-version");
    let new_name = arguments.text("new").or(new_version.map(|_| old_name));
    let load_new = |name| reference::load_version(arguments, name, new_version.or(arguments.text("version")), limits);
    let new = new_name.map(load_new).transpose()?;
    old.diff_with(new.as_ref().unwrap_or(&old), &request, &host)
}
