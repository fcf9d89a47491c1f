//! The schemas and CRDs that the caller supplies.

use charthouse_chart::parse_objects;
use charthouse_model::{Error, ErrorCode, Host, Limits, Result, SchemaSource, Values};
use serde_json::{Value as Json, json};

/// A JSON document, and what diagnostics call it.
#[derive(Clone)]
pub struct Text {
    pub name: String,
    pub json: Vec<u8>,
}

/// Each source as a JSON schema.
pub fn read_schemas(sources: &[SchemaSource], host: &dyn Host, limits: Limits) -> Result<Vec<Text>> {
    let read = |(number, source)| {
        let (name, pointer, documents) = read(source, format!("schemas[{number}]"), host, limits)?;
        let Ok([mut document]) = <[Json; 1]>::try_from(documents) else {
            return Err(invalid(&name, "a schema must be one document"));
        };
        let is_openapi = document.get("openapi").or(document.get("swagger")).is_some();
        let pointer = match pointer {
            None if is_openapi => Some(values_schema_in(&document).map_err(|advice| invalid(&name, &advice))?),
            pointer => pointer,
        };
        if let Some(pointer) = pointer {
            document =
                pointing_to(document, &pointer).ok_or_else(|| invalid(&name, &format!("it has no {pointer}")))?;
        }
        translate_openapi(&mut document);
        Ok(Text { name, json: document.to_string().into_bytes() })
    };
    sources.iter().enumerate().map(read).collect()
}

/// Each CustomResourceDefinition of the sources. Other objects may stand between them, as in an install manifest.
pub fn read_crds(sources: &[SchemaSource], host: &dyn Host, limits: Limits) -> Result<Vec<Text>> {
    let mut crds = Vec::new();
    for (number, source) in sources.iter().enumerate() {
        let (name, _, documents) = read(source, format!("crds[{number}]"), host, limits)?;
        let objects = documents.iter().flat_map(|document| match &document["items"] {
            Json::Array(items) => &items[..],
            _ => std::slice::from_ref(document),
        });
        let before = crds.len();
        let definitions = objects.filter(|object| object["kind"] == "CustomResourceDefinition");
        crds.extend(definitions.map(|crd| Text { name: name.clone(), json: crd.to_string().into_bytes() }));
        if crds.len() == before {
            return Err(invalid(&name, "it holds no CustomResourceDefinition"));
        }
    }
    Ok(crds)
}

fn invalid(name: &str, cause: &str) -> Error {
    Error::located(ErrorCode::InvalidSchema, cause, |diagnostic| diagnostic.in_file(name))
}

/// A source's name, the JSON pointer after it, and its documents.
fn read(
    source: &SchemaSource,
    unnamed: String,
    host: &dyn Host,
    limits: Limits,
) -> Result<(String, Option<String>, Vec<Json>)> {
    let full = match source {
        SchemaSource::File(name) | SchemaSource::Yaml { name: Some(name), .. } => name,
        _ => &unnamed,
    };
    let (name, pointer) = full.find("#/").map_or((&full[..], None), |at| (&full[..at], Some(full[at + 1..].into())));
    let parse = |text: &[u8]| match parse_objects(name, text, limits) {
        Ok(objects) => Ok(objects.into_iter().map(|object| object.content).collect()),
        Err(mut error) => {
            if error.code == ErrorCode::InvalidManifest {
                error.code = ErrorCode::InvalidSchema;
                error.diagnostics.iter_mut().for_each(|diagnostic| diagnostic.code = error.code.to_string());
            }
            Err(error)
        }
    };
    let documents = match source {
        SchemaSource::Map(map) => vec![Json::Object(map.clone())],
        SchemaSource::Yaml { text, .. } => parse(text.as_bytes())?,
        SchemaSource::File(_) => parse(&host.read_file(name)?)?,
        _ => return Err(invalid(name, "this kind of source is not known")),
    };
    Ok((name.to_owned(), pointer, documents))
}

/// The only schema of an OpenAPI document, or the one that is called `values`.
fn values_schema_in(document: &Json) -> Result<String, String> {
    let home = if document.get("swagger").is_some() { "/definitions" } else { "/components/schemas" };
    let names: Vec<&String> =
        document.pointer(home).and_then(Json::as_object).into_iter().flat_map(|all| all.keys()).collect();
    let chosen = names.iter().find(|name| names.len() == 1 || name.eq_ignore_ascii_case("values"));
    chosen.map(|name| format!("{home}/{name}")).ok_or_else(|| {
        format!("none of its schemas is called Values; choose one by adding #{home}/NAME to the file's name")
    })
}

/// A schema that is the one at `pointer`, in which references to other parts of the document still lead there.
fn pointing_to(mut document: Json, pointer: &str) -> Option<Json> {
    document.pointer(pointer)?;
    let mut pending = vec![&mut document];
    while let Some(next) = pending.pop() {
        match next {
            Json::Array(items) => pending.extend(items),
            Json::Object(entries) => {
                if let Some(Json::String(target)) = entries.get_mut("$ref").filter(|target| is_local(target)) {
                    target.insert_str(1, "/x-document");
                }
                pending.extend(entries.values_mut());
            }
            _ => {}
        }
    }
    let mut schema = json!({ "$ref": format!("#/x-document{pointer}") });
    if let Some(dialect) = document.get("$schema") {
        schema["$schema"] = dialect.clone();
    }
    schema["x-document"] = document;
    Some(schema)
}

fn is_local(reference: &Json) -> bool {
    reference.as_str().is_some_and(|target| target == "#" || target.starts_with("#/"))
}

/// Says in JSON Schema's words what OpenAPI 3.0 and Kubernetes say in their own.
fn translate_openapi(document: &mut Json) {
    let names_its_dialect = document.get("$schema").is_some();
    let mut pending = vec![document];
    while let Some(next) = pending.pop() {
        match next {
            Json::Array(items) => pending.extend(items),
            Json::Object(schema) => {
                if schema.get("x-kubernetes-int-or-string") == Some(&Json::Bool(true)) {
                    schema.insert("type".into(), json!(["integer", "string"]));
                }
                if schema.get("nullable") == Some(&Json::Bool(true)) {
                    match schema.get_mut("type") {
                        Some(Json::Array(types)) if !types.contains(&"null".into()) => types.push("null".into()),
                        Some(only @ Json::String(_)) if *only != "null" => *only = json!([only.take(), "null"]),
                        _ => {}
                    }
                }
                for (flag, bound) in [("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")] {
                    if !names_its_dialect
                        && schema.get(flag).is_some_and(Json::is_boolean)
                        && schema.remove(flag) == Some(Json::Bool(true))
                        && let Some(number) = schema.remove(bound)
                    {
                        schema.insert(flag.into(), number);
                    }
                }
                let is_data = |key: &str| matches!(key, "const" | "enum" | "example" | "examples");
                pending.extend(schema.iter_mut().filter(|(key, _)| !is_data(key)).map(|(_, value)| value));
            }
            _ => {}
        }
    }
}

/// A file may be a pipe, and lint renders more than once. Each text gets the name that findings call it by.
pub fn read_once(layers: &[Values], host: &dyn Host) -> Result<Vec<Values>> {
    let read = |(number, layer): (usize, &Values)| {
        Ok(match layer {
            Values::File(path) => match String::from_utf8(host.read_file(path)?) {
                Ok(text) => {
                    Values::Yaml { text, name: Some(if path == "-" { "<stdin>".into() } else { path.clone() }) }
                }
                Err(_) => layer.clone(),
            },
            Values::Yaml { text, name: None } => {
                Values::Yaml { text: text.clone(), name: Some(format!("values[{number}]")) }
            }
            _ => layer.clone(),
        })
    };
    layers.iter().enumerate().map(read).collect()
}
