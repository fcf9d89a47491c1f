//! `template --releases` and `template --charts`: many releases in one run, on all cores.

mod charts;
mod file;
mod folders;
mod printer;
mod release;

use std::process::ExitCode;

use charthouse::{BatchControl, Chart, Host, RenderRequest, Result};
use clap::{Arg, ArgAction, ArgMatches};

use self::printer::{Printer, Printout};
use self::release::Release;
use super::output::Output;
use super::rendering;
use crate::flags::reference::Reference;
use crate::flags::{Flags, access, naming, number, render, repeated, usage};
use crate::host::CommandHost;
use crate::output::report::Reporter;

pub fn flags() -> impl Iterator<Item = Arg> {
    let charts = Arg::new("charts").long("charts").value_name("CHART").num_args(1..).action(ArgAction::Append);
    let flags = [
        repeated("releases", "FILE", "A YAML file that lists releases, each with its name, chart and values")
            .conflicts_with(naming::FIRST),
        charts.help("Charts, each as a release with the chart's name").conflicts_with(naming::FIRST),
        number("threads", "The most renders at once [default: one on each core]"),
    ];
    flags.into_iter().map(|flag| flag.help_heading("Many releases, in place of NAME and CHART"))
}

pub fn is_asked_for(arguments: &ArgMatches) -> bool {
    arguments.has("releases") || arguments.has("charts")
}

/// The failure of a release is reported in its place, and the others go on.
pub fn run(arguments: &ArgMatches, output: &Output, reporter: &Reporter) -> Result<ExitCode> {
    refuse_unfit_flags(arguments, output)?;
    let host = CommandHost::with_plugins(arguments);
    let shared = render::request(arguments, None, &host)?;
    let mut releases = Vec::new();
    for path in arguments.texts("releases") {
        releases.extend(file::read(arguments, &path, &host)?);
    }
    releases.extend(arguments.texts("charts").map(|chart| Release::of_chart(Reference::new(arguments, &chart))));

    let control = BatchControl::new().threads(arguments.value::<u32>("threads").unwrap_or(0) as usize);
    let charts = charts::load_each_once(arguments, &releases, shared.limits, &control, &host);
    for (release, chart) in releases.iter_mut().zip(&charts) {
        release.name = release.name.take().or_else(|| Some(chart.as_ref().ok()?.metadata().name.clone()));
    }
    let folders = folders::assign(output.folder.as_deref(), &releases, &shared.namespace)?;

    // Many post-renderers keep their input in a file of a fixed name.
    let control = if rendering::has_post_renderer(arguments) { control.threads(1) } else { control };
    let printer = Printer::new(reporter, output.is_json);
    let printed = control.map(&Vec::from_iter(0..releases.len()), &host, |&index, host| {
        let mut output = output.clone();
        output.folder = folders[index].clone();
        let printout = match &charts[index] {
            Ok(chart) => produce(arguments, &output, chart, &releases[index].request(&shared), host),
            Err(error) => Printout::of_failure(error.clone()),
        };
        printer.add(index, releases[index].to_string(), printout).inspect_err(|_| control.cancel())
    });
    // The process is about to end, and freeing the charts would keep it waiting.
    std::mem::forget(charts);
    printed.into_iter().collect::<Result<()>>()?;
    Ok(printer.finish())
}

fn refuse_unfit_flags(arguments: &ArgMatches, output: &Output) -> Result<()> {
    let reason = if naming::is_left_to_flags(arguments) {
        "--generate-name and --name-template name one release, so they do not go with --releases or --charts"
    } else if output.is_under_release_name {
        "with --releases or --charts each release has its own folder, so leave --release-name out"
    } else if rendering::asks_cluster(arguments) {
        "--releases and --charts ask no cluster: pass --kube-version, --api-versions and --lookup for --dry-run=server"
    } else if arguments.has("releases") && access::has_login(arguments) {
        "--username and --password would go to every host that --releases names: use `repo add` or `registry login`"
    } else {
        return Ok(());
    };
    Err(usage(reason))
}

fn produce(
    arguments: &ArgMatches,
    output: &Output,
    chart: &Chart,
    request: &RenderRequest,
    host: &dyn Host,
) -> Printout {
    let rendered = match rendering::render(arguments, chart, request, host) {
        Ok(rendered) => rendered,
        Err(error) => {
            return Printout { text: output.unparsed(&error, chart, request, host), ..Printout::of_failure(error) };
        }
    };
    let checked = if output.folder.is_some() { folders::check_stays_within(&rendered) } else { Ok(()) };
    let warnings = rendered.warnings().to_vec();
    match checked.and_then(|()| output.deliver(&rendered, request)) {
        Ok(text) => Printout { text: text.into_owned(), warnings, failure: None },
        Err(error) => Printout { warnings, ..Printout::of_failure(error) },
    }
}
