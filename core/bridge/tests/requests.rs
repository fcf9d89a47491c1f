use charthouse::{ErrorCode, RenderRequest, Values};
use charthouse_bridge::{from_files, read_request};

fn refusal(json: &str) -> charthouse::Error {
    read_request::<RenderRequest>(json.as_bytes()).unwrap_err()
}

#[test]
fn no_bytes_are_the_default_request() {
    assert_eq!(read_request::<RenderRequest>(b"").unwrap(), RenderRequest::default());
}

#[test]
fn errors_name_the_field() {
    for (json, expected) in [
        (r#"{"seed": -1}"#, "at seed: invalid value: integer, expected u64"),
        (r#"{"limits": {"wrok": 1}}"#, "at limits.wrok: unknown field `wrok`"),
        ("[]", "not a JSON object"),
        ("{} {}", "trailing characters"),
        ("{", "EOF"),
    ] {
        let error = refusal(json);
        assert_eq!(error.code, ErrorCode::InvalidRequest);
        assert!(error.message.contains(expected), "{json}: {error}");
    }
}

#[test]
fn errors_quote_no_value() {
    for layer in [r#"{"map": "hunter2"}"#, r#"{"map": "a\", expected hunter2"}"#, r#""password=hunter2""#] {
        let error = refusal(&format!(r#"{{"values": [{layer}]}}"#));
        assert!(error.message.contains("values[0]") && !error.message.contains("hunter2"), "{error}");
    }
}

#[test]
fn depth_is_bounded_by_our_limit_and_not_by_serde() {
    let nested = |depth| format!(r#"{{"lookup": [{}{}]}}"#, "[".repeat(depth), "]".repeat(depth));
    assert!(read_request::<RenderRequest>(nested(300).as_bytes()).is_ok());
    assert_eq!(refusal(&nested(100_000)).code, ErrorCode::LimitExceeded);
    let brackets_in_text = format!(r#"{{"name": "\"{}"}}"#, "[".repeat(2000));
    assert!(read_request::<RenderRequest>(brackets_in_text.as_bytes()).is_ok());
}

#[test]
fn floats_keep_their_last_digit() {
    let request: RenderRequest = read_request(br#"{"values": [{"map": {"x": 0.9762955717973513}}]}"#).unwrap();
    let Values::Map(map) = &request.values[0] else { panic!("not a map") };
    assert_eq!(map["x"], 0.976_295_571_797_351_3);
}

#[test]
fn file_sizes_must_add_up() {
    let contents = b"{name: app, version: 1.0.0}";
    let load =
        |size| from_files(format!(r#"{{"files": [{{"path": "Chart.yaml", "size": {size}}}]}}"#).as_bytes(), contents);
    assert_eq!(load(contents.len()).unwrap().metadata().name, "app");
    for size in [contents.len() - 1, contents.len() + 1] {
        assert_eq!(load(size).unwrap_err().code, ErrorCode::InvalidRequest);
    }
}
