//! What a cluster has from the start, and what a test does to it directly, past any fault of requests.

use charthouse_model::release::ObjectQuery;
use charthouse_model::{Error, ErrorCode, Result};
use serde_json::{Value, json};

use crate::State;
use crate::controllers::EXTERNAL_ADDRESS;
use crate::json::text;
use crate::refusal::Refusal;
use crate::selector::Selector;
use crate::store::Address;
use crate::write::{Edit, Write};

/// The field managers of what a test puts, and of what the cluster makes itself.
const TEST: &str = "test";
const CONTROLLER: &str = "kube-controller-manager";

impl State {
    pub fn furnish(&mut self, namespaces: impl Iterator<Item = String>) -> Result<()> {
        for name in ["default", "kube-system"].map(str::to_owned).into_iter().chain(namespaces) {
            self.ensure_namespace(&name)?;
        }
        let status = json!({
            "conditions": [{"type": "Ready", "status": "True"}],
            "addresses": [{"type": "InternalIP", "address": EXTERNAL_ADDRESS}],
        });
        let node = json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "node"}, "status": status});
        self.seed(node, "", CONTROLLER)?;
        Ok(())
    }

    pub fn furnish_namespace(&mut self, name: &str) -> Result<(), Refusal> {
        let account = json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "default"}});
        self.seed(account, name, CONTROLLER).map(drop)
    }

    fn ensure_namespace(&mut self, name: &str) -> Result<(), Refusal> {
        if self.store.get(&Address::of_namespace(name)).is_none() {
            self.seed(json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}), "", TEST)?;
        }
        Ok(())
    }

    pub fn put(&mut self, object: Value, namespace: &str) -> Result<Value> {
        Ok(self.seed(object, namespace, TEST)?)
    }

    fn seed(&mut self, object: Value, namespace: &str, manager: &str) -> Result<Value, Refusal> {
        let api_version = text(&object["apiVersion"]);
        let name = text(&object["kind"]);
        let metadata = &object["metadata"];
        if api_version.is_empty() || name.is_empty() {
            return Err(Refusal::bad_request("an object needs apiVersion and kind"));
        }
        let kind = self.find_kind(|kind| kind.api_version == api_version && kind.name == name).ok_or_else(|| {
            let advice = format!("put its CRD first, or add {api_version}/{name} to the API versions");
            Refusal::bad_request(format!("the cluster does not serve {name} in {api_version}: {advice}"))
        })?;
        let namespace = Some(text(&metadata["namespace"])).filter(|own| !own.is_empty()).unwrap_or(namespace);
        let address = Address::new(&kind, namespace, text(&metadata["name"]));
        if kind.is_namespaced {
            self.ensure_namespace(&address.namespace)?;
        }
        self.write(Write { kind: &kind, address, manager, is_dry_run: false, edit: Edit::Seed(object) })
    }

    pub fn objects(&self, query: &ObjectQuery, namespace: &str) -> Result<Vec<Value>> {
        Ok(self.matching(query, namespace)?.into_iter().map(|(_, object)| object.clone()).collect())
    }

    pub fn remove(&mut self, query: &ObjectQuery, namespace: &str) -> Result<usize> {
        if query.kind.is_empty() {
            return Err(Error::new(ErrorCode::InvalidRequest, "name the kind of the objects to remove"));
        }
        let addresses: Vec<_> =
            self.matching(query, namespace)?.into_iter().map(|(address, _)| address.clone()).collect();
        addresses.iter().for_each(|address| self.delete(address));
        self.finish_deletions();
        Ok(addresses.len())
    }

    /// Refuses `configmaps` for `ConfigMap`, which would match nothing. An unknown kind may come with a later CRD.
    pub fn check_kind(&self, name: &str) -> Result<()> {
        if name.is_empty() || self.find_kind(|kind| kind.name == name).is_some() {
            return Ok(());
        }
        let meant = self.find_kind(|kind| [&kind.name, &kind.plural].iter().any(|own| own.eq_ignore_ascii_case(name)));
        meant.map_or(Ok(()), |meant| {
            Err(Error::new(
                ErrorCode::InvalidRequest,
                format!("there is no kind {name:?}; did you mean {}?", meant.name),
            ))
        })
    }

    fn matching(&self, query: &ObjectQuery, namespace: &str) -> Result<Vec<(&Address, &Value)>> {
        self.check_kind(&query.kind)?;
        let selector = Selector::new(&query.selector, "")?;
        let namespace = query.namespace.as_deref().filter(|own| !own.is_empty()).unwrap_or(namespace);
        let is_meant = |(address, object): &(&Address, &Value)| {
            [(&query.kind, &address.kind), (&query.name, &address.name)]
                .iter()
                .all(|(wanted, own)| wanted.is_empty() || wanted == own)
                && (query.all_namespaces || address.namespace.is_empty() || address.namespace == namespace)
                && selector.matches(object)
        };
        Ok(self.store.all().filter(is_meant).collect())
    }
}
