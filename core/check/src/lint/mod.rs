//! Finds a chart's mistakes, each at the place that a person has to edit.
//!
//! One traced render goes on past faults. Its reads of the values are judged in `values`, and its output in
//! `objects`; `chart_file` and `templates` hold what `helm lint` asks of a chart's layout. `unrun` reads the
//! templates' text for what no render came to, and `branches` searches for values that come to it.

mod addresses;
mod basics;
pub mod branches;
mod chart_file;
mod completeness;
mod failures;
mod findings;
pub mod kubernetes;
mod linter;
mod objects;
pub mod release;
mod session;
mod sources;
mod templates;
mod unrun;
mod values;

use charthouse_chart::{Chart, Environment, KeyCache};
use charthouse_model::{Host, LintRequest, LintResult, Result};

pub(crate) use self::values::LazyMentions;

/// Lints a chart. Its faults, and those of the values, are in the result; an error is a fault of the request.
// Not inlined, as the npm package moves all that only this function calls out of its main module.
#[inline(never)]
pub fn lint(chart: &Chart, request: &LintRequest, host: &dyn Host) -> Result<LintResult> {
    session::lint(chart, request, Environment { host, keys: Some(&KeyCache::imitating()) })
}
