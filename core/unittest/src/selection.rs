//! How a suite names templates.

use charthouse_template::Pattern;
use charthouse_value::Heap;

use crate::files::join;
use crate::suite::Suite;

/// What a wildcard takes, folders included.
const WILD: &str = r"[0-9a-zA-Z_/.\-]";

/// The path that a name stands for in the chart `route`. It may leave out `templates/`.
pub fn full_path(route: &str, name: &str) -> String {
    let has_folder = ["templates", "charts", "crds", "**"].iter().any(|start| name.starts_with(start));
    join(route, &[if has_folder { "" } else { "templates/" }, name].concat())
}

/// The templates that a suite renders.
pub struct Selection {
    included: Vec<Name>,
    excluded: Vec<Name>,
}

/// As in the plugin, a name need only be part of a path: `service` selects `serviceaccount.yaml` too.
enum Name {
    Plain(String),
    Wild(Pattern),
}

impl Selection {
    pub fn of(heap: &Heap, suite: &Suite<'_>) -> Self {
        let names = |names: &[&str]| names.iter().map(|name| Name::new(heap, full_path(suite.route, name))).collect();
        let all = || vec![Name::Plain([suite.route, "/"].concat())];
        let included = if suite.templates.is_empty() { all() } else { names(&suite.templates) };
        Self { included, excluded: names(&suite.excluded_templates) }
    }

    pub fn has(&self, heap: &Heap, path: &str) -> bool {
        let is_meant = |name: &Name| match name {
            Name::Plain(text) => path.contains(text),
            Name::Wild(pattern) => pattern.is_found_in(heap, path.as_bytes()) == Ok(true),
        };
        self.included.iter().any(is_meant) && !self.excluded.iter().any(is_meant)
    }
}

impl Name {
    fn new(heap: &Heap, path: String) -> Self {
        if !path.contains('*') {
            return Self::Plain(path);
        }
        let within = |part: &str| {
            part.split('*').map(|text| format!(r"\Q{text}\E")).collect::<Vec<_>>().join(&format!("{WILD}*"))
        };
        let source = path.split("**").map(within).collect::<Vec<_>>().join(&format!("{WILD}+"));
        Pattern::new(heap, source.as_bytes()).map_or(Self::Plain(path), Self::Wild)
    }
}
