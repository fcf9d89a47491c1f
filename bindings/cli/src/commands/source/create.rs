//! `charthouse create`.

use std::fs;
use std::path::Path;

use charthouse::source::PackageRequest;
use charthouse::{Limits, Result};
use charthouse_chart::{SizeBudget, unpack};
use charthouse_source::Folders;
use clap::{ArgMatches, Command};

use crate::files::{self, failure};
use crate::flags::subcommands::with_settings;
use crate::flags::{Flags, links, operand, option, requests, usage};
use crate::output::lines::{remark, say};
use crate::session::source::SourceSession;

const PLACEHOLDER: &str = "<CHARTNAME>";
const LONGEST_NAME: usize = 250;

macro_rules! scaffold {
    ($($path:literal),* $(,)?) => { [$(($path, include_str!(concat!("scaffold/", $path)))),*] };
}

const SCAFFOLD: [(&str, &str); 12] = scaffold![
    "Chart.yaml",
    ".helmignore",
    "values.yaml",
    "templates/NOTES.txt",
    "templates/_helpers.tpl",
    "templates/deployment.yaml",
    "templates/hpa.yaml",
    "templates/ingress.yaml",
    "templates/service.yaml",
    "templates/serviceaccount.yaml",
    "templates/tests/connection.yaml",
    "tests/workload_test.yaml",
];

pub fn command() -> Command {
    Command::new("create").about("Write a new chart").defer(|command| {
        let own = [
            operand("path", "NAME", "The chart's folder; its last part is the chart's name"),
            option("starter", "CHART", "A chart to copy: a name in HELM_DATA_HOME/starters, or an absolute path")
                .short('p'),
            links::flag(),
        ];
        with_settings(command.args(own))
    })
}

pub fn run(arguments: &ArgMatches) -> Result<()> {
    let path = arguments.given("path").unwrap_or_default();
    let name = Path::new(&path).file_name().unwrap_or_default().to_string_lossy();
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"._-".contains(&byte);
    if name.is_empty() || name.len() > LONGEST_NAME || !name.bytes().all(is_allowed) {
        return Err(usage(format!("the chart's name {name:?} must be 1 to {LONGEST_NAME} letters, digits and . _ -")));
    }
    let mut files = SCAFFOLD.map(|(path, text)| (path.to_owned(), text.as_bytes().to_vec())).to_vec();
    if let Some(starter) = arguments.given("starter") {
        files.truncate(1);
        files.extend(starter_files(arguments, &starter)?);
    }
    say(format!("Creating {path}"))?;
    for (relative, data) in files {
        let is_filled = relative.starts_with("templates/") || ["Chart.yaml", "values.yaml"].contains(&&*relative);
        let filled = str::from_utf8(&data).ok().filter(|_| is_filled).map(|text| text.replace(PLACEHOLDER, &name));
        write(&Path::new(&path).join(relative), &filled.map_or(data, String::into_bytes))?;
    }
    let subcharts = Path::new(&path).join("charts");
    fs::create_dir_all(&subcharts).map_err(|error| failure("create", &subcharts, &error))
}

/// All but its metadata.
fn starter_files(arguments: &ArgMatches, starter: &str) -> Result<Vec<(String, Vec<u8>)>> {
    let path = Folders::new(&requests::source_options(arguments)).data_home.join("starters").join(starter);
    let archive = if path.is_file() {
        fs::read(&path).map_err(|error| failure("read", &path, &error))?
    } else {
        let mut request = PackageRequest::default();
        let session = SourceSession::open(arguments, Limits::default())?;
        request.path = path.display().to_string();
        session.run(session.sources.package(&request, &session.control))?.bytes
    };
    let files = unpack(&archive, &mut SizeBudget::new(Limits::default()))?.into_iter();
    let kept = files.filter(|file| !["Chart.yaml", "Chart.lock"].contains(&file.path.as_str()));
    Ok(kept.map(|file| (file.path, file.data.into())).collect())
}

fn write(path: &Path, data: &[u8]) -> Result<()> {
    if path.exists() {
        remark(format!("WARNING: File {path:?} already exists. Overwriting."));
    }
    files::write(path, data)
}
