//! `charthouse unittest`.

mod coverage;
mod flags;
mod tested;
mod text;
mod watch;

use std::env;
use std::path::{Component, Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use charthouse::unittest::{UnitTestRequest, report};
use charthouse::{Chart, Host, Result, SystemHost};
use charthouse_os::{check_relative_path, with_slashes};
use clap::ArgMatches;

pub use self::flags::command;
use self::tested::Tested;
use self::text::Printer;
use crate::files::write;
use crate::flags::links;
use crate::output::report::Reporter;
use crate::output::stdout;

/// Where the plugin puts what the templates wrote.
const DEBUG_FOLDER: &str = ".debug";

pub fn run(arguments: &ArgMatches, reporter: &Reporter) -> Result<ExitCode> {
    if flags::watches(arguments) {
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
    let start = Instant::now();
    let request = flags::request(arguments)?;
    let mut printer = Printer::new(arguments, reporter);
    let mut all = Vec::new();
    let options = links::load_options(arguments, request.limits);
    for path in flags::charts(arguments) {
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
    if !flags::watches(arguments) {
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
    if let Some(path) = flags::output_file(arguments) {
        let text = match flags::output_type(arguments) {
            Some(format) => report(format, &runs, host),
            None => {
                let charts = runs.iter().map(|(chart, folder, result)| {
                    serde_json::json!({ "chart": chart.metadata().name, "folder": folder, "result": result })
                });
                format!("{:#}\n", serde_json::Value::from_iter(charts))
            }
        };
        write(path.as_ref(), &text)?;
    }
    for (path, format) in flags::coverage_files(arguments) {
        write(path.as_ref(), report(format, &runs, host))?;
    }
    let tests = all.iter().flat_map(|tested| &tested.result.suites).flat_map(|suite| &suite.tests);
    let stays_within = |path: &str| {
        Path::new(path).components().all(|part| matches!(part, Component::Normal(_)))
            && check_relative_path(path).is_ok()
    };
    let mut rendered = tests.flat_map(|test| &test.rendered).filter(|file| stays_within(&file.source));
    rendered.try_for_each(|file| write(&Path::new(DEBUG_FOLDER).join(&file.source), &file.text))
}
