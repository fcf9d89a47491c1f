//! `charthouse dependency`.

use std::path::Path;

use charthouse::source::{DependencyRequest, ListedDependency};
use charthouse::{Dependency, Result};
use charthouse_net::redacted;
use clap::{Arg, ArgMatches, Command};

use super::session::{Session, access, keyring, source_date_epoch};
use super::{group, member, narrow_table, remark, repo, say, width_flag};
use crate::cluster::output::word;
use crate::flags::{Flags, limit, switch};
use crate::reference::{access_flags, keyring_flag, links_flag, pass_credentials_flag, verify_flag};

pub fn command() -> Command {
    let command = Command::new("dependency").about("Fetch or list a chart's dependencies");
    command.aliases(["dep", "dependencies"]).defer(|command| {
        let on_chart = |name, about| {
            let chart = Arg::new("chart").value_name("CHART").default_value(".").help("The chart's folder");
            Command::new(name).about(about).args([chart, links_flag(), limit()])
        };
        let fetching = |command: Command| {
            let own = [switch("skip-refresh", "Use the indexes that are cached"), verify_flag(), keyring_flag()];
            command.args(own).args(access_flags()).arg(pass_credentials_flag())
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

fn request(arguments: &ArgMatches, path: &str) -> Result<DependencyRequest> {
    let mut request = DependencyRequest::default();
    (request.path, request.access, request.keyring) = (path.to_owned(), access(arguments), keyring(arguments));
    request.source_date_epoch = source_date_epoch()?;
    Ok(request)
}

/// For `--dependency-update`, where standard output belongs to another command.
pub fn update_first(arguments: &ArgMatches, path: &str, session: &Session) -> Result<()> {
    let update = session.run(session.sources.update_dependencies(&request(arguments, path)?, &session.control))?;
    update.deleted.iter().for_each(|path| remark(format!("Deleted {path}")));
    Ok(())
}

pub fn run(arguments: &ArgMatches) -> Result<()> {
    let (name, arguments) = member(arguments);
    let (path, session) = (arguments.text("chart").unwrap_or_default(), Session::open(arguments, arguments.limits()?)?);
    if name == "list" {
        return list(arguments, path, &session);
    }
    let mut request = request(arguments, path)?;
    (request.skip_refresh, request.verify) = (arguments.is_on("skip-refresh"), arguments.is_on("verify"));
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

fn list(arguments: &ArgMatches, path: &str, session: &Session) -> Result<()> {
    let list = session.run(session.sources.list_dependencies(path, &session.control))?;
    if list.dependencies.is_empty() {
        let folder = if path == "." { "charts".into() } else { Path::new(path).join("charts") };
        return say(format!("WARNING: no dependencies at {}", folder.display()));
    }
    let row = |ListedDependency { dependency, status, .. }: &ListedDependency| {
        let (repository, status) = (redacted(&dependency.repository), word(status).replace('-', " "));
        [dependency.name.clone(), dependency.version.clone(), repository, status]
    };
    say(narrow_table(arguments, ["NAME", "VERSION", "REPOSITORY", "STATUS"], list.dependencies.iter().map(row)))?;
    list.undeclared.iter().try_for_each(|path| say(format!("WARNING: {path:?} is not in Chart.yaml.")))
}
