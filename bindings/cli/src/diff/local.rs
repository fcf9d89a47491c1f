//! `charthouse diff local`.

use charthouse::{Chart, Diff, DiffRequest, LoadOptions, RenderRequest, Result, Values};
use clap::{Arg, ArgMatches, Command};

use crate::flags::{Flags, option, repeated};
use crate::host::CommandHost;
use crate::{template, values};

pub fn command() -> Command {
    let new_side = [
        repeated("new-values", "FILE", "A YAML file of values").value_delimiter(','),
        repeated("new-set", "KEY=VALUE", "Values, such as a.b=1,list={x,y}"),
        repeated("new-set-string", "KEY=VALUE", "Values that are all strings"),
    ];
    Command::new("local")
        .about("Compare the renders of two charts, or of one chart with other values; needs no cluster")
        .args_override_self(true)
        .arg(Arg::new("old").value_name("OLD_CHART").required(true).help("A chart's folder or .tgz"))
        .arg(Arg::new("new").value_name("NEW_CHART").help("The chart of the new side [default: OLD_CHART]"))
        .arg(option("name", "NAME", "The release's name [default: release-name]"))
        .args(super::flags())
        .args(template::request_flags())
        .args(values::flags())
        .args(new_side.map(|flag| flag.help_heading("Values for the new side alone, over all others")))
}

pub fn run(arguments: &ArgMatches) -> Result<Diff> {
    let host = CommandHost::default();
    let name = arguments.text("name").map_or_else(|| RenderRequest::default().name, str::to_owned);
    let mut request = DiffRequest::default();
    request.render = template::request(arguments, name, &host)?;
    request.new_values = (arguments.texts("new-values").map(Values::File))
        .chain(arguments.texts("new-set").map(Values::Set))
        .chain(arguments.texts("new-set-string").map(Values::SetString))
        .collect();
    request.options = super::options(arguments);
    let mut options = LoadOptions::default();
    options.limits = request.render.limits;
    let old = Chart::load_with(arguments.text("old").unwrap_or_default(), &options)?;
    let new = arguments.text("new").map(|path| Chart::load_with(path, &options)).transpose()?;
    old.diff_with(new.as_ref().unwrap_or(&old), &request, &host)
}
