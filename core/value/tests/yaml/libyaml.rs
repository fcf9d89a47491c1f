//! Compares the parser's events with those of libyaml, which Helm's parser descends from.

use std::ffi::CStr;
use std::mem::MaybeUninit;

use charthouse_value::Heap;
use charthouse_value::yaml::syntax::{EventKind, parse};
use unsafe_libyaml::*;

use crate::generate::Random;

fn our_events(text: &str) -> Option<Vec<String>> {
    let heap = Heap::default();
    let events = parse(&heap, text.as_bytes(), Vec::new).ok()?;
    let lines = events.iter().map(|event| match event.kind {
        EventKind::Anchor(name) => format!("&{}", name.escape_ascii()),
        EventKind::Tag(name) => format!("!{}", name.escape_ascii()),
        EventKind::Alias(name) => format!("*{}", name.escape_ascii()),
        EventKind::Scalar(scalar) => format!("{:?} {}", scalar.style(), scalar.text(&heap).escape_ascii()),
        kind => format!("{kind:?}"),
    });
    Some(lines.collect())
}

/// The events of the first document, in the form of [`our_events`].
#[expect(unsafe_code, reason = "libyaml has only a C interface")]
fn libyaml_events(text: &str) -> Option<Vec<String>> {
    let mut lines = Vec::new();
    let (mut parser, mut event) = (MaybeUninit::uninit(), MaybeUninit::<yaml_event_t>::uninit());
    let (parser, event) = (parser.as_mut_ptr(), event.as_mut_ptr());
    // SAFETY: the parser and `text` stay in place until the parser is deleted, and each event is read as the type
    // that it states, before it is deleted.
    unsafe {
        let name = |mark: char, name: *mut u8| {
            (!name.is_null()).then(|| format!("{mark}{}", CStr::from_ptr(name.cast()).to_bytes().escape_ascii()))
        };
        let node = |anchor, tag, line: String| [name('&', anchor), name('!', tag), Some(line)].into_iter().flatten();
        assert!(yaml_parser_initialize(parser).ok);
        yaml_parser_set_input_string(parser, text.as_ptr(), text.len() as u64);
        let mut is_finished = false;
        while !is_finished && yaml_parser_parse(parser, event).ok {
            let data = &(*event).data;
            match (*event).type_ {
                YAML_SCALAR_EVENT => {
                    let style = ["", "Plain", "SingleQuoted", "DoubleQuoted", "Literal", "Folded"];
                    let value = std::slice::from_raw_parts(data.scalar.value, data.scalar.length as usize);
                    let line = format!("{} {}", style[data.scalar.style as usize], value.escape_ascii());
                    lines.extend(node(data.scalar.anchor, data.scalar.tag, line));
                }
                YAML_SEQUENCE_START_EVENT => {
                    lines.extend(node(data.sequence_start.anchor, data.sequence_start.tag, "List".into()));
                }
                YAML_MAPPING_START_EVENT => {
                    lines.extend(node(data.mapping_start.anchor, data.mapping_start.tag, "Map".into()));
                }
                YAML_ALIAS_EVENT => lines.extend(name('*', data.alias.anchor)),
                YAML_SEQUENCE_END_EVENT | YAML_MAPPING_END_EVENT => lines.push("End".into()),
                YAML_DOCUMENT_END_EVENT | YAML_STREAM_END_EVENT => is_finished = true,
                _ => {}
            }
            yaml_event_delete(event);
        }
        yaml_parser_delete(parser);
        is_finished.then_some(lines)
    }
}

#[test]
fn generated_documents_give_the_events_of_libyaml() {
    let (mut random, mut accepted) = (Random(1), 0);
    for _ in 0..4000 {
        let text = random.document();
        let events = our_events(&text);
        assert_eq!(events, libyaml_events(&text), "{text:?}");
        accepted += usize::from(events.is_some());
    }
    assert!(accepted > 2000, "{accepted}");
}

/// The two differ in what they accept at the edges, such as `[a:]`, so only the events are compared.
#[test]
fn damaged_documents_that_both_accept_give_the_same_events() {
    let (mut random, mut compared) = (Random(2), 0);
    for _ in 0..6000 {
        let text = random.damaged_document();
        if let (Some(ours), Some(theirs)) = (our_events(&text), libyaml_events(&text)) {
            assert_eq!(ours, theirs, "{text:?}");
            compared += 1;
        }
    }
    assert!(compared > 2000, "{compared}");
}
