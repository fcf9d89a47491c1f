//! What every check of lint is handed, and two conversions that most of them need.

use charthouse_chart::Inspection;
use charthouse_model::IpFamily;

use super::sources::Text;

/// The render under inspection.
pub type Run<'r, 'a> = &'r Inspection<'r, 'a>;

/// What the caller supplies to check against.
#[derive(Clone, Default)]
pub struct Given {
    pub schemas: Vec<Text>,
    pub crds: Vec<Text>,
    pub ip_families: Vec<IpFamily>,
    /// Whether the caller's values are meant for this chart, rather than for its parent.
    pub owns_values: bool,
    /// Whether `crds` also has those of the chart's files, which need not be read again.
    pub has_all_crds: bool,
    /// Whether only one template is rendered, so that nothing can be said across objects.
    pub is_partial: bool,
}

/// Empty for bytes that are not UTF-8, which no name or key that lint knows can be.
pub fn utf8(bytes: &[u8]) -> &str {
    std::str::from_utf8(bytes).unwrap_or_default()
}

pub fn borrowed(path: &[String]) -> Vec<&str> {
    path.iter().map(String::as_str).collect()
}
