//! Go's `fmt` and `strconv`.
#![allow(unused_variables, clippy::ptr_arg)]

use crate::{Heap, Outcome, Value};

/// Appends what `%v` prints.
pub fn write_value(heap: &Heap, out: &mut Vec<u8>, value: Value<'_>) -> Outcome<()> {
    unimplemented!()
}

/// Appends what `fmt.Sprintf` returns.
pub fn write_formatted(heap: &Heap, out: &mut Vec<u8>, format: &[u8], args: &[Value<'_>]) -> Outcome<()> {
    unimplemented!()
}

/// Appends what `strconv.AppendFloat` does for a verb (`e`, `f`, `g`, ...) and 64 bits; no precision means the shortest.
pub fn write_float(out: &mut Vec<u8>, number: f64, verb: u8, precision: Option<usize>) {
    unimplemented!()
}

/// Appends what `strconv.Quote` returns.
pub fn write_quoted(out: &mut Vec<u8>, text: &[u8]) {
    unimplemented!()
}

/// `strconv.ParseInt` for 64 bits; base 0 reads prefixes and underscores.
pub fn parse_int(text: &[u8], base: u32) -> Option<i64> {
    unimplemented!()
}

/// `strconv.ParseUint` for 64 bits; base 0 reads prefixes and underscores.
pub fn parse_uint(text: &[u8], base: u32) -> Option<u64> {
    unimplemented!()
}

/// `strconv.ParseFloat` for 64 bits; a number out of range is `None`.
pub fn parse_float(text: &[u8]) -> Option<f64> {
    unimplemented!()
}
