//! Mistakes that lie between objects.

mod backends;
mod keys;
mod ports;
mod references;
mod release;
mod selectors;

use charthouse_model::{RenderRequest, Result};

use self::release::Release;
use super::object::{Fate, Object};
use crate::lint::basics::Run;
use crate::lint::findings::Findings;
use crate::lint::kubernetes::Kubernetes;

pub fn check<'r>(
    run: Run<'r, '_>,
    objects: &[Object<'_, 'r>],
    kubernetes: &Kubernetes<'_>,
    request: &RenderRequest,
    findings: &mut Findings,
) -> Result<()> {
    // Hooks come and go, and often share a name with what they stand in for.
    let installed: Vec<_> = objects.iter().filter(|object| object.document.fate == Fate::Installed).collect();
    let makes_objects = |object: &&Object<'_, '_>| {
        kubernetes.kind(object.api_version, object.kind).is_none()
            && !object.kind.ends_with("Monitor")
            && object.kind != "PrometheusRule"
    };
    let release = Release {
        run,
        kubernetes,
        name: &request.name,
        namespace: if request.namespace.is_empty() { "default" } else { &request.namespace },
        has_operands: installed.iter().any(makes_objects),
    };
    release.check_identities(&installed, findings);
    // What a missing template or a misplaced field would have given is not known.
    if !run.failures.is_empty() || ["invalid_manifest", "unknown_field"].iter().any(|code| findings.has(code)) {
        return Ok(());
    }
    let pods = selectors::Pods::new(&release, &installed)?;
    if !release.has_operands {
        selectors::check(&release, &pods, &installed, findings)?;
    }
    let is_sound = |object: &&Object<'_, '_>| {
        object.document.fate != Fate::Dropped && kubernetes.kind(object.api_version, object.kind).is_some()
    };
    let built_in: Vec<_> = objects.iter().filter(is_sound).collect();
    ports::check(&release, &pods, &built_in, findings)?;
    Ok(keys::check(&release, &built_in, findings)?)
}
