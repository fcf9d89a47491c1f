use serde::{Deserialize, Serialize};

const MIB: u64 = 1 << 20;

/// Bounds on what a chart may cost. Passing one gives the error `"limit_exceeded"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Limits {
    /// Bytes of all of a chart's files, unpacked, subcharts included.
    pub chart_size: u64,
    /// Bytes of any one file of a chart, unpacked.
    pub file_size: u64,
    /// Nesting of maps and lists, in YAML, JSON, TOML and values that templates build. At most 1,000.
    pub value_depth: u32,
    /// Nodes that the aliases of one YAML document may expand to.
    pub alias_nodes: u64,
    /// Nesting of `include`, `template` and `tpl` calls.
    pub template_depth: u32,
    /// Steps of work in one render. A step is about one template instruction.
    pub work: u64,
    /// Bytes of strings, lists and maps that one render may build.
    pub memory: u64,
    /// Bytes of one render's output, and of any one string.
    pub output_size: u64,
}

impl Limits {
    /// The most that [`Self::value_depth`] can be raised to: walking a value uses the host's stack.
    pub const MAX_VALUE_DEPTH: u32 = 1000;
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            chart_size: 100 * MIB,
            file_size: 20 * MIB,
            value_depth: 500,
            alias_nodes: 1_000_000,
            template_depth: 100_000,
            work: 100_000_000,
            memory: 384 * MIB,
            output_size: 64 * MIB,
        }
    }
}
