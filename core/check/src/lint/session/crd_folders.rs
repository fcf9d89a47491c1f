//! Folders of CustomResourceDefinitions, which often hold other files too.

use charthouse_chart::parse_objects;
use charthouse_model::{Error, ErrorCode, Host, Limits, Result, SchemaSource};
use memchr::memmem;
use serde_json::Value as Json;

const KIND: &str = "CustomResourceDefinition";

pub fn is_manifest(path: &str) -> bool {
    let extension = path.rsplit('.').next().unwrap_or_default();
    ["yaml", "yml", "json"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// The sources with their files and folders read.
pub fn expand(sources: &[SchemaSource], host: &dyn Host, limits: Limits) -> Result<Vec<SchemaSource>> {
    let mut all = Vec::new();
    for source in sources {
        let SchemaSource::File(path) = source else {
            all.push(source.clone());
            continue;
        };
        let Some(mut names) = host.list_folder(path) else {
            // It may be a pipe, and lint may run more than once.
            let text = String::from_utf8(host.read_file(path)?);
            all.push(
                text.map_or_else(|_| source.clone(), |text| SchemaSource::Yaml { text, name: Some(path.clone()) }),
            );
            continue;
        };
        names.sort_unstable();
        let paths =
            names.iter().filter(|name| is_manifest(name)).map(|name| format!("{}/{name}", path.trim_end_matches('/')));
        all.extend(definitions(path, paths.map(|path| Ok((path.clone(), host.read_file(&path)?))), limits)?);
    }
    Ok(all)
}

/// Those in the files of one folder, each of which comes with its name.
pub fn definitions(
    folder: &str,
    files: impl Iterator<Item = Result<(String, Vec<u8>)>>,
    limits: Limits,
) -> Result<Vec<SchemaSource>> {
    let mut all = Vec::new();
    for file in files {
        let (name, text) = file?;
        if memmem::find(&text, KIND.as_bytes()).is_none() && charthouse_model::wide_encoding(&text).is_none() {
            continue;
        }
        for mut content in parse_objects(&name, &text, limits)?.into_iter().map(|object| object.content) {
            let objects = content
                .get_mut("items")
                .and_then(Json::as_array_mut)
                .map(std::mem::take)
                .unwrap_or_else(|| vec![content]);
            let is_definition = |object: &Json| object["kind"] == KIND;
            all.extend(
                objects
                    .into_iter()
                    .filter(is_definition)
                    .filter_map(|it| if let Json::Object(map) = it { Some(SchemaSource::Map(map)) } else { None }),
            );
        }
    }
    if all.is_empty() {
        return Err(Error::located(ErrorCode::InvalidSchema, format!("it holds no {KIND}"), |it| it.in_file(folder)));
    }
    Ok(all)
}
