//! Compares what a chart declares with what its `charts/` has.

use std::path::{Path, PathBuf};

use charthouse_chart::Chart;
use charthouse_model::source::{DependencyList, DependencyStatus, ListedDependency};
use charthouse_model::{Dependency, Metadata, Result};
use charthouse_value::semver::{Constraints, satisfies};

use crate::reader::ChartReader;
use crate::{files, version};

pub fn list(reader: &ChartReader, path: &str) -> Result<DependencyList> {
    let chart = reader.load(Path::new(path))?;
    let mut paths = files::list(&Path::new(path).join("charts"))?;
    paths.retain(|path| path.is_dir() || files::is_archive(path));
    let found = paths.into_iter().filter_map(|path| Some((reader.load(&path).ok()?.metadata, path)));
    let (found, declared): (Vec<_>, _) = (found.collect(), &chart.metadata.dependencies);
    let mut list = DependencyList::default();
    for dependency in declared {
        let mut listed = ListedDependency::default();
        listed.status = status(dependency, &chart, &found);
        listed.dependency = dependency.clone();
        list.dependencies.push(listed);
    }
    let undeclared = found.iter().filter(|(metadata, _)| declared.iter().all(|it| it.name != metadata.name));
    list.undeclared = undeclared.map(|(_, path)| path.display().to_string()).collect();
    Ok(list)
}

fn status(dependency: &Dependency, parent: &Chart, found: &[(Metadata, PathBuf)]) -> DependencyStatus {
    let suffix = |path: &Path| {
        let name = files::name_of(path);
        Some(name.strip_suffix(".tgz")?.strip_prefix(&dependency.name)?.strip_prefix('-')?.to_owned())
    };
    let mut archives: Vec<_> = found.iter().filter_map(|(metadata, path)| Some((metadata, suffix(path)?))).collect();
    // `db-operator-1.0.0.tgz` is not an archive of `db`.
    if archives.len() > 1 {
        archives.retain(|(_, suffix)| version::is_strict(suffix));
    }
    let unpacked = || parent.subcharts.iter().rfind(|subchart| subchart.metadata.name == dependency.name);
    let (actual, met) = match (&archives[..], unpacked()) {
        ([_, _, ..], _) => return DependencyStatus::TooManyMatches,
        ([(metadata, _)], _) if metadata.name != dependency.name => return DependencyStatus::Misnamed,
        ([(metadata, _)], _) => (&metadata.version, DependencyStatus::Ok),
        ([], Some(subchart)) => (&subchart.metadata.version, DependencyStatus::Unpacked),
        ([], None) => return DependencyStatus::Missing,
    };
    if *actual == dependency.version || satisfies(&dependency.version, actual) {
        met
    } else if Constraints::parse(&dependency.version).is_ok() {
        DependencyStatus::WrongVersion
    } else {
        DependencyStatus::InvalidVersion
    }
}
