//! Values and texts that would hang or crash Helm end in a limit's error.

use charthouse_model::Limits;
use charthouse_value::json::{self, Style};
use charthouse_value::{Dict, Heap, List, ListType, Outcome, Value, format, toml};

type Write = fn(&Heap, Value<'_>) -> Outcome<()>;

const PRINT: Write = |heap, value| format::write_value(heap, &mut Vec::new(), value);
const JSON: Write = |heap, value| json::write(heap, &mut Vec::new(), value, Style::Indented);
const TOML: Write = |heap, value| toml::write(heap, &mut Vec::new(), value, |_, _| Ok(false));

fn small_heap() -> Heap {
    let mut limits = Limits::default();
    (limits.work, limits.output_size, limits.value_depth) = (1 << 20, 1 << 20, Limits::MAX_VALUE_DEPTH);
    Heap::new(limits)
}

fn is_limit<T>(result: Outcome<T>) -> bool {
    result.is_err_and(|fault| fault.is_limit())
}

#[test]
fn a_value_that_doubles_at_each_level_is_not_written() {
    for write in [PRINT, JSON, TOML] {
        let heap = small_heap();
        let list = (0..60).fold(Value::int(1), |inner, _| List::new(&heap, ListType::Any, &[inner, inner]).into());
        assert!(is_limit(write(&heap, list)));
        let heap = small_heap();
        let dict = (0..60).fold(Value::Nil, |inner, _| Dict::from_entries(&heap, [("a", inner), ("b", inner)]).into());
        assert!(is_limit(write(&heap, dict)));
    }
}

#[test]
fn a_dict_that_contains_itself_is_not_written() {
    for write in [PRINT, TOML] {
        let heap = small_heap();
        let dict = Dict::new(&heap);
        dict.insert(&heap, "a", dict.into());
        assert!(is_limit(write(&heap, dict.into())));
    }
}

#[test]
fn a_width_cannot_multiply_a_list_past_the_limit() {
    let heap = small_heap();
    let list = List::from_fn(&heap, ListType::Ints, 100_000, |_| Value::int(1));
    let mut out = Vec::new();
    assert!(is_limit(format::write_formatted(&heap, &mut out, b"%999999d", &[list.into()])));
    assert!(out.len() < 3 << 20);
}

#[test]
fn endless_nesting_is_not_read() {
    for text in ["[".repeat(50_000), "{\"a\":".repeat(50_000)] {
        assert!(is_limit(json::read(&small_heap(), text.as_bytes())));
    }
    let keys = "a.".repeat(50_000);
    for text in [format!("a={}", "[".repeat(50_000)), "a={".repeat(50_000), format!("{keys}a=1"), format!("[{keys}a]")]
    {
        assert!(is_limit(toml::read(&small_heap(), text.as_bytes(), &|_| Ok(None))));
    }
}

#[test]
fn a_long_array_of_tables_takes_memory_in_proportion() {
    let (heap, text) = (small_heap(), "[[a]]\n".repeat(10_000));
    let table = toml::read(&heap, text.as_bytes(), &|_| Ok(None)).unwrap();
    assert!(matches!(table.get("a"), Some(Value::List(list)) if list.len() == 10_000));
    assert!(heap.usage().0 < 2 << 20);
}
