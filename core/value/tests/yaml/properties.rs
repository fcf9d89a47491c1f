use charthouse_value::yaml::syntax::{Event, EventKind, parse};
use charthouse_value::{Dict, Heap, List, ListType, Value, yaml};

use crate::generate::Random;

/// A directive leaves a document to the whole grammar.
#[test]
fn the_shortcut_gives_the_events_of_the_whole_grammar() {
    const DIRECTIVE: &str = "%YAML 1.1\n";
    fn events(heap: &Heap, text: &str, shift: usize) -> Option<Vec<String>> {
        let describe = |event: &Event<'_>| {
            let kind = match event.kind {
                EventKind::Scalar(scalar) => format!("{:?} {}", scalar.style(), scalar.text(heap).escape_ascii()),
                kind => format!("{kind:?}"),
            };
            format!("{kind} at {} key {}", event.offset - shift, event.is_key)
        };
        Some(parse(heap, text.as_bytes(), Vec::new).ok()?.iter().map(describe).collect())
    }
    let mut random = Random(3);
    for round in 0..8000 {
        let text = format!("---\n{}", if round % 4 == 0 { random.document() } else { random.damaged_document() });
        let heap = Heap::default();
        assert_eq!(events(&heap, &text, 0), events(&heap, &format!("{DIRECTIVE}{text}"), DIRECTIVE.len()), "{text:?}");
    }
}

/// A tag leaves a document to the reader that builds it whole.
#[test]
fn skimming_a_head_gives_what_reading_the_whole_document_gives() {
    let (mut random, mut named) = (Random(4), 0);
    for _ in 0..3000 {
        let text = random.document();
        let text = text.replace("key:", "metadata:").replace("two words:", "annotations:").replace("no:", "name:");
        let text = text.replace("x:y:", "kind:").replace("x#y:", "Kind:").replace("-x:", "helm.sh/hook:");
        let heap = Heap::default();
        let read = |start: &str| yaml::read_head(&heap, format!("{start}\n{text}").as_bytes()).ok();
        let head = read("---");
        assert_eq!(head, read("--- !!map"), "{text:?}");
        named += usize::from(head.is_some_and(|head| head != yaml::Head::default()));
    }
    assert!(named > 50, "{named}");
}

#[test]
fn written_strings_read_back_unchanged() {
    #[rustfmt::skip]
    const PIECES: &[&str] = &[
        " ", " ", "a-long-run-of-text", "word", "\n", ": ", " #", "'", "\"", "\\", "-", "?", "1", ".", "no", "é", "😀",
        "\u{2028}", "\u{1}",
    ];
    let mut random = Random(5);
    for round in 0..3000 {
        let heap = Heap::default();
        let (key, text) = (random.mix(PIECES, 3 + round % 30), random.mix(PIECES, 1 + round % 40));
        let list = List::new(&heap, ListType::Any, &[Value::str(&text)]);
        let value = Dict::from_entries(&heap, [(key.as_str(), list.into())]).into();
        for write in [yaml::write, yaml::write_pretty] {
            let mut written = Vec::new();
            write(&heap, &mut written, value).unwrap();
            let read = yaml::read_table(&heap, heap.bytes(&written)).unwrap().get(key.as_str());
            let Some(Value::List(list)) = read else { panic!("{key:?} is lost in {}", written.escape_ascii()) };
            assert_eq!(list.get(0).unwrap().as_str(), Some(text.as_bytes()), "{}", written.escape_ascii());
        }
    }
}

#[test]
fn keys_whose_order_has_cycles_are_all_written() {
    let (heap, mut random) = (Heap::default(), Random(6));
    let dict = Dict::new(&heap);
    for _ in 0..2000 {
        dict.insert(&heap, heap.bytes(random.mix(&["0", "1", "2", "a", "-"], 5).as_bytes()), Value::Nil);
    }
    let mut written = Vec::new();
    yaml::write(&heap, &mut written, dict.into()).unwrap();
    assert_eq!(yaml::read_table(&heap, heap.bytes(&written)).unwrap().len(), dict.len());
}
