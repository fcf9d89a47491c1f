//! `charthouse search repo`.

use charthouse::source::{SearchRequest, SearchResult};
use charthouse::{Error, ErrorCode, Limits, Result};
use clap::{ArgMatches, Command};
use serde_json::Value as Json;

use super::columns::{narrow_table, width_flag};
use crate::flags::subcommands::{group, member};
use crate::flags::{Flags, operands, option, switch};
use crate::output::format::Format;
use crate::session::source::SourceSession;

pub fn command() -> Command {
    Command::new("search").about("Find charts in the repositories' indexes").defer(|command| {
        let repo = Command::new("repo").about("Find charts in the indexes that are cached").args([
            operands("query", "TEXT", "Text in a chart's name, description or keywords").required(false),
            switch("regexp", "Read the text as a regular expression").short('r'),
            switch("versions", "List every version, not only the latest").short('l'),
            option("version", "RANGE", "A range of versions, such as ^1.2"),
            switch("devel", "Without --version, consider prereleases too"),
            switch("fail-on-no-result", "Fail if nothing is found"),
            width_flag("50"),
            Format::flag(),
        ]);
        group(command, [repo])
    })
}

pub fn run(arguments: &ArgMatches) -> Result<()> {
    let (_, arguments) = member(arguments);
    let mut request = SearchRequest::default();
    let session = SourceSession::open(arguments, Limits::default())?;
    request.query = arguments.texts("query").collect::<Vec<_>>().join(" ");
    request.regexp = arguments.is_on("regexp");
    request.versions = arguments.is_on("versions");
    request.version = arguments.given("version");
    request.devel = arguments.is_on("devel");
    let found = session.run(session.sources.search(&request, &session.control))?;
    if found.is_empty() && arguments.is_on("fail-on-no-result") {
        return Err(Error::new(ErrorCode::ChartNotFound, "no results found"));
    }
    let row = |result: SearchResult| [result.name, result.version, result.app_version, result.description];
    let rows: Vec<_> = found.into_iter().map(row).collect();
    let keys = ["name", "version", "app_version", "description"];
    let data = rows.iter().map(|row| keys.into_iter().zip(row.clone()).collect::<Json>()).collect();
    Format::of(arguments).print(&data, || {
        let header = ["NAME", "CHART VERSION", "APP VERSION", "DESCRIPTION"];
        Ok(if rows.is_empty() {
            "No results found\n".to_owned()
        } else {
            narrow_table(arguments, header, rows.into_iter())
        })
    })
}
