//! `charthouse dependency`.

use std::path::Path;

use charthouse::source::ListedDependency;
use charthouse::{Dependency, Result};
use charthouse_net::redacted;
use clap::{Arg, ArgMatches, Command};

use super::columns::{narrow_table, width_flag};
use super::repo;
use crate::flags::subcommands::{group, member};
use crate::flags::{Flags, access, limits, links, switch};
use crate::output::format::word;
use crate::output::lines::say;
use crate::session::source::{SourceSession, dependency_request};

pub fn command() -> Command {
    let command = Command::new("dependency").about("Fetch or list a chart's dependencies");
    command.aliases(["dep", "dependencies"]).defer(|command| {
        let on_chart = |name, about| {
            let chart = Arg::new("chart").value_name("CHART").default_value(".").help("The chart's folder");
            Command::new(name).about(about).args([chart, links::flag(), limits::flag()])
        };
        let fetching = |command: Command| {
            let own = [
                switch("skip-refresh", "Use the indexes that are cached"),
                access::verify_flag(),
                access::keyring_flag(),
            ];
            command.args(own).args(access::flags()).arg(access::pass_credentials_flag())
        };
        let members = [
            fetching(on_chart("build", "Fill charts/ with the versions of Chart.lock")),
            fetching(on_chart("update", "Fill charts/ with the latest versions allowed, and write Chart.lock"))
                .alias("up"),
            on_chart("list", "Compare what the chart declares with what it has").alias("ls").arg(width_flag("80")),
        ];
        group(command, members)
    })
}

pub fn run(arguments: &ArgMatches) -> Result<()> {
    let (name, arguments) = member(arguments);
    let path = arguments.text("chart").unwrap_or_default();
    let session = SourceSession::open(arguments, limits::read(arguments)?)?;
    if name == "list" {
        return list(arguments, path, &session);
    }
    let mut request = dependency_request(arguments, path)?;
    request.skip_refresh = arguments.is_on("skip-refresh");
    request.verify = access::verifies(arguments);
    let update = match name {
        "build" => session.run(session.sources.build_dependencies(&request, &session.control)),
        _ => session.run(session.sources.update_dependencies(&request, &session.control)),
    }?;
    repo::print_updates(&update.repositories)?;
    update.dependencies.iter().try_for_each(|Dependency { name, version, repository, .. }| {
        say(match repository.as_str() {
            "" => format!("Kept {name}, which has no repository"),
            _ => format!("Saved {name} {version} from {}", redacted(repository)),
        })
    })?;
    update.deleted.iter().try_for_each(|path| say(format!("Deleted {path}")))
}

fn list(arguments: &ArgMatches, path: &str, session: &SourceSession) -> Result<()> {
    let list = session.run(session.sources.list_dependencies(path, &session.control))?;
    if list.dependencies.is_empty() {
        let folder = if path == "." { "charts".into() } else { Path::new(path).join("charts") };
        return say(format!("WARNING: no dependencies at {}", folder.display()));
    }
    let row = |ListedDependency { dependency, status, .. }: &ListedDependency| {
        let repository = redacted(&dependency.repository);
        let status = word(status).replace('-', " ");
        [dependency.name.clone(), dependency.version.clone(), repository, status]
    };
    say(narrow_table(arguments, ["NAME", "VERSION", "REPOSITORY", "STATUS"], list.dependencies.iter().map(row)))?;
    list.undeclared.iter().try_for_each(|path| say(format!("WARNING: {path:?} is not in Chart.yaml.")))
}
