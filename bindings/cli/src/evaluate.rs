//! The Go templates that flags give.

use charthouse::{Chart, Host, LoadOptions, Metadata, RenderRequest, Result, SystemHost, Values};
use serde_json::{Value as Json, json};

/// Runs a Go template on some data.
pub fn evaluate(template: &str, data: &Json) -> Result<String> {
    // `tpl` takes only a map, so a list becomes the dot within.
    let (template, data) = match data {
        Json::Array(_) => (format!("{{{{ range $.lists }}}}{template}{{{{ end }}}}"), &json!({ "lists": [data] })),
        _ => (template.to_owned(), data),
    };
    let mut request = RenderRequest::default();
    let values = [("text".to_owned(), template.into()), ("data".to_owned(), data.to_string().into())];
    request.values.push(Values::Map(values.into_iter().collect()));
    let file = ("text", "{{ tpl .Values.text (fromJson .Values.data) }}");
    render("--template", file, &request, &SystemHost::default())
}

/// Runs the template of a flag as the only one of a chart.
pub fn evaluate_alone(flag: &str, template: &str, host: &dyn Host) -> Result<String> {
    render(flag, ("name", template), &RenderRequest::default(), host)
}

fn render(flag: &str, file: (&str, &str), request: &RenderRequest, host: &dyn Host) -> Result<String> {
    let mut options = LoadOptions::default();
    options.metadata = Some(Metadata::new(flag, "0.0.0"));
    let files = Chart::from_files_with([file], &options)?.render_files_with(request, host)?;
    Ok(files.into_iter().map(|file| file.text).collect())
}
