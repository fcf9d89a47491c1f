//! `charthouse unittest`.

mod coverage;
mod flags;
mod text;
mod watch;

use std::path::{Component, Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;
use std::{env, fs};

use charthouse::unittest::{ReportFormat, UnitTestRequest, UnitTestResult, report};
use charthouse::{Chart, Error, ErrorCode, Host, LoadOptions, Result, SystemHost};
use charthouse_os::{check_relative_path, with_slashes};
use clap::ArgMatches;

pub use self::flags::command;
use self::text::Printer;
use crate::flags::Flags;
use crate::reference::allows_outside_links;
use crate::report::Reporter;
use crate::stdout;

/// Where the plugin puts what the templates wrote.
const DEBUG_FOLDER: &str = ".debug";

/// The run of one chart.
struct Tested {
    chart: Chart,
    /// From the working folder.
    folder: String,
    result: UnitTestResult,
}

pub fn run(arguments: &ArgMatches, reporter: &Reporter) -> Result<ExitCode> {
    if arguments.is_on("watch") {
        // A mistake in the flags would stay, whatever changes.
        flags::request(arguments)?;
        return watch::watch(arguments, |host| {
            _ = run_once(arguments, reporter, host).map_err(|error| reporter.fail(&error))
        });
    }
    let has_passed = run_once(arguments, reporter, &SystemHost::default())?;
    Ok(if has_passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn run_once(arguments: &ArgMatches, reporter: &Reporter, host: &dyn Host) -> Result<bool> {
    let (start, request) = (Instant::now(), flags::request(arguments)?);
    let (mut printer, mut all) = (Printer::new(arguments, reporter), Vec::new());
    for path in arguments.texts("charts") {
        let mut options = LoadOptions::default();
        options.limits = request.limits;
        options.allow_outside_links = allows_outside_links(arguments);
        let outcome = Chart::load_with(&path, &options).and_then(|chart| test(chart, &path, &request, host));
        stdout::print(printer.chart(&path, outcome.as_ref()).as_bytes())?;
        match outcome {
            Ok(tested) => all.push(tested),
            Err(_) if request.fail_fast => break,
            Err(_) => {}
        }
    }
    stdout::print(printer.summary(start.elapsed()).as_bytes())?;
    write_files(arguments, &all, host)?;
    // All is about to be freed at once, unless the command goes on.
    if !arguments.is_on("watch") {
        std::mem::forget(all);
    }
    Ok(printer.has_passed())
}

fn test(chart: Chart, path: &str, shared: &UnitTestRequest, host: &dyn Host) -> Result<Tested> {
    let mut request = shared.clone();
    request.folder = Some(path.to_owned());
    // The plugin takes a pattern that holds the chart's path from the working folder.
    let own_path = format!("{}/", with_slashes(path).trim_end_matches('/'));
    for pattern in request.patterns.iter_mut().filter(|pattern| Path::new(pattern).is_relative()) {
        if let Some(within) = pattern.trim_start_matches("./").strip_prefix(own_path.trim_start_matches("./")) {
            *pattern = within.to_owned();
        }
    }
    let result = chart.unit_test_with(&request, host)?;
    Ok(Tested { chart, folder: from_working_folder(path), result })
}

/// How the plugin names a path: without `.`, and from the working folder.
fn from_working_folder(path: &str) -> String {
    let working = env::current_dir().unwrap_or_default();
    let mut whole = PathBuf::new();
    for part in working.join(path).components() {
        if part == Component::ParentDir { _ = whole.pop() } else { whole.push(part) }
    }
    let shared = working.components().zip(whole.components()).take_while(|(left, right)| left == right).count();
    // On another drive.
    if shared == 0 {
        return with_slashes(path);
    }
    let parts = working.components().skip(shared).map(|_| Component::ParentDir).chain(whole.components().skip(shared));
    parts.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
}

fn write_files(arguments: &ArgMatches, all: &[Tested], host: &dyn Host) -> Result<()> {
    let runs: Vec<_> = all.iter().map(|tested| (&tested.chart, &*tested.folder, &tested.result)).collect();
    if let Some(path) = arguments.text("output-file").filter(|path| !path.is_empty()) {
        let text = match flags::output_type(arguments) {
            Some(format) => report(format, &runs, host),
            None => {
                let charts = runs.iter().map(|(chart, folder, result)| serde_json::json!({ "chart": chart.metadata().name, "folder": folder, "result": result }));
                format!("{:#}\n", serde_json::Value::from_iter(charts))
            }
        };
        write(path.as_ref(), &text)?;
    }
    let of_coverage = [ReportFormat::Lcov, ReportFormat::Cobertura, ReportFormat::Html];
    for (flag, format) in flags::COVERAGE_FILES.into_iter().zip(of_coverage) {
        arguments.text(flag).into_iter().try_for_each(|path| write(path.as_ref(), &report(format, &runs, host)))?;
    }
    let tests = all.iter().flat_map(|tested| &tested.result.suites).flat_map(|suite| &suite.tests);
    let stays_within = |path: &str| {
        Path::new(path).components().all(|part| matches!(part, Component::Normal(_)))
            && check_relative_path(path).is_ok()
    };
    let mut rendered = tests.flat_map(|test| &test.rendered).filter(|file| stays_within(&file.source));
    rendered.try_for_each(|file| write(&Path::new(DEBUG_FOLDER).join(&file.source), &file.text))
}

/// In place, as the path may be a device such as `/dev/stdout`.
fn write(path: &Path, text: &str) -> Result<()> {
    let written = fs::create_dir_all(path.parent().unwrap_or(Path::new(""))).and_then(|()| fs::write(path, text));
    written.map_err(|error| Error::new(ErrorCode::Io, format!("cannot write {}: {error}", path.display())))
}
