//! `charthouse diff local`.

use std::str::FromStr;

use charthouse::{Diff, DiffRequest, DiffSide, HelmVersion, Result, Values};
use clap::{Arg, ArgMatches, Command};

use crate::flags::reference::{self, Reference};
use crate::flags::{Flags, cluster, diff, operand, option, render, repeated, values};
use crate::host::CommandHost;
use crate::load::load;

/// The flags that give values to one side alone.
struct SideFlags {
    values: &'static str,
    set: &'static str,
    set_string: &'static str,
}

const OLD_SIDE: SideFlags = SideFlags { values: "old-values", set: "old-set", set_string: "old-set-string" };
const NEW_SIDE: SideFlags = SideFlags { values: "new-values", set: "new-set", set_string: "new-set-string" };

impl SideFlags {
    fn declare(&self, heading: &'static str) -> [Arg; 3] {
        let flags = [
            repeated(self.values, "FILE", "A YAML file of values").value_delimiter(','),
            repeated(self.set, "KEY=VALUE", "Values, such as a.b=1,list={x,y}"),
            repeated(self.set_string, "KEY=VALUE", "Values that are all strings"),
        ];
        flags.map(|flag| flag.help_heading(heading))
    }

    fn layers(&self, arguments: &ArgMatches) -> Vec<Values> {
        (arguments.texts(self.values).map(Values::File))
            .chain(arguments.texts(self.set).map(Values::Set))
            .chain(arguments.texts(self.set_string).map(Values::SetString))
            .collect()
    }
}

pub fn command() -> Command {
    Command::new("local")
        .about("Compare the renders of two charts, or of one chart with other values; needs no cluster")
        .args_override_self(true)
        .arg(operand("old", "OLD_CHART", reference::HELP))
        .arg(Arg::new("new").value_name("NEW_CHART").help("The chart of the new side [default: OLD_CHART]"))
        .arg(option("name", "NAME", "The release's name [default: release-name]"))
        .arg(option("new-version", "RANGE", "The version of the new side's chart [default: that of --version]"))
        .arg(
            option("new-helm-version", "MAJOR", "The Helm that renders the new side [default: that of --helm-version]")
                .value_parser(HelmVersion::from_str),
        )
        .args(diff::flags())
        .args(render::selection_flags())
        .args(render::setting_flags())
        .args(render::own_flags())
        .args(reference::flags())
        .args(cluster::download_flags())
        .args(values::flags())
        .args(OLD_SIDE.declare("Values for the old side alone, over all others"))
        .args(NEW_SIDE.declare("Values for the new side alone, over all others"))
}

pub fn run(arguments: &ArgMatches) -> Result<Diff> {
    let host = CommandHost::new(arguments);
    let mut request = DiffRequest::default();
    request.render = render::request(arguments, arguments.text("name").map(str::to_owned), &host)?;
    request.old_values = OLD_SIDE.layers(arguments);
    request.new_values = NEW_SIDE.layers(arguments);
    request.new_helm_version = arguments.value("new-helm-version");
    request.options = diff::options(arguments);
    request.options.exclude_hooks = request.render.no_hooks;
    let old_name = arguments.text("old").unwrap_or_default();
    let limits = request.render.limits;
    let old =
        load(arguments, &Reference::new(arguments, old_name), limits).map_err(|error| DiffSide::Old.blame(error))?;
    let new_version = arguments.text("new-version");
    let load_new = |name| {
        let mut chart = Reference::new(arguments, name);
        chart.version = new_version.map(str::to_owned).or(chart.version);
        load(arguments, &chart, limits).map_err(|error| DiffSide::New.blame(error))
    };
    let new = arguments.text("new").or(new_version.map(|_| old_name)).map(load_new).transpose()?;
    old.diff_with(new.as_ref().unwrap_or(&old), &request, &host)
}
