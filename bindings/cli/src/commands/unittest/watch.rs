//! `--watch`. It polls, which also works on the network folders and container mounts that send no events.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, SystemTime};
use std::{fs, thread};

use charthouse::{FolderEntry, Host, Result, SystemHost, SystemWorkspace, Workspace};
use clap::ArgMatches;

use super::flags;
use crate::output::stdout;

const PAUSE: Duration = Duration::from_millis(150);

/// What a chart is made of, besides the files that its templates read.
const CHART_PARTS: [&str; 6] = ["Chart.yaml", "values.yaml", "values.schema.json", "templates", "crds", "charts"];

/// The time and the size of each file.
type Stamps = BTreeMap<PathBuf, (Option<SystemTime>, u64)>;

/// Runs until the command is interrupted, or nobody reads its output.
pub fn watch(arguments: &ArgMatches, run: impl Fn(&dyn Host)) -> Result<ExitCode> {
    let (charts, host): (Vec<PathBuf>, _) = (flags::charts(arguments).map(PathBuf::from).collect(), Noting::default());
    let look = || {
        let mut stamps = Stamps::new();
        charts.iter().chain(&host.paths()).for_each(|path| stamp(path, &mut stamps, &mut BTreeSet::new()));
        stamps
    };
    let mut before = look();
    let mut outputs = BTreeSet::new();
    loop {
        run(&host);
        let mut now = look();
        // A run itself may write reports, a log and a post-renderer's files, but nothing that it reads.
        let mut inputs = host.paths();
        inputs.extend(charts.iter().flat_map(|chart| CHART_PARTS.map(|part| chart.join(part))));
        let is_input = |path: &PathBuf| inputs.iter().any(|input| path.starts_with(input));
        outputs.extend(changed(&before, &now).filter(|path| !is_input(path)).cloned());
        // A file outside the chart is first seen once a run has read it.
        let unseen = now.iter().filter(|(path, _)| !charts.iter().any(|chart| path.starts_with(chart)));
        unseen.for_each(|(path, &stamp)| _ = before.entry(path.clone()).or_insert(stamp));
        if stdout::write(b"Waiting for a change.\n").is_err() {
            return Ok(ExitCode::SUCCESS);
        }
        let differ = |left: &Stamps, right: &Stamps| changed(left, right).any(|path| !outputs.contains(path));
        loop {
            thread::sleep(PAUSE);
            let previous = std::mem::replace(&mut now, look());
            // An editor or Git may take a few steps, so the files must first come to rest.
            if differ(&before, &now) && !differ(&previous, &now) {
                break;
            }
        }
        before = now;
    }
}

fn changed<'s>(left: &'s Stamps, right: &'s Stamps) -> impl Iterator<Item = &'s PathBuf> {
    left.keys().chain(right.keys()).filter(|&path| left.get(path) != right.get(path))
}

/// `seen` has the folders that links have led to.
fn stamp(path: &Path, stamps: &mut Stamps, seen: &mut BTreeSet<PathBuf>) {
    let Ok(found) = fs::metadata(path) else { return };
    if !found.is_dir() {
        stamps.insert(path.to_owned(), (found.modified().ok(), found.len()));
    } else if !path.is_symlink() || path.canonicalize().is_ok_and(|target| seen.insert(target)) {
        let entries = fs::read_dir(path).into_iter().flatten().flatten();
        let is_watched = |entry: &fs::DirEntry| match entry.file_name().to_string_lossy().as_ref() {
            ".helmignore" => true,
            name => !name.starts_with('.') && name != "__snapshot__",
        };
        entries.filter(is_watched).for_each(|entry| stamp(&entry.path(), stamps, seen));
    }
}

/// The system, noting the files that are read: suites and values may lie outside the chart.
#[derive(Default)]
struct Noting {
    system: SystemHost,
    read: Mutex<BTreeSet<PathBuf>>,
}

impl Noting {
    fn note(&self, path: &str) {
        if !path.ends_with(".snap") {
            self.read.lock().unwrap_or_else(PoisonError::into_inner).insert(path.into());
        }
    }

    fn paths(&self) -> BTreeSet<PathBuf> {
        self.read.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl Workspace for Noting {
    fn list(&self, folder: &str) -> Result<Vec<FolderEntry>> {
        SystemWorkspace.list(folder)
    }

    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        self.note(path);
        SystemWorkspace.read(path)
    }

    fn write(&self, path: &str, text: &str) -> Result<()> {
        SystemWorkspace.write(path, text)
    }

    fn run(&self, program: &str, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        SystemWorkspace.run(program, arguments, input)
    }
}

impl Host for Noting {
    fn read_file(&self, path: &str) -> Result<Vec<u8>> {
        self.note(path);
        self.system.read_file(path)
    }

    fn workspace(&self) -> Option<&dyn Workspace> {
        Some(self)
    }

    /// The tests themselves read no file.
    fn shared(&self) -> Option<&(dyn Host + Sync)> {
        Some(&self.system)
    }

    fn now(&self) -> i128 {
        self.system.now()
    }

    fn fill_random(&self, bytes: &mut [u8]) -> Result<()> {
        self.system.fill_random(bytes)
    }

    fn time_zone(&self, name: &str) -> Option<Vec<u8>> {
        self.system.time_zone(name)
    }

    fn local_time_zone(&self) -> Option<Vec<u8>> {
        self.system.local_time_zone()
    }
}
