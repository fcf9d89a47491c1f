use charthouse_model::Limits;
use charthouse_value::yaml::{self, Head};
use charthouse_value::{Dict, Heap, List, ListType, Value};

fn heap_with(change: impl FnOnce(&mut Limits)) -> Heap {
    let mut limits = Limits::default();
    change(&mut limits);
    Heap::new(limits)
}

#[test]
fn errors_name_the_place_and_none_of_the_values() {
    // Each case has `^` before the place of the fault.
    for (marked, words) in [
        ("a: secret^: b\n", "cannot start a value"),
        ("a: 1\n^secret\nb: 2\n", "`:` is missing"),
        ("a: 1\n---\nb: ^*secret\n", "no earlier anchor"),
        ("a:\n^\tb: secret\n", "tab"),
        ("a: \"secret^\\q\"\n", "unknown escape"),
        ("a: secret^\x1b\n", "control character"),
        ("a: secret^\0\n", "NUL byte"),
        ("a: !!int ^secret\n", "does not fit its tag"),
        ("a: secret\nb: ^.inf\n", "infinity"),
        ("a: 1\n^~: secret\n", "cannot be null"),
        ("a: {^{ secret }}\n", "cannot be a map"),
        ("a: 1\n^--- secret\n", "only a comment"),
        ("# note\n^- secret\n", "must be a map, but is a list"),
        ("a: &secret [^*secret]\n", "inside the node"),
    ] {
        let text = marked.replace('^', "");
        let error = yaml::read_values(&Heap::default(), text.as_bytes()).err().unwrap();
        let message = error.fault.message();
        assert_eq!(Some(error.offset), marked.find('^'), "{marked:?}");
        assert!(message.contains(words) && !message.contains("secret"), "{marked:?}: {message}");
    }
}

#[test]
fn an_unclosed_construct_is_the_context_of_its_error() {
    for (text, start) in [("a: 'b\nc: d\n", 3), ("a: [b\nc: d\n", 3)] {
        assert_eq!(yaml::read(&Heap::default(), text.as_bytes()).unwrap_err().context_offset, Some(start));
    }
}

#[test]
fn keys_are_inserted_in_byte_order() {
    let heap = Heap::default();
    let table = yaml::read_table(&heap, b"b: 1\na10: 2\nB: 3\na9: 4\nb: 5\n").unwrap();
    let entries: Vec<_> = table.iter().map(|(key, value)| format!("{} {value:?}", key.text.escape_ascii())).collect();
    assert_eq!(entries, ["B 3.0", "a10 2.0", "a9 4.0", "b 5.0"]);
}

#[test]
fn an_object_keeps_its_integers() {
    let heap = Heap::default();
    let Ok(Value::List(list)) = yaml::read_object(&heap, b"[9007199254740993, 0xffffffffffffffff, 1.10, on, ~]") else {
        panic!("not a list")
    };
    let texts: Vec<_> = list.iter().map(|item| yaml::coerce_to_string(item).unwrap_or_default()).collect();
    assert_eq!(texts, ["9007199254740993", "18446744073709551615", "1.1", "true", ""]);
}

#[test]
fn an_alias_is_a_copy() {
    let heap = Heap::default();
    let table = yaml::read_table(&heap, b"a: &x {k: 1}\nb: *x\n").unwrap();
    table.get("a").unwrap().as_table().unwrap().remove("k");
    assert!(table.get("b").unwrap().as_table().unwrap().contains("k"));
}

#[test]
fn a_head_has_its_fields_and_only_helms_annotations() {
    let text = "apiVersion: v1\nKIND: Pod\nspec: {name: other}\nmetadata:\n  name: 012\n  namespace: ns\n  \
                annotations: {helm.sh/hook-weight: -5, other: x, helm.sh/hook: a, helm.sh/hook: test}\n";
    let expected = Head {
        api_version: "v1".into(),
        kind: "Pod".into(),
        name: "10".into(),
        namespace: "ns".into(),
        annotations: vec![("helm.sh/hook".into(), "test".into()), ("helm.sh/hook-weight".into(), "-5".into())],
    };
    for text in [text.to_owned(), format!("{text}tagged: !!str x\n")] {
        assert_eq!(yaml::read_head(&Heap::default(), text.as_bytes()).unwrap(), expected);
    }
}

#[test]
fn only_the_fields_that_helm_reads_can_have_the_wrong_type() {
    let heap = Heap::default();
    assert_eq!(yaml::read_head(&heap, b"metadata: {namespace: [a], name: b}").unwrap().name, "b");
    let error = yaml::read_head(&heap, b"metadata: {namespace: a, name: [b]}").unwrap_err();
    assert_eq!((error.fault.message(), error.offset), ("`metadata.name` must be a string, but is a list", 25));
}

#[test]
fn paths_are_found_through_documents_lists_and_merges() {
    let text = "base: &base\n  port: 1\nweb:\n  <<: *base\n  hosts: [first, second]\n  80: x\nlast: 1\n---\nlast: 2\n";
    let locate = |path: &[&str]| yaml::locate(&Heap::default(), text.as_bytes(), path);
    assert_eq!(locate(&["web", "port"]), text.find("port"));
    assert_eq!(locate(&["web", "hosts", "1"]), text.find("second"));
    assert_eq!(locate(&["web", "80"]), text.find("80"));
    assert_eq!(locate(&["last"]), text.rfind("last"));
    assert_eq!(locate(&["web", "hosts", "2"]), None);
    assert_eq!(locate(&["last", "x"]), None);
}

#[test]
fn nesting_works_up_to_the_limit_and_stops_there() {
    let deepest = Limits::MAX_VALUE_DEPTH as usize;
    let shapes: [fn(usize) -> String; 4] = [
        |depth| "[".repeat(depth) + &"]".repeat(depth),
        |depth| "- ".repeat(depth),
        |depth| (0..depth).map(|indent| " ".repeat(indent) + "a:\n").collect(),
        |depth| "!t {a: ".repeat(depth) + &"}".repeat(depth),
    ];
    for shape in shapes {
        let heap = heap_with(|limits| limits.value_depth = Limits::MAX_VALUE_DEPTH);
        let (fitting, too_deep) = (shape(deepest), shape(deepest + 1));
        yaml::write(&heap, &mut Vec::new(), yaml::read(&heap, fitting.as_bytes()).unwrap()).unwrap();
        assert!(yaml::read(&heap, too_deep.as_bytes()).unwrap_err().fault.message().contains("valueDepth"));
        assert!(yaml::read_head(&heap, too_deep.as_bytes()).unwrap_err().fault.is_limit());
    }
}

#[test]
fn aliases_cannot_multiply_a_document() {
    let levels = (1..30).map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}, *a{0}]\n", level - 1));
    let text = "a0: &a0 x\n".to_owned() + &levels.collect::<String>();
    let error = yaml::read(&Heap::default(), text.as_bytes()).unwrap_err();
    assert!(error.helm_message.ends_with("document contains excessive aliasing") && !error.fault.is_limit());
    let error = yaml::read(&heap_with(|limits| limits.alias_nodes = 50), text.as_bytes()).unwrap_err();
    assert!(error.fault.is_limit() && error.fault.message().contains("aliasNodes=50"));
}

#[test]
fn a_large_document_stops_at_the_memory_limit() {
    let text = "- a\n".repeat(100_000);
    let error = yaml::read(&heap_with(|limits| limits.memory = 1 << 20), text.as_bytes()).unwrap_err();
    assert!(error.fault.message().contains("memory"));
}

#[test]
fn writing_stops_at_a_cycle_and_at_a_value_that_multiplies() {
    let heap = heap_with(|limits| limits.output_size = 1 << 20);
    let cycle = Dict::new(&heap);
    cycle.insert(&heap, "self", cycle.into());
    let doubled = (0..60).fold(Value::str("x"), |half, _| List::new(&heap, ListType::Any, &[half, half]).into());
    for write in [yaml::write, yaml::write_pretty] {
        assert!(write(&heap, &mut Vec::new(), cycle.into()).unwrap_err().message().contains("valueDepth"));
        assert!(write(&heap, &mut Vec::new(), doubled).unwrap_err().message().contains("outputSize"));
    }
}
