//! `charthouse package` and `charthouse verify`.

use std::{env, fs, path};

use charthouse::source::{Archive, PackageRequest, Signing, VerifyRequest};
use charthouse::{ErrorCode, Result};
use clap::{ArgMatches, Command};

use super::prompt;
use crate::files::failure;
use crate::flags::subcommands::with_settings;
use crate::flags::{Flags, access, limits, links, operand, operands, option, switch, usage};
use crate::output::lines::{say, say_signer};
use crate::session::source::{SourceSession, source_date_epoch};

pub fn command() -> Command {
    Command::new("package").about("Make an archive of a chart's folder").defer(|command| {
        let own = [
            operands("charts", "FOLDER", "The chart"),
            option("destination", "FOLDER", "Where to write the archive [default: .]").short('d'),
            option("version", "VERSION", "Replace the chart's version"),
            option("app-version", "VERSION", "Replace the chart's appVersion"),
            switch("dependency-update", "Update the dependencies first").short('u'),
            switch("sign", "Write a provenance file too"),
            option("key", "NAME", "A part of the user ID of the key that signs"),
            access::keyring_flag(),
            option(
                "passphrase-file",
                "FILE",
                "The key's passphrase, or - for standard input [env: HELM_KEY_PASSPHRASE]",
            ),
            links::flag(),
            limits::flag(),
        ];
        with_settings(command.args(own).args(access::flags()).arg(access::pass_credentials_flag()))
    })
}

pub fn run(arguments: &ArgMatches) -> Result<()> {
    let mut request = PackageRequest::default();
    request.version = arguments.given("version");
    request.app_version = arguments.given("app-version");
    // Helm prints the whole path only of the current folder.
    let here = || path::absolute(".").map_or_else(|_| ".".to_owned(), |folder| folder.display().to_string());
    request.destination = Some(arguments.given("destination").filter(|folder| folder != ".").unwrap_or_else(here));
    request.source_date_epoch = source_date_epoch()?;
    request.sign = arguments.is_on("sign").then(|| signing(arguments)).transpose()?;
    let session = SourceSession::open(arguments, limits::read(arguments)?)?;
    for path in arguments.texts("charts") {
        if arguments.is_on("dependency-update") {
            session.update_dependencies_first(arguments, &path)?;
        }
        request.path = path;
        let archive = package(&session, &mut request)?;
        say(format!("Successfully packaged chart and saved it to: {}", archive.path.unwrap_or_default()))?;
    }
    Ok(())
}

/// Asks for a passphrase only of a key that has one.
fn package(session: &SourceSession, request: &mut PackageRequest) -> Result<Archive> {
    let outcome = session.run(session.sources.package(request, &session.control));
    match (&outcome, &mut request.sign) {
        (Err(error), Some(signing @ Signing { passphrase: None, .. }))
            if error.code == ErrorCode::Forbidden && prompt::is_possible() =>
        {
            signing.passphrase = Some(prompt::secret(&format!("Passphrase of the key {:?}", signing.key))?);
            package(session, request)
        }
        _ => outcome,
    }
}

fn signing(arguments: &ArgMatches) -> Result<Signing> {
    let mut signing = Signing::default();
    signing.key = arguments.given("key").ok_or_else(|| usage("--key is required for signing a package"))?;
    signing.keyring = access::keyring(arguments);
    let first_line = |text: String| text.lines().next().unwrap_or_default().to_owned();
    signing.passphrase = match arguments.given("passphrase-file").as_deref() {
        None => env::var("HELM_KEY_PASSPHRASE").ok(),
        Some("-") => Some(first_line(prompt::standard_input()?)),
        Some(path) => {
            Some(first_line(fs::read_to_string(path).map_err(|error| failure("read", path.as_ref(), &error))?))
        }
    };
    Ok(signing)
}

pub fn verify_command() -> Command {
    Command::new("verify").about("Check an archive against its provenance file").defer(|command| {
        with_settings(command.args([
            operand("path", "ARCHIVE", "A .tgz, with its .prov beside it"),
            access::keyring_flag(),
            limits::flag(),
        ]))
    })
}

pub fn verify(arguments: &ArgMatches) -> Result<()> {
    let mut request = VerifyRequest::default();
    let session = SourceSession::open(arguments, limits::read(arguments)?)?;
    request.path = arguments.given("path").unwrap_or_default();
    request.keyring = access::keyring(arguments);
    say_signer("Chart", &session.run(session.sources.verify(&request, &session.control))?)
}
