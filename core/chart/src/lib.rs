//! Loading charts, merging values, rendering, and splitting the output into manifests.
//!
//! Data goes one way: bytes become a [`Chart`] in `load`; `values` and `render` make text of it; `output` reads that
//! text as documents. `rules` has those of Helm's rules that its versions change most.

mod chart;
mod load;
mod output;
mod pattern;
mod render;
mod rules;
mod schema;
mod values;

pub use chart::{Chart, File};
pub use charthouse_template::{Counts, Drawn, KeyCache};
pub use load::{IgnoreRules, SizeBudget, from_archive, from_files, journal, unpack};
pub use output::{
    Document, ObjectReader, Objects, Output, Role, checksum, no_such_template, parse_objects, reserve_role, role,
};
pub use pattern::Pattern;
pub use render::{
    Basis, Environment, Inspection, Mapped, Probe, RequestHost, Resolved, SourceTable, StandIns, all_values, coverage,
    has_dependencies, inspect, merged_values, probe, render, render_counting, render_files, render_release, resolve,
    schema_violations, source_map,
};
pub use render::{JINJA_HELP, slips};
pub use render::{Refusal, Trial, Tried, is_release_name};
pub use rules::{API_VERSIONS, install_rank};
pub use values::slips::Slip;
pub use values::{Node, Origins, Source, Supplier, installed_name, validate_against, value_at};
