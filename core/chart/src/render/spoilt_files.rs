//! Names a file that an editor or an archiver has spoilt. The failure that it causes may be far from it.

use charthouse_model::{Error, ErrorCode, wide_encoding};

use super::jinja::{EXTENSION, JINJA_HELP, is_jinja};
use crate::load::{APPLE_DOUBLE_HELP, is_apple_double};
use crate::values::Node;

pub fn with_likely_cause(mut error: Error, root: &Node<'_>) -> Error {
    use ErrorCode::{InvalidManifest, InvalidSchema, TemplateExecution, TemplateSyntax};
    if matches!(error.code, InvalidManifest | InvalidSchema | TemplateExecution | TemplateSyntax)
        && let Some(diagnostic) = error.diagnostics.first_mut()
    {
        let is_unasked =
            diagnostic.file.as_ref().is_some_and(|file| file.ends_with(EXTENSION) && is_read_as_go(root, file));
        diagnostic.help = find(root).or(is_unasked.then(|| JINJA_HELP.to_owned())).or(diagnostic.help.take());
    }
    error
}

/// `file` starts with the name of the node's chart.
fn is_read_as_go(node: &Node<'_>, file: &str) -> bool {
    let below = file.split_once('/').and_then(|(_, within)| within.strip_prefix("charts/"));
    let child = |path: &str| node.children.iter().find(|child| path.split('/').next() == Some(child.name));
    below.map_or(!is_jinja(node.chart, file), |path| child(path).is_some_and(|child| is_read_as_go(child, path)))
}

fn find(node: &Node<'_>) -> Option<String> {
    let schema = node.chart.schema_text.as_deref().map(|text| ("values.schema.json", text));
    let mut files = node.chart.template_files().map(|file| (file.path.as_str(), &file.data[..])).chain(schema);
    let own = files.find_map(|(path, data)| match wide_encoding(data) {
        Some(encoding) => Some(format!("{path} is saved as {encoding}; save it as UTF-8")),
        None => is_apple_double(path).then(|| format!("{path} {APPLE_DOUBLE_HELP}")),
    });
    let advice = own.or_else(|| node.children.iter().find_map(|child| Some(format!("charts/{}", find(child)?))))?;
    Some(format!("{}/{advice}", node.name))
}
