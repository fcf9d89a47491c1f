use serde::{Deserialize, Serialize};

/// How often each line and each branch of a chart's templates ran.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Coverage {
    /// By path, with the templates that never ran. One that does not parse is left out.
    pub files: Vec<FileCoverage>,
    /// The lines of all files.
    pub lines: Reached,
    /// The branches of all files.
    pub branches: Reached,
}

/// How many of some lines or branches ran.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Reached {
    /// Those that ran at least once.
    pub reached: u32,
    /// All that there are.
    pub total: u32,
}

/// The counts of one template file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct FileCoverage {
    /// As packaged, such as `app/charts/db/templates/secret.yaml`. The aliases of a subchart count together.
    pub file: String,
    /// The lines that write text or compute something, in order. Blank lines, template comments, `define`, `else` and
    /// `end` do not count.
    pub lines: Vec<LineCoverage>,
    /// By block, and within a block as they are written.
    pub branches: Vec<BranchCoverage>,
    /// The file's `define`s or Jinja macros, in order.
    pub helpers: Vec<HelperCoverage>,
}

/// How often a line ran.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct LineCoverage {
    /// From 1.
    pub line: u32,
    /// How often it ran. If its parts differ, the highest count.
    pub count: u64,
    /// The helper that the line belongs to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub helper: Option<String>,
}

/// How often one arm of an `if`, `with`, `range` or `for` was taken.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct BranchCoverage {
    /// The line of the arm's keyword. An `else` that is not written stands at the start of its block.
    pub line: u32,
    /// In characters, from 1.
    pub column: u32,
    /// The number of the block in its file, from 0. The arms of one block share it.
    pub block: u32,
    /// Which arm it is.
    pub kind: BranchKind,
    /// Whether the template spells the arm out. A block without an `else` still has the case that nothing runs.
    pub written: bool,
    /// A loop counts once, however many items it has.
    pub count: u64,
    /// The helper that the branch belongs to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub helper: Option<String>,
    /// The smallest values that take the branch. They are given on request, for a branch that your values do not take.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reached_with: Option<Scenario>,
}

/// The arms that a block can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum BranchKind {
    /// The condition of an `if` holds.
    If,
    /// The condition of an `else if`, `else with` or `elif` holds.
    ElseIf,
    /// The value of a `with` is not empty.
    With,
    /// A `range` or `for` has items.
    Range,
    /// No condition of the block holds.
    Else,
    /// A `range` or `for` has no item.
    Empty,
}

/// How often a helper was called.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct HelperCoverage {
    /// As `include` names it.
    pub name: String,
    /// The line of its `define`.
    pub line: u32,
    /// The number of calls.
    pub count: u64,
}

/// What to add to a request so that a render takes another branch.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Scenario {
    /// YAML for one more layer over the request's values. It never repeats those, as they may be secret. Empty if none
    /// is needed.
    pub values: String,
    /// The Kubernetes version, if another one is needed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kube_version: Option<String>,
    /// Further entries of `.Capabilities.APIVersions`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub api_versions: Vec<String>,
    /// Whether the render must be an upgrade.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_upgrade: bool,
}

impl Coverage {
    /// Adds up the files. To leave some out, such as those of subcharts, make another from the rest.
    pub fn new(files: Vec<FileCoverage>) -> Self {
        let lines = Reached::of(files.iter().flat_map(|file| &file.lines).map(|line| line.count));
        let branches = Reached::of(files.iter().flat_map(|file| &file.branches).map(|branch| branch.count));
        Self { files, lines, branches }
    }
}

impl Reached {
    /// Of the lines or branches with these counts.
    pub fn of(counts: impl IntoIterator<Item = u64>) -> Self {
        let add = |sum: Self, count| Self { reached: sum.reached + u32::from(count > 0), total: sum.total + 1 };
        counts.into_iter().fold(Self::default(), add)
    }

    /// From 0 to 100, and 100 if there is nothing to reach.
    pub fn percent(self) -> f64 {
        if self.total == 0 { 100.0 } else { f64::from(self.reached) * 100.0 / f64::from(self.total) }
    }
}

/// The percentage with one decimal, rounded down so that 100% means all.
impl std::fmt::Display for Reached {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let tenths = (u64::from(self.reached) * 1000).checked_div(self.total.into()).unwrap_or(1000);
        write!(f, "{}.{}%", tenths / 10, tenths % 10)
    }
}

impl Scenario {
    /// As the keys of a unit test.
    #[doc(hidden)]
    pub fn as_test(&self) -> String {
        let indented = |text: &str| text.lines().map(|line| format!("  {line}\n")).collect::<String>();
        let mut capabilities = String::new();
        if let Some(version) = &self.kube_version {
            let numbers = ["majorVersion", "minorVersion"].into_iter().zip(version.trim_start_matches('v').split('.'));
            capabilities.extend(numbers.map(|(key, number)| format!("{key}: {number}\n")));
        }
        if !self.api_versions.is_empty() {
            capabilities += &format!("apiVersions: {:?}\n", self.api_versions);
        }
        let release = if self.is_upgrade { "upgrade: true" } else { "" };
        let parts = [("set", &*self.values), ("capabilities", &capabilities), ("release", release)].into_iter();
        let text: String = parts
            .filter(|(_, text)| !text.is_empty())
            .map(|(key, text)| format!("{key}:\n{}", indented(text)))
            .collect();
        if text.is_empty() { "set: {}\n".into() } else { text }
    }
}

impl FileCoverage {
    /// The lines and the branches of one helper, or with `None` of the whole file.
    pub fn reached(&self, helper: Option<&str>) -> [Reached; 2] {
        let is_within = |own: &Option<String>| helper.is_none() || own.as_deref() == helper;
        [
            Reached::of(self.lines.iter().filter(|line| is_within(&line.helper)).map(|line| line.count)),
            Reached::of(self.branches.iter().filter(|branch| is_within(&branch.helper)).map(|branch| branch.count)),
        ]
    }

    #[doc(hidden)]
    pub fn new(
        file: String,
        lines: Vec<LineCoverage>,
        branches: Vec<BranchCoverage>,
        helpers: Vec<HelperCoverage>,
    ) -> Self {
        Self { file, lines, branches, helpers }
    }
}

impl LineCoverage {
    #[doc(hidden)]
    pub fn new(line: u32, count: u64, helper: Option<String>) -> Self {
        Self { line, count, helper }
    }
}

impl BranchCoverage {
    /// Which way through its block it is, such as "the case that the condition holds".
    #[doc(hidden)]
    pub fn describe(&self) -> &'static str {
        match self.kind {
            BranchKind::If | BranchKind::ElseIf => "the case that the condition holds",
            BranchKind::With => "the case that the value is set",
            BranchKind::Range => "the case that the loop has items",
            BranchKind::Else if self.written => "this `else`",
            BranchKind::Else => "the case that the block is passed over",
            BranchKind::Empty => "the case that the loop has no item",
        }
    }

    #[doc(hidden)]
    pub fn new((line, column): (u32, u32), block: u32, kind: BranchKind, written: bool, count: u64) -> Self {
        Self { line, column, block, kind, written, count, helper: None, reached_with: None }
    }
}

impl HelperCoverage {
    #[doc(hidden)]
    pub fn new(name: String, line: u32, count: u64) -> Self {
        Self { name, line, count }
    }
}
