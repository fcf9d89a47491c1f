//! Runs a chart's unit tests, written for helm-unittest 1.1.2, to the same verdicts.
//!
//! `discover` finds the suites in `files` and has `suite` read them. For each test, `case` renders the chart into an
//! `output` and applies each `assertion`. `run` shares out the tests and gathers verdicts, `snapshots` and `coverage`,
//! which `report` writes for other programs. "The plugin" in comments is helm-unittest.

mod assertion;
mod case;
mod coverage;
mod discover;
mod files;
mod output;
mod path;
mod provider;
mod report;
mod run;
mod selection;
mod snapshots;
mod suggestions;
mod suite;
mod values;
mod yaml;

pub use files::files_matching;
pub use report::{Reported, report};
pub use run::run;
