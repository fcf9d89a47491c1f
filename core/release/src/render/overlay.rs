//! Shows `lookup` the release's own Secrets and ConfigMaps as they once were, or as a repair will leave them.

use std::collections::{HashMap, HashSet};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use charthouse_check::diff::is_hook;
use charthouse_check::randomness::can_keep_values;
use charthouse_model::{LookupQuery, Object};
use serde_json::Value as Json;

use crate::view::KubeObject;

/// The arguments of the `lookup` that finds an object.
pub(super) type Address = [String; 4];

pub(super) fn address_of(object: &Object, namespace: &str) -> Address {
    let namespace = if object.namespace.is_empty() { namespace } else { &object.namespace };
    [&object.api_version, &object.kind, namespace, &object.name].map(str::to_owned)
}

#[derive(Clone, Default)]
pub(super) struct Overlay {
    hidden: HashSet<Address>,
    /// What is found in place of an object that is missing.
    restored: HashMap<Address, Json>,
}

impl Overlay {
    pub fn hide(&mut self, objects: &[&Object], namespace: &str) {
        self.hidden.extend(objects.iter().map(|object| address_of(object, namespace)));
    }

    pub fn restore(&mut self, stored: &[Object], namespace: &str) {
        let restorable = stored.iter().filter(|object| can_keep_values(object) && !is_hook(object));
        self.restored.extend(restorable.map(|object| (address_of(object, namespace), as_served(object))));
    }

    pub fn apply(&self, query: &LookupQuery<'_>, mut found: Option<Json>) -> Option<Json> {
        let address = |namespace: &str, name: &str| [query.api_version, query.kind, namespace, name].map(str::to_owned);
        if !query.name.is_empty() {
            let address = address(query.namespace, query.name);
            return found.or_else(|| self.restored.get(&address).cloned()).filter(|_| !self.hidden.contains(&address));
        }
        if let Some(Json::Array(items)) = found.as_mut().and_then(|list| list.get_mut("items")) {
            items.retain(|item| !self.hidden.contains(&address(item.namespace(), item.name())));
        }
        found
    }
}

/// The server folds `stringData` into `data`.
fn as_served(object: &Object) -> Json {
    let mut content = object.content.clone();
    if let Json::Object(fields) = &mut content
        && let Some(Json::Object(plain)) = fields.remove("stringData")
    {
        let mut data = fields.get("data").and_then(Json::as_object).cloned().unwrap_or_default();
        for (key, text) in plain {
            data.insert(key, BASE64_STANDARD.encode(text.as_str().unwrap_or_default()).into());
        }
        fields.insert("data".into(), data.into());
    }
    content
}
