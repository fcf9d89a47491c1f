//! `charthouse pull`.

use std::path::Path;

use charthouse::Result;
use clap::{ArgMatches, Command};

use super::registry::report;
use crate::flags::reference::{self, Reference};
use crate::flags::subcommands::with_settings;
use crate::flags::{Flags, limits, operands, option, switch};
use crate::load::locate;
use crate::output::lines::say_signer;
use crate::session::source::SourceSession;

pub fn command() -> Command {
    Command::new("pull").about("Download a chart from a repository or a registry").alias("fetch").defer(|command| {
        let own = [
            operands("charts", "CHART", "REPOSITORY/CHART, a URL, an oci:// reference, or a name in --repo"),
            option("destination", "FOLDER", "Where to write the chart [default: .]").short('d'),
            switch("untar", "Write the chart's folder in place of its archive"),
            option("untardir", "FOLDER", "With --untar, a folder within the destination"),
            switch("prov", "Get the provenance file too"),
            limits::flag(),
        ];
        with_settings(command.args(own).args(reference::flags()))
    })
}

pub fn run(arguments: &ArgMatches) -> Result<()> {
    let session = SourceSession::open(arguments, limits::read(arguments)?)?;
    for chart in arguments.texts("charts") {
        let mut request = Reference::new(arguments, &chart).pull_request(arguments);
        request.untar = arguments.is_on("untar");
        request.provenance = arguments.is_on("prov");
        let folder = arguments.given("destination").unwrap_or_else(|| ".".to_owned());
        let within = arguments.given("untardir").filter(|_| request.untar).unwrap_or_default();
        request.destination = Some(Path::new(&folder).join(within).display().to_string());
        let pulled = session.run(session.sources.pull(&request, &session.control));
        let archive = pulled.map_err(|error| locate::in_helms_words(error, &request))?;
        if let Some(location) = &archive.oci {
            report(arguments, format!("Pulled: {}\nDigest: {}", location.reference, location.digest))?;
        }
        say_signer("Chart", &archive)?;
    }
    Ok(())
}
