//! `index.yaml`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use crate::typed_yaml::{Text, or_default};

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct IndexFile {
    pub api_version: Text,
    #[serde(deserialize_with = "or_default")]
    pub entries: BTreeMap<String, Versions>,
    pub generated: Text,
}

/// Those of one chart. The list and each of its entries may be null.
pub type Versions = Option<Vec<Option<Entry>>>;

/// One version of a chart.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Entry {
    pub name: Text,
    pub version: Text,
    #[serde(skip_serializing_if = "Text::is_empty")]
    pub app_version: Text,
    #[serde(skip_serializing_if = "Text::is_empty")]
    pub description: Text,
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
    pub keywords: Vec<Text>,
    #[serde(deserialize_with = "or_default")]
    pub urls: Vec<Text>,
    #[serde(skip_serializing_if = "Text::is_empty")]
    pub digest: Text,
    #[serde(skip_serializing_if = "Text::is_empty")]
    pub created: Text,
    /// The rest of the chart's metadata, which a merge carries over.
    #[serde(flatten)]
    others: Map<String, Json>,
}

impl Entry {
    /// Helm tries no other than the first.
    pub fn url(&self) -> Option<&str> {
        self.urls.first().map(|url| url.0.as_str()).filter(|url| !url.is_empty())
    }
}
