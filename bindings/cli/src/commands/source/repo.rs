//! `charthouse repo`.

use charthouse::source::{AddRepositoryRequest, IndexRequest, Repository, RepositoryUpdate};
use charthouse::{Error, ErrorCode, Result};
use clap::{ArgMatches, Command};
use serde_json::json;

use super::prompt;
use crate::flags::subcommands::{group, member};
use crate::flags::{Flags, access, global, limits, operand, operands, option, requests, switch, time};
use crate::output::format::{Format, table};
use crate::output::lines::{remark, say};
use crate::session::source::SourceSession;

pub fn command() -> Command {
    Command::new("repo").about("Add, update, list, remove and index chart repositories").defer(|command| {
        let timeout = || time("timeout", "The limit of an index's download [default: 2m]");
        let add = Command::new("add").about("Fetch a repository's index, and store it under a name").args([
            operand("name", "NAME", "What comes before the slash in NAME/CHART"),
            operand("url", "URL", "The folder that holds index.yaml"),
            switch("force-update", "Replace a repository of the same name"),
            switch("password-stdin", "Read the password from standard input"),
            access::pass_credentials_flag(),
            switch("no-update", "").hide(true),
            switch("allow-deprecated-repos", "").hide(true),
            timeout(),
        ]);
        let update = Command::new("update").about("Fetch the latest indexes").alias("up");
        let list = Command::new("list").about("List the repositories").alias("ls");
        let remove = Command::new("remove").about("Forget repositories and their indexes").alias("rm");
        let index = Command::new("index").about("Write the index.yaml of a folder of archives").args([
            operand("path", "FOLDER", "The archives"),
            option("url", "URL", "Where the folder is served"),
            option("merge", "FILE", "An index whose other versions are kept"),
            switch("json", "Write JSON, which is YAML too"),
            limits::flag(),
        ]);
        let members = [
            add.args(access::flags()).mut_arg("plain-http", |flag| flag.hide(true)),
            update.args([operands("names", "NAME", "A repository [default: all]").required(false), timeout()]).arg(
                switch(
                    "fail-on-repo-update-fail",
                    "Fail if one repository does, which only Helm 3 does not by default",
                ),
            ),
            list.args([Format::flag(), switch("no-headers", "Leave the table's header out")]),
            remove.arg(operands("names", "NAME", "A repository")),
            index,
        ];
        group(command, members)
    })
}

pub fn run(arguments: &ArgMatches) -> Result<()> {
    let (name, arguments) = member(arguments);
    let mut options = requests::source_options(arguments);
    match name {
        "index" => options.limits = limits::read(arguments)?,
        "add" | "update" => {
            options.request_timeout = arguments.value("timeout").unwrap_or(options.request_timeout);
        }
        _ => {}
    }
    let run = match name {
        "add" => add,
        "update" => update,
        "list" => list,
        "remove" => remove,
        _ => index,
    };
    run(arguments, &SourceSession::with(arguments, &options)?)
}

fn add(arguments: &ArgMatches, session: &SourceSession) -> Result<()> {
    let [name, url] = ["name", "url"].map(|id| arguments.given(id).unwrap_or_default());
    let mut request = AddRepositoryRequest::default();
    request.repository = Repository::new(&name, url);
    request.force_update = arguments.is_on("force-update");
    let mut access = access::read(arguments);
    if access.username.is_some() && access.password.is_none() {
        let is_piped = arguments.is_on("password-stdin");
        access.password = Some(if is_piped { prompt::standard_input() } else { prompt::secret("Password") }?);
    }
    request.repository.access = access;
    if session.run(session.sources.add_repository(&request, &session.control))? {
        say(format!("{name:?} has been added to your repositories"))
    } else {
        say(format!("{name:?} already exists with the same configuration, skipping"))
    }
}

fn update(arguments: &ArgMatches, session: &SourceSession) -> Result<()> {
    let names: Vec<String> = arguments.texts("names").collect();
    let updates = session.run(session.sources.update_repositories(&names, &session.control))?;
    if updates.is_empty() {
        return Err(Error::new(ErrorCode::NotFound, "no repositories found. You must add one before updating"));
    }
    print_updates(&updates)?;
    let failed: Vec<_> =
        updates.iter().filter_map(|update| Some((update.url.as_str(), update.error.as_ref()?))).collect();
    let is_strict = global::dialect(arguments).needs_every_index || arguments.is_on("fail-on-repo-update-fail");
    let Some((_, first)) = failed.first().filter(|_| is_strict) else {
        return say("Update Complete. ⎈Happy Helming!⎈");
    };
    let urls: Vec<&str> = failed.iter().map(|&(url, _)| url).collect();
    Err(Error::new(first.code, format!("failed to update the following repositories: [{}]", urls.join(" "))))
}

pub fn print_updates(updates: &[RepositoryUpdate]) -> Result<()> {
    updates.iter().try_for_each(|RepositoryUpdate { name, url, error, .. }| {
        let name = if name.is_empty() { url } else { name };
        say(match error {
            None => format!("...Successfully got an update from the {name:?} chart repository"),
            Some(error) => format!("...Unable to get an update from the {name:?} chart repository ({url}):\n\t{error}"),
        })
    })
}

fn list(arguments: &ArgMatches, session: &SourceSession) -> Result<()> {
    let all = session.sources.list_repositories()?;
    let format = Format::of(arguments);
    if all.is_empty() && format == Format::Table {
        if global::dialect(arguments).needs_a_repository_to_list {
            return Err(Error::new(ErrorCode::NotFound, "no repositories to show"));
        }
        remark("no repositories to show");
        return Ok(());
    }
    let data = all.iter().map(|repository| json!({"name": repository.name, "url": repository.url})).collect();
    let header = (!arguments.is_on("no-headers")).then_some(["NAME", "URL"]);
    format.print(&data, || Ok(table(header, all.into_iter().map(|repository| [repository.name, repository.url]))))
}

fn remove(arguments: &ArgMatches, session: &SourceSession) -> Result<()> {
    arguments.texts("names").try_for_each(|name| {
        session.run(session.sources.remove_repository(&name, &session.control))?;
        say(format!("{name:?} has been removed from your repositories"))
    })
}

fn index(arguments: &ArgMatches, session: &SourceSession) -> Result<()> {
    let mut request = IndexRequest::default();
    request.path = arguments.given("path").unwrap_or_default();
    request.json = arguments.is_on("json");
    request.url = arguments.given("url");
    request.merge = arguments.given("merge");
    session.run(session.sources.write_index(&request, &session.control)).map(drop)
}
