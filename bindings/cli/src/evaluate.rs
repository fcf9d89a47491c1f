//! The Go templates that flags give.

use charthouse::{Chart, LoadOptions, Metadata, RenderRequest, Result, Values};
use serde_json::{Value as Json, json};

/// Runs a Go template on some data.
pub fn evaluate(template: &str, data: &Json) -> Result<String> {
    let mut options = LoadOptions::default();
    options.metadata = Some(Metadata::new("--template", "0.0.0"));
    let chart = Chart::from_files_with([("text", "{{ tpl .Values.text (fromJson .Values.data) }}")], &options)?;
    // `tpl` takes only a map, so a list becomes the dot within.
    let (template, data) = match data {
        Json::Array(_) => (format!("{{{{ range $.lists }}}}{template}{{{{ end }}}}"), &json!({ "lists": [data] })),
        _ => (template.to_owned(), data),
    };
    let mut request = RenderRequest::default();
    let values = [("text".to_owned(), template.into()), ("data".to_owned(), data.to_string().into())];
    request.values.push(Values::Map(values.into_iter().collect()));
    Ok(chart.render_files(&request)?.into_iter().map(|file| file.text).collect())
}
