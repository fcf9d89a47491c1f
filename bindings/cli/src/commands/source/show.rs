//! `charthouse show`.

use charthouse::{Chart, Result};
use clap::{ArgMatches, Command};
use serde_json::json;

use super::jsonpath;
use crate::flags::reference::{self, Reference};
use crate::flags::subcommands::{group, member};
use crate::flags::{Flags, limits, operand, option};
use crate::load::load;
use crate::output::format::to_yaml;
use crate::output::stdout;

pub fn command() -> Command {
    Command::new("show").about("Print a chart's metadata, values, README or CRDs").alias("inspect").defer(|command| {
        let part = |name, about| {
            let own = [operand("chart", "CHART", reference::HELP), limits::flag()];
            Command::new(name).about(about).args(own).args(reference::flags())
        };
        let members = [
            part("all", "Print all of these"),
            part("chart", "Print the metadata"),
            part("values", "Print values.yaml").arg(option(
                "jsonpath",
                "TEMPLATE",
                "A part of it, such as {.image.tag}",
            )),
            part("readme", "Print the README"),
            part("crds", "Print the files of crds/, also those of subcharts"),
        ];
        group(command, members)
    })
}

pub fn run(arguments: &ArgMatches) -> Result<()> {
    let (part, arguments) = member(arguments);
    let chart = load(
        arguments,
        &Reference::new(arguments, arguments.text("chart").unwrap_or_default()),
        limits::read(arguments)?,
    )?;
    let text = match (part == "values").then(|| arguments.given("jsonpath")).flatten() {
        Some(template) => jsonpath::evaluate(&template, &chart.default_values()?)?,
        None => text_of(&chart, part)?,
    };
    stdout::print(text.as_bytes())
}

fn text_of(chart: &Chart, part: &str) -> Result<String> {
    let mut text = String::new();
    let shows = |name| part == name || part == "all";
    if shows("chart") {
        text += &(to_yaml(&json!(chart.metadata()))? + "\n");
    }
    for (name, content) in [("values", chart.default_values_yaml()), ("readme", chart.readme())] {
        if let Some(content) = content.filter(|_| shows(name)) {
            text.extend([if part == "all" { "---\n" } else { "" }, &content, "\n"]);
        }
    }
    for file in chart.crd_files().iter().filter(|_| shows("crds")) {
        text.extend([if file.text.starts_with("---") { "" } else { "---\n" }, &file.text, "\n"]);
    }
    Ok(text)
}
