//! The charts of a batch.

use std::collections::HashMap;
use std::fs;

use charthouse::{BatchControl, Chart, Host, Limits, Result};
use clap::ArgMatches;

use super::release::Release;
use crate::flags::reference::Reference;
use crate::load::{is_only_read, load};

/// The chart of each release. Those that name the same one share it.
pub fn load_each_once(
    arguments: &ArgMatches,
    releases: &[Release],
    limits: Limits,
    control: &BatchControl,
    host: &dyn Host,
) -> Vec<Result<Chart>> {
    let mut distinct: Vec<&Reference> = Vec::new();
    let mut by_spelling = HashMap::new();
    let mut by_identity = HashMap::new();
    for Release { chart, .. } in releases {
        by_spelling.entry(chart).or_insert_with(|| {
            *by_identity.entry(identity(chart)).or_insert_with(|| {
                distinct.push(chart);
                distinct.len() - 1
            })
        });
    }
    // Downloads draw on one terminal, and the update of one chart's dependencies may read another chart.
    let takes_turns = !distinct.iter().all(|chart| is_only_read(arguments, chart));
    let control = if takes_turns { &control.clone().threads(1) } else { control };
    let loaded = control.map(&distinct, host, |chart, _| load(arguments, chart, limits));
    releases.iter().map(|release| loaded[by_spelling[&release.chart]].clone()).collect()
}

/// The same for every path to one chart.
fn identity(chart: &Reference) -> Reference {
    let path = chart.is_local.then(|| fs::canonicalize(&chart.name).ok()?.into_os_string().into_string().ok());
    path.flatten().map_or_else(|| chart.clone(), |name| Reference { name, repo: None, version: None, is_local: true })
}
