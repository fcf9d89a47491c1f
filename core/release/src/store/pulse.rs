//! A small object beside a large record, which takes its heartbeats: etcd stores an object whole at each change.

use charthouse_model::release::Cascade;
use charthouse_model::{ErrorCode, Result};
use serde_json::json;

use super::head::HEARTBEAT;
use super::{Head, Store, holder_kind};
use crate::cluster::{Preconditions, Target, WriteOptions};

impl Store {
    fn pulse(&self) -> Target {
        Target::new(&holder_kind(&self.client), &self.home, &format!("charthouse.pulse.v1.{}", self.name))
    }

    /// The record owns its pulse, so that none is left if Helm deletes the record.
    pub(super) async fn write_pulse(&self, record: &Head, beat: String) -> Result<()> {
        let pulse = self.pulse();
        let owner = self.target(record.revision()).id;
        let object = json!({"apiVersion": "v1", "kind": pulse.id.kind, "metadata": {
            "name": pulse.id.name,
            "annotations": {HEARTBEAT: beat},
            "ownerReferences": [{"apiVersion": "v1", "kind": owner.kind, "name": owner.name, "uid": record.uid}],
        }});
        match self.client.replace(&pulse, &object, WriteOptions::default()).await {
            Err(error) if error.code == ErrorCode::NotFound => {
                self.client.create(&pulse, &object, WriteOptions::default()).await.map(drop)
            }
            written => written.map(drop),
        }
    }

    /// Changes with each beat. Empty if there is no pulse.
    pub(super) async fn read_pulse(&self) -> Result<String> {
        Ok(self.client.get(&self.pulse()).await?.as_ref().map(Head::of).unwrap_or_default().resource_version)
    }

    /// One that cannot be deleted does no harm, and goes with its record.
    pub(super) async fn delete_pulse(&self) {
        let _ = self.client.impatient().delete(&self.pulse(), Cascade::Background, &Preconditions::default()).await;
    }
}
