//! `[NAME] CHART`, and the flags that stand in for NAME.

use charthouse::{Host, Result};
use clap::{Arg, ArgMatches};

use super::{Flags, operand, option, reference, switch, usage};
use crate::evaluate::evaluate_alone;

/// The first operand, which is NAME if there are two.
pub const FIRST: &str = "first";

pub struct Naming<'m> {
    /// From NAME or `--name-template`.
    pub name: Option<String>,
    pub chart: &'m str,
}

pub fn operands(name_help: &'static str) -> [Arg; 2] {
    [operand(FIRST, "NAME", name_help), operand("second", "CHART", reference::HELP).required(false)]
}

pub fn template_flag() -> Arg {
    option("name-template", "TEMPLATE", "A template that gives the release's name")
}

pub fn generate_flag() -> Arg {
    switch("generate-name", "Leave NAME out, and make one from the chart's and the time").short('g')
}

pub fn generates(arguments: &ArgMatches) -> bool {
    arguments.is_on("generate-name")
}

pub fn is_left_to_flags(arguments: &ArgMatches) -> bool {
    generates(arguments) || arguments.has("name-template")
}

pub fn read<'m>(arguments: &'m ArgMatches, host: &dyn Host) -> Result<Naming<'m>> {
    let first = arguments.text(FIRST).unwrap_or_default();
    let template = arguments.text("name-template");
    match arguments.text("second") {
        Some(_) if is_left_to_flags(arguments) => {
            Err(usage("cannot set --generate-name or --name-template and also specify a name"))
        }
        Some(chart) => Ok(Naming { name: Some(first.to_owned()), chart }),
        None => {
            let name = template.map(|template| evaluate_alone("--name-template", template, host)).transpose()?;
            Ok(Naming { name, chart: first })
        }
    }
}
