use charthouse_chart::parse_objects;
use charthouse_check::diff::diff_manifests;
use charthouse_check::secrets::{holds_secret, secret_data};
use charthouse_model::{Limits, ManifestDiffRequest, may_be_secret};
use serde_json::{Value as Json, json};

fn table() -> impl Iterator<Item = &'static str> {
    let (_, documents) = include_str!("secret_documents.yaml").split_once("`empty`.\n").unwrap();
    documents.split("---\n")
}

fn parsed(text: &str) -> Json {
    parse_objects("case", text.as_bytes(), Limits::default()).unwrap().remove(0).content
}

#[test]
fn a_document_holds_a_secret_wherever_it_stands() {
    for text in table() {
        assert_eq!(holds_secret(&parsed(text)), text.contains("hunter2") || text.contains("name: empty}"), "{text}");
    }
}

#[test]
fn the_secret_data_is_all_that_is_secret_and_no_more() {
    for text in table() {
        let data = json!(secret_data(&parsed(text))).to_string();
        assert_eq!(data.matches("hunter2").count(), text.matches("hunter2").count(), "{text}");
        assert!(!data.contains("visible"), "{text}");
    }
}

#[test]
fn a_diff_hides_the_data_but_not_that_it_changes() {
    let diff = |old: &str, new: &str| {
        let diff = diff_manifests(old.as_bytes(), new.as_bytes(), &ManifestDiffRequest::default()).unwrap();
        assert!(!format!("{diff:?}").contains("hunter"), "{diff}");
        diff
    };
    for text in table() {
        for (old, new) in [("", text), (text, "")] {
            assert_eq!(diff(old, new).unified.contains("visible"), text.contains("visible"), "{text}");
        }
        let changes = diff(text, &text.replace("hunter2", "hunter3")).changes;
        // A list is not an object of the cluster, so its own annotations change nothing.
        assert_eq!(!changes.is_empty(), text.contains("hunter2") && !text.contains("copy-on-list"), "{text}");
        assert!(changes.iter().flat_map(|change| &change.fields).all(|field| field.masked), "{text}");
    }
}

#[test]
fn an_excerpt_hides_the_data() {
    for text in table() {
        for (offset, _) in text.match_indices("hunter2") {
            assert!(may_be_secret(text.as_bytes(), offset), "{text}");
        }
    }
}

#[test]
fn what_is_nested_too_deep_to_read_is_secret() {
    let deep = (0..100).fold(json!({"data": {"a": "hunter2"}}), |item, _| json!({"kind": "List", "items": [item]}));
    assert!(holds_secret(&deep));
    assert!(json!(secret_data(&deep)).to_string().contains("hunter2"));
}
