//! The name under which fields are written.

use std::sync::Arc;

use charthouse_model::Result;

use crate::failure::invalid_request;
use crate::view::FieldsEntry;

/// The default, so that either tool can change what the other applied.
const HELM: &str = "helm";
const LONGEST_NAME: usize = 128;

#[derive(Clone, Debug, Default)]
pub(crate) struct Manager(Option<Arc<str>>);

impl Manager {
    pub fn new(name: Option<&str>) -> Result<Self> {
        match name.filter(|name| !name.is_empty()) {
            Some(name) if name.len() > LONGEST_NAME || name.contains(char::is_control) => {
                Err(invalid_request(format!("a field manager has at most {LONGEST_NAME} printable characters")))
            }
            name => Ok(Self(name.map(Arc::from))),
        }
    }

    pub fn name(&self) -> &str {
        self.0.as_deref().unwrap_or(HELM)
    }

    /// What Helm has written counts as ours under any name, or a release could not change its manager.
    pub fn is_ours(&self, name: &str) -> bool {
        name == HELM || name == self.name()
    }

    /// As [`Self::is_ours`], for an entry of `managedFields`.
    pub fn wrote(&self, entry: &FieldsEntry<'_>) -> bool {
        self.is_ours(entry.manager)
    }
}
