//! `charthouse push` and `charthouse registry`.

use charthouse::source::{LoginRequest, PushRequest};
use charthouse::{Limits, Result};
use clap::{ArgMatches, Command};

use super::prompt;
use crate::flags::subcommands::{group, member, with_settings};
use crate::flags::{Flags, access, global, limits, operand, switch};
use crate::output::lines::{remark, say};
use crate::session::source::SourceSession;

pub fn push_command() -> Command {
    Command::new("push").about("Upload a chart's archive to a registry").defer(|command| {
        let own = [
            operand("path", "ARCHIVE", "A .tgz; a .prov beside it goes along"),
            operand("remote", "REMOTE", "Such as oci://ghcr.io/team, to which the chart's name and version are added"),
            limits::flag(),
        ];
        with_settings(command.args(own).args(access::flags()))
    })
}

pub fn push(arguments: &ArgMatches) -> Result<()> {
    let mut request = PushRequest::default();
    let session = SourceSession::open(arguments, limits::read(arguments)?)?;
    request.path = arguments.given("path").unwrap_or_default();
    request.remote = arguments.given("remote").unwrap_or_default();
    request.access = access::read(arguments);
    let location = session.run(session.sources.push(&request, &session.control))?;
    report(arguments, format!("Pushed: {}\nDigest: {}", location.reference, location.digest))
}

pub fn command() -> Command {
    Command::new("registry").about("Log in to a registry, or out of it").defer(|command| {
        let host = || operand("host", "HOST", "Such as ghcr.io or localhost:5000");
        let login = Command::new("login")
            .about("Try credentials on a registry, and store them")
            .args([host(), switch("password-stdin", "Read the password or identity token from standard input")])
            .args(access::flags())
            .mut_arg("username", |flag| flag.short('u'))
            .mut_arg("password", |flag| flag.short('p'))
            .mut_arg("insecure-skip-tls-verify", |flag| flag.visible_alias("insecure"));
        group(command, [login, Command::new("logout").about("Forget a registry's credentials").arg(host())])
    })
}

pub fn run(arguments: &ArgMatches) -> Result<()> {
    let (name, arguments) = member(arguments);
    let host = arguments.given("host").unwrap_or_default();
    let session = SourceSession::open(arguments, Limits::default())?;
    if name == "logout" {
        session.run(session.sources.logout(&host, &session.control))?;
        return report(arguments, format!("Removing login credentials for {host}"));
    }
    let mut request = LoginRequest::default();
    request.host = host;
    request.access = access::read(arguments);
    let access = &mut request.access;
    if arguments.is_on("password-stdin") {
        access.password = Some(prompt::standard_input()?);
    } else if access.password.is_none() {
        if access.username.is_none() {
            access.username = Some(prompt::line("Username")?.trim().to_owned()).filter(|name| !name.is_empty());
        }
        access.password = Some(prompt::secret(if access.username.is_some() { "Password" } else { "Token" })?);
    }
    session.run(session.sources.login(&request, &session.control))?;
    report(arguments, "Login Succeeded")
}

/// Says what was done on a registry, where Helm says it.
pub fn report(arguments: &ArgMatches, line: impl AsRef<str>) -> Result<()> {
    if global::dialect(arguments).reports_registries_as_output {
        return say(line);
    }
    remark(line);
    Ok(())
}
