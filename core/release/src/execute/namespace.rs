//! The namespace of a new release.

use charthouse_model::release::Action;
use charthouse_model::{ErrorCode, Result};
use serde_json::{Value, json};

use super::{Executor, Ledger};
use crate::cluster::{Resource, Target, WriteOptions};
use crate::method::Method;
use crate::plan::Step;

/// As Helm writes it.
pub(crate) fn namespace_object(name: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": {"name": name}}})
}

impl Executor {
    pub async fn create_namespace(&self, name: &str) -> Result<()> {
        let mut target = Target::new(&Resource::new("v1", "Namespace", "namespaces", false), "", name);
        target.content = namespace_object(name);
        match self.client.get(&target).await {
            Ok(None) => {
                let step = Step::outside_manifest(target, None);
                let method = Method { server_side: true, ..Method::default() };
                self.apply(&step, method, &Ledger::default()).await.map(drop)
            }
            Ok(Some(_)) => Ok(()),
            // Whoever may neither read nor create it may still have rights within it.
            Err(error) if error.code == ErrorCode::Forbidden => {
                if self.client.create(&target, &target.content, WriteOptions::default()).await.is_ok() {
                    self.report.note(&target.id, Action::Created);
                }
                Ok(())
            }
            Err(error) => Err(error),
        }
    }
}
