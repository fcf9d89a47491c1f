use serde::{Deserialize, Serialize};

/// What another version of a chart does with your values. It is empty if both sides are one chart.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ValuesReport {
    /// The keys that you set and the old chart read, but the new one does not.
    pub dropped: Vec<DroppedValue>,
    /// The defaults that differ, that you do not override, and that reach the new side's objects.
    pub changed_defaults: Vec<ChangedDefault>,
}

/// A key that has lost its effect.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct DroppedValue {
    /// Such as `service.type`.
    pub path: String,
    /// The keys of the new chart that most likely replace it. Empty if none is like it.
    pub likely_paths: Vec<String>,
}

/// A default that differs in the new chart.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ChangedDefault {
    /// Such as `image.tag`.
    pub path: String,
    /// The old default; null if there was none.
    pub old: serde_json::Value,
    /// The new default; null if there is none.
    pub new: serde_json::Value,
    /// Whether the values are placeholders, as they may be secret.
    pub masked: bool,
}
