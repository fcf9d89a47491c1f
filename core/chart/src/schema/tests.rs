//! What a comparison with Helm cannot show: our wording, the host's part, and limits.

use std::cell::RefCell;

use charthouse_model::Limits;
use charthouse_value::json;

use super::*;

/// Serves fixed documents from memory, and notes what it was asked for.
#[derive(Default)]
struct Shelf {
    documents: &'static [(&'static str, &'static str)],
    asked: RefCell<Vec<String>>,
}

impl Shelf {
    fn fetch_schema(&self, url: &str) -> Option<Vec<u8>> {
        self.asked.borrow_mut().push(url.into());
        self.documents.iter().find(|document| document.0 == url).map(|document| document.1.into())
    }
}

fn run(cache: &SchemaCache, host: &Shelf, schema: &str, values: &str) -> Outcome<Vec<String>> {
    let mut limits = Limits::default();
    limits.work = 2_000_000;
    let heap = Heap::new(limits);
    let values = json::read(&heap, values.as_bytes()).unwrap().as_table().unwrap();
    let violations = validate(cache, schema.as_bytes(), &heap, values, &|url| Ok(host.fetch_schema(url)))?;
    Ok(violations.iter().map(|violation| format!("{} {}", violation.path.join("."), violation.message)).collect())
}

fn check(schema: &str, values: &str) -> Outcome<Vec<String>> {
    run(&SchemaCache::default(), &Shelf::default(), schema, values)
}

#[test]
fn each_violation_names_its_place_and_demand() {
    for (schema, value, expected) in [
        (r#"{"type": ["null", "integer"]}"#, r#""secret""#, "a must be an integer or null, not a string"),
        (r#"{"enum": ["x", 1, null]}"#, r#""secret""#, r#"a must be "x", 1 or null"#),
        (r#"{"pattern": "^x"}"#, r#""secret""#, "a must match the pattern ^x"),
        (r#"{"maxLength": 1}"#, r#""secret""#, "a must have at most 1 character"),
        (r#"{"exclusiveMinimum": 2.5}"#, "2.5", "a must be greater than 2.5"),
        (r#"{"required": ["b"]}"#, "{}", "a.b is required"),
        (r#"{"additionalProperties": false}"#, r#"{"b": 1}"#, "a.b is not allowed by the schema"),
        (r#"{"uniqueItems": true}"#, "[1, 2, 1.0]", "a.2 must not repeat item 0"),
        (
            r#"{"propertyNames": {"minLength": 2}}"#,
            r#"{"b": 1}"#,
            "a.b has a name that must have at least 2 characters",
        ),
        (r#"{"anyOf": [{"type": "string"}, {"type": "array"}]}"#, "1", "a must be a string or a list, not a number"),
        (r#"{"anyOf": [{"type": "string"}, {"required": ["b"]}]}"#, "{}", "a.b is required"),
        (r#"{"oneOf": [{}, false, {}]}"#, "1", "a must match only one alternative of oneOf, but matches both 1 and 3"),
        (r##"{"$ref": "#/properties/a"}"##, "1", "a cannot be checked: the schema's references form a loop"),
    ] {
        let found = check(&format!(r#"{{"properties": {{"a": {schema}}}}}"#), &format!(r#"{{"a": {value}}}"#));
        assert_eq!(found.unwrap(), [expected]);
    }
}

#[test]
fn violations_are_ordered_by_path() {
    let found = check(r#"{"required": ["c", "a"], "additionalProperties": false}"#, r#"{"d": 1, "b": 1}"#).unwrap();
    assert_eq!(Vec::from_iter(found.iter().map(|line| &line[..1])), ["a", "b", "c", "d"]);
}

#[test]
fn a_malformed_schema_is_refused_with_the_place() {
    let fault = check(r#"{"properties": {"a/b": {"allOf": [{"required": true}]}}}"#, "{}").unwrap_err();
    assert_eq!(fault.code(), ErrorCode::InvalidSchema);
    assert!(fault.message().contains("#/properties/a~1b/allOf/0/required"), "{fault}");
}

#[test]
fn remote_documents_come_from_the_host_once() {
    let documents = &[
        ("https://example.invalid/a/b.json", r#"{"$defs": {"x": {"$ref": "../c.json"}}}"#),
        ("https://example.invalid/c.json", r#"{"required": ["c"]}"#),
    ];
    let (cache, host) = (SchemaCache::default(), Shelf { documents, ..Shelf::default() });
    let schema = r#"{"$ref": "https://example.invalid/a/b.json#/$defs/x"}"#;
    assert_eq!(run(&cache, &host, schema, "{}").unwrap(), ["c is required"]);
    assert!(run(&cache, &host, schema, r#"{"c": 1}"#).unwrap().is_empty());
    assert_eq!(*host.asked.borrow(), [documents[0].0, documents[1].0]);
}

#[test]
fn files_are_never_asked_for_and_passwords_never_shown() {
    let host = Shelf::default();
    let fault = run(&SchemaCache::default(), &host, r#"{"$ref": "other.json"}"#, "{}").unwrap_err();
    assert_eq!((fault.code(), host.asked.borrow().len()), (ErrorCode::InvalidSchema, 0));
    let fault = check(r#"{"$ref": "https://me:secret@example.invalid/a"}"#, "{}").unwrap_err();
    assert!(fault.message().contains("https://example.invalid/a"), "{fault}");
}

#[test]
fn costly_schemas_end_at_a_limit() {
    let chain = |length: usize, link: &str| {
        let links = (0..length)
            .map(|n| format!(r#""{n}": {}"#, link.replace("NEXT", &format!(r##"{{"$ref": "#/$defs/{}"}}"##, n + 1))));
        format!(r##"{{"$ref": "#/$defs/0", "$defs": {{{}, "{length}": false}}}}"##, Vec::from_iter(links).join(","))
    };
    let nested = r#"{"not":"#.repeat(5000) + "{}" + &"}".repeat(5000);
    for schema in [chain(60, r#"{"anyOf": [NEXT, NEXT]}"#), chain(5000, "NEXT"), nested] {
        assert!(check(&schema, "{}").unwrap_err().is_limit());
    }
}
