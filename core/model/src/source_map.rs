use serde::{Deserialize, Serialize};

use crate::Frame;

/// A manifest, and where each of its lines comes from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct SourceMap {
    /// The manifest that the map describes. Another render gives the same one if both have the same seed.
    pub manifest: String,
    /// In the manifest's order. Blank lines, separators, `# Source:` comments and `crds/` have no entry.
    pub lines: Vec<LineOrigin>,
}

/// The place in a template that wrote the start of a line.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct LineOrigin {
    /// The line of the manifest, from 1.
    pub manifest_line: u32,
    /// The template or helper, named as in `# Source:` comments.
    pub file: String,
    /// The line in that file, from 1.
    pub line: u32,
    /// The column, in characters from 1.
    pub column: u32,
    /// The `include`, `template` and `tpl` calls that led to the place, innermost first.
    pub stack: Vec<Frame>,
    /// The values that went into the line. Those that only chose a branch are not among them.
    pub values: Vec<ValueOrigin>,
}

/// A value that a template read, and who supplied it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ValueOrigin {
    /// The keys that lead to it from the root chart's values. A list index is in decimal.
    pub path: Vec<String>,
    /// A chart's `values.yaml` or a layer's name; none if nothing supplies the value.
    pub file: Option<String>,
    /// The line of its key, from 1; none in a layer that has no text.
    pub line: Option<u32>,
}
