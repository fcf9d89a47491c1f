//! `charthouse template`.

mod batch;
mod flags;
mod output;
mod output_dir;
mod rendering;

use std::process::ExitCode;

use charthouse::Result;
use clap::ArgMatches;

pub use self::flags::{command, parse_alone};
use self::output::Output;
use crate::flags::reference::Reference;
use crate::flags::{naming, render};
use crate::host::CommandHost;
use crate::load::load;
use crate::output::report::Reporter;
use crate::output::stdout;

pub fn run(arguments: &ArgMatches, reporter: &Reporter) -> Result<ExitCode> {
    let output = Output::of(arguments);
    let outcome = match batch::is_asked_for(arguments) {
        true => batch::run(arguments, &output, reporter),
        false => run_one(arguments, &output, reporter).map(|()| ExitCode::SUCCESS),
    };
    if let (Err(error), true) = (&outcome, output.is_json) {
        stdout::print(&stdout::json_of_failure(error)?)?;
    }
    outcome
}

fn run_one(arguments: &ArgMatches, output: &Output, reporter: &Reporter) -> Result<()> {
    let host = CommandHost::new(arguments);
    // Helm's `template` keeps the default name even with --generate-name.
    let naming = naming::read(arguments, &host)?;
    let request = render::request(arguments, naming.name, &host)?;
    let chart = load(arguments, &Reference::new(arguments, naming.chart), request.limits)?;
    let rendered = rendering::render(arguments, &chart, &request, &host)
        .or_else(|error| stdout::print(&output.unparsed(&error, &chart, &request, &host)).and(Err(error)))?;
    reporter.show(rendered.warnings());
    stdout::print(&output.deliver(&rendered, &request)?)?;
    // The process is about to end, and freeing a large chart piece by piece takes longer than printing it.
    std::mem::forget((chart, rendered));
    Ok(())
}
