//! Whether a template's output has gaps, which are the sign of a fault that is already reported.

use charthouse_model::ErrorCode;
use charthouse_template::Trail;

use super::basics::Run;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Completeness {
    Complete,
    Refused,
    ReadFromNil,
}

pub fn completeness(run: Run<'_, '_>, template: &str) -> Completeness {
    let outermost = |trail: &Trail<'_>| trail.calls.last().map_or(trail.place, |call| call.0).file == Some(template);
    let own = run.trace.forgiven().iter().filter(|forgiven| outermost(&forgiven.trail));
    let gaps = own.map(|forgiven| match forgiven.fault.code() {
        ErrorCode::ChartRefused => Completeness::Refused,
        _ => Completeness::ReadFromNil,
    });
    gaps.max().unwrap_or(Completeness::Complete)
}
