//! `charthouse package` and `charthouse verify`.

use std::{env, fs, path};

use charthouse::source::{Archive, PackageRequest, Signing, VerifyRequest};
use charthouse::{Error, ErrorCode, Result};
use clap::{ArgMatches, Command};

use super::session::{Session, keyring, source_date_epoch};
use super::{dependency, given, operand, operands, prompt, say, with_settings};
use crate::flags::{Flags, limit, option, switch, usage};
use crate::reference::{access_flags, keyring_flag, links_flag, pass_credentials_flag};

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
            keyring_flag(),
            option(
                "passphrase-file",
                "FILE",
                "The key's passphrase, or - for standard input [env: HELM_KEY_PASSPHRASE]",
            ),
            links_flag(),
            limit(),
        ];
        with_settings(command.args(own).args(access_flags()).arg(pass_credentials_flag()))
    })
}

pub fn run(arguments: &ArgMatches) -> Result<()> {
    let mut request = PackageRequest::default();
    (request.version, request.app_version) = (given(arguments, "version"), given(arguments, "app-version"));
    // Helm prints the whole path only of the current folder.
    let here = || path::absolute(".").map_or_else(|_| ".".to_owned(), |folder| folder.display().to_string());
    request.destination = Some(given(arguments, "destination").filter(|folder| folder != ".").unwrap_or_else(here));
    request.source_date_epoch = source_date_epoch()?;
    request.sign = arguments.is_on("sign").then(|| signing(arguments)).transpose()?;
    let session = Session::open(arguments, arguments.limits()?)?;
    for path in arguments.texts("charts") {
        if arguments.is_on("dependency-update") {
            dependency::update_first(arguments, &path, &session)?;
        }
        request.path = path;
        let archive = package(&session, &mut request)?;
        say(format!("Successfully packaged chart and saved it to: {}", archive.path.unwrap_or_default()))?;
    }
    Ok(())
}

/// Asks for a passphrase only of a key that has one.
fn package(session: &Session, request: &mut PackageRequest) -> Result<Archive> {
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
    signing.key = given(arguments, "key").ok_or_else(|| usage("--key is required for signing a package"))?;
    signing.keyring = keyring(arguments);
    let first_line = |text: String| text.lines().next().unwrap_or_default().to_owned();
    signing.passphrase = match given(arguments, "passphrase-file").as_deref() {
        None => env::var("HELM_KEY_PASSPHRASE").ok(),
        Some("-") => Some(first_line(prompt::standard_input()?)),
        Some(path) => Some(first_line(
            fs::read_to_string(path)
                .map_err(|error| Error::new(ErrorCode::Io, format!("cannot read {path}: {error}")))?,
        )),
    };
    Ok(signing)
}

pub fn verify_command() -> Command {
    Command::new("verify").about("Check an archive against its provenance file").defer(|command| {
        with_settings(command.args([
            operand("path", "ARCHIVE", "A .tgz, with its .prov beside it"),
            keyring_flag(),
            limit(),
        ]))
    })
}

pub fn verify(arguments: &ArgMatches) -> Result<()> {
    let (mut request, session) = (VerifyRequest::default(), Session::open(arguments, arguments.limits()?)?);
    (request.path, request.keyring) = (given(arguments, "path").unwrap_or_default(), keyring(arguments));
    print_signer(&session.run(session.sources.verify(&request, &session.control))?)
}

pub fn print_signer(archive: &Archive) -> Result<()> {
    let Some(signer) = &archive.signer else { return Ok(()) };
    signer.identities.iter().try_for_each(|name| say(format!("Signed by: {name}")))?;
    say(format!("Using Key With Fingerprint: {}\nChart Hash Verified: {}", signer.fingerprint, archive.digest))
}
