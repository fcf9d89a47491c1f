//! JSON as Go's `encoding/json` reads and writes it.
#![allow(unused_variables)]

use crate::{Heap, Outcome, Value};

/// Reads the first value of `text`, as `json.Decoder` does, and returns it with the number of bytes it took.
pub fn read_prefix<'a>(heap: &'a Heap, text: &'a [u8]) -> Outcome<(Value<'a>, usize)> {
    unimplemented!()
}

/// `json.Unmarshal` into an `interface {}`.
pub fn read<'a>(heap: &'a Heap, text: &'a [u8]) -> Outcome<Value<'a>> {
    unimplemented!()
}
