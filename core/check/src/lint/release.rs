//! The part of lint that an install and an upgrade run.

use charthouse_chart::{Basis, Chart, Environment, KeyCache, inspect, schema_violations};
use charthouse_model::{Diagnostic, Error, ErrorCode, Host, RenderRequest, Result, SchemaSource};
use charthouse_value::Heap;

use super::findings::{Findings, in_order};
use super::{objects, sources, values};

/// Fails if the values violate one of the caller's schemas.
pub fn check_schemas(
    chart: &Chart,
    request: &RenderRequest,
    basis: &Basis,
    host: &dyn Host,
    schemas: &[SchemaSource],
) -> Result<()> {
    if schemas.is_empty() {
        return Ok(());
    }
    let schemas = sources::read_schemas(schemas, host, request.limits)?;
    let schemas = schemas.iter().map(|schema| (&schema.name[..], &schema.json[..]));
    let violations = schema_violations(chart, request, basis, host, schemas)?;
    if violations.is_empty() { Ok(()) } else { Err(Error::from_diagnostics(ErrorCode::SchemaViolation, violations)) }
}

/// Warnings about the caller's own values. A fault is left for the real render to report.
pub fn mistyped_values(chart: &Chart, request: &RenderRequest, basis: &Basis, host: &dyn Host) -> Vec<Diagnostic> {
    if request.values.is_empty() {
        return Vec::new();
    }
    let mut request = request.clone();
    let mut findings = Findings::default();
    // The output is thrown away, so it need not draw on the host's clock and entropy.
    request.seed = Some(0);
    request.skip_schema_validation = true;
    let environment = Environment { host, keys: Some(&KeyCache::imitating()) };
    let _ = inspect(&Heap::new(request.limits), chart, &request, basis, environment, |run| {
        values::check_given(run, &objects::read_documents(run, &mut Findings::default())?, &mut findings)
    });
    in_order(findings.into_diagnostics())
}
