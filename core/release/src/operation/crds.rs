//! The files of `crds/`.

use charthouse_chart::File;
use charthouse_model::release::{CrdPolicy, Phase, WaitStrategy};
use charthouse_model::{Diagnostic, Error, ErrorCode, Result};
use serde_json::Value;

use super::apply::Method;
use super::plan::{Step, served};
use super::{Operation, all_of};
use crate::cluster::{Target, concurrently, items, text};
use crate::{manifest, wait};

impl Operation {
    /// What is missing and, by the policy, what differs.
    pub(super) async fn plan_crds(&self, files: &[File], policy: CrdPolicy) -> Result<Vec<Step>> {
        if files.is_empty() || policy == CrdPolicy::Skip {
            return Ok(Vec::new());
        }
        let documents = manifest::parse_all(files.iter().map(|file| (&*file.path, &*file.data)))?;
        let mut targets = served(manifest::resolve(&self.client, documents, &self.store.namespace).await?)?;
        // Of several subcharts with the same CRD, the first counts.
        let mut seen = std::collections::HashSet::new();
        targets.retain(|target| seen.insert(target.id.clone()));
        let reads: Vec<_> = targets.iter().map(|target| self.client.get(target)).collect();
        let (mut steps, mut checks) = (Vec::new(), Vec::new());
        for (target, live) in targets.iter().zip(concurrently(reads).await) {
            match live {
                // With rights to one namespace, someone else has to look after the CRDs.
                Err(error) if error.code == ErrorCode::Forbidden && policy == CrdPolicy::Create => {
                    let message = format!("{} is left alone, as the user may not read it", target.id);
                    self.client.warn(Diagnostic::warning("crd_unreadable", message));
                }
                Err(error) => return Err(error),
                Ok(None) => steps.push(Step { target: target.clone(), earlier: Vec::new(), live: None }),
                Ok(Some(live)) if !differs(&target.content, &live) => {}
                Ok(Some(mut live)) if policy == CrdPolicy::Update => {
                    checks.push(keeps_stored_versions(target, &live));
                    steps.push(Step {
                        target: target.clone(),
                        earlier: Vec::new(),
                        live: Some(live["metadata"].take()),
                    });
                }
                Ok(Some(_)) => {
                    let message =
                        format!("{} differs from the chart's and is left alone; --crds=update applies it", target.id);
                    self.client.warn(Diagnostic::warning("crd_differs", message));
                }
            }
        }
        all_of(checks).map(|()| steps)
    }

    pub(super) async fn apply_crds(&self, steps: Vec<Step>) -> Result<()> {
        let _phase = self.client.phase(Phase::Crds);
        self.apply_all(&steps, Method { server_side: true, force_conflicts: true, ..Method::default() }).await?;
        self.await_crds(steps.into_iter().map(|step| step.target).collect()).await
    }

    /// Discovery lists a kind a moment after its CRD is established.
    async fn await_crds(&self, mut written: Vec<Target>) -> Result<()> {
        const POLL: std::time::Duration = std::time::Duration::from_millis(100);
        written.retain(|target| target.id.kind == "CustomResourceDefinition");
        wait::until_ready(&self.client, &written, WaitStrategy::Watcher, false, self.timeout).await?;
        for _ in 0..50 {
            let discovery = self.client.rediscover().await?;
            let is_listed = |crd: &Target| {
                let spec = &crd.content["spec"];
                items(&spec["versions"]).iter().filter(|version| version["served"] == true).all(|version| {
                    let api_version = format!("{}/{}", text(&spec["group"]), text(&version["name"]));
                    discovery.find(&api_version, text(&spec["names"]["kind"])).is_some()
                })
            };
            if written.iter().all(is_listed) {
                break;
            }
            tokio::time::sleep(POLL).await;
        }
        Ok(())
    }
}

/// The server adds defaults to a CRD but not to its schemas, so there what the chart has dropped counts too.
fn differs(wanted: &Value, live: &Value) -> bool {
    let versions = items(&wanted["spec"]["versions"]).iter().zip(items(&live["spec"]["versions"]));
    !is_within(&wanted["spec"], &live["spec"])
        || versions.into_iter().any(|(wanted, live)| !is_within(&live["schema"], &wanted["schema"]))
}

/// Whether `whole` has all that `part` has. The server leaves empty values out.
fn is_within(part: &Value, whole: &Value) -> bool {
    match (part, whole) {
        (Value::Null, _) | (Value::Bool(false), Value::Null) => true,
        (Value::Object(fields), _) => fields.iter().all(|(name, field)| is_within(field, &whole[name])),
        (Value::Array(own), _) => {
            own.len() == items(whole).len() && own.iter().zip(items(whole)).all(|(own, other)| is_within(own, other))
        }
        (Value::Number(number), _) => number.as_f64() == whole.as_f64().or(Some(0.0)),
        (Value::String(own), _) => own == text(whole),
        _ => part == whole,
    }
}

fn keeps_stored_versions(target: &Target, live: &Value) -> Result<()> {
    let versions = items(&target.content["spec"]["versions"]);
    let stored = items(&live["status"]["storedVersions"]);
    let Some(dropped) = stored.iter().find(|stored| !versions.iter().any(|version| version["name"] == **stored)) else {
        return Ok(());
    };
    let message = format!(
        "{}: the chart's drops version {dropped}, in which objects may be stored; migrate them and remove it from \
         status.storedVersions first",
        target.id
    );
    Err(Error::new(ErrorCode::UnsafeCrdUpdate, message))
}
