//! `charthouse pull`.

use std::path::Path;

use charthouse::Result;
use clap::{ArgMatches, Command};

use super::session::Session;
use super::{given, locate, operands, package, report, with_settings};
use crate::flags::{Flags, limit, option, switch};
use crate::reference;

pub fn command() -> Command {
    Command::new("pull").about("Download a chart from a repository or a registry").alias("fetch").defer(|command| {
        let own = [
            operands("charts", "CHART", "REPOSITORY/CHART, a URL, an oci:// reference, or a name in --repo"),
            option("destination", "FOLDER", "Where to write the chart [default: .]").short('d'),
            switch("untar", "Write the chart's folder in place of its archive"),
            option("untardir", "FOLDER", "With --untar, a folder within the destination"),
            switch("prov", "Get the provenance file too"),
            limit(),
        ];
        with_settings(command.args(own).args(reference::flags()))
    })
}

pub fn run(arguments: &ArgMatches) -> Result<()> {
    let session = Session::open(arguments, arguments.limits()?)?;
    for chart in arguments.texts("charts") {
        let mut request = locate::request(arguments, &chart);
        (request.untar, request.provenance) = (arguments.is_on("untar"), arguments.is_on("prov"));
        let folder = given(arguments, "destination").unwrap_or_else(|| ".".to_owned());
        let within = given(arguments, "untardir").filter(|_| request.untar).unwrap_or_default();
        request.destination = Some(Path::new(&folder).join(within).display().to_string());
        let pulled = session.run(session.sources.pull(&request, &session.control));
        let archive = pulled.map_err(|error| locate::in_helms_words(error, &request))?;
        if let Some(location) = &archive.oci {
            report(arguments, format!("Pulled: {}\nDigest: {}", location.reference, location.digest))?;
        }
        package::print_signer(&archive)?;
    }
    Ok(())
}
