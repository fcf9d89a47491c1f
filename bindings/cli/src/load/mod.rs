//! Loads the chart that a reference stands for.

#[cfg(feature = "native")]
pub mod locate;

use charthouse::{Chart, Limits, Result};
use clap::ArgMatches;

use crate::flags::reference::{self, Reference};
use crate::flags::{access, links};

pub fn load(arguments: &ArgMatches, chart: &Reference, limits: Limits) -> Result<Chart> {
    if is_only_read(arguments, chart) {
        return Chart::load_with(&chart.name, &links::load_options(arguments, limits));
    }
    #[cfg(feature = "native")]
    return locate::load(arguments, chart, limits);
    #[cfg(not(feature = "native"))]
    Err(crate::flags::usage("this build cannot fetch or verify charts"))
}

/// Whether loading takes no more than reading a folder or a file.
pub fn is_only_read(arguments: &ArgMatches, chart: &Reference) -> bool {
    chart.is_local && !access::verifies(arguments) && !reference::updates_dependencies(arguments)
}
