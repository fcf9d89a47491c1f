//! Go's printing and escaping functions.

use charthouse_value::format::{is_print, runes, write_formatted, write_value};
use charthouse_value::{Heap, Outcome, Value};

use crate::Runtime;
use crate::function::Args;

pub fn print<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    match args.0 {
        [text @ Value::Str(_)] => Ok(*text),
        values => runtime.build_string(|out| write_operands(runtime.heap, out, values.iter().copied())),
    }
}

pub fn printf<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    runtime.build_string(|out| write_formatted(runtime.heap, out, args.str(0), args.rest(1)))
}

pub fn println<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    runtime.build_string(|out| {
        for &value in args.0 {
            write_value(runtime.heap, out, value)?;
            out.push(b' ');
        }
        out.pop();
        out.push(b'\n');
        Ok(())
    })
}

/// `fmt.Sprint`: a space goes between two operands when neither is a string.
fn write_operands<'a>(heap: &Heap, out: &mut Vec<u8>, values: impl Iterator<Item = Value<'a>>) -> Outcome<()> {
    let mut follows_string = true;
    for value in values {
        let is_string = matches!(value, Value::Str(_));
        if !is_string && !follows_string {
            out.push(b' ');
        }
        write_value(heap, out, value)?;
        follows_string = is_string;
    }
    Ok(())
}

pub fn html<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    escape(runtime, args, |out, rune, bytes| {
        out.extend_from_slice(match rune {
            '\0' => "\u{fffd}".as_bytes(),
            '"' => b"&#34;",
            '\'' => b"&#39;",
            '&' => b"&amp;",
            '<' => b"&lt;",
            '>' => b"&gt;",
            _ => bytes,
        });
    })
}

pub fn js<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    escape(runtime, args, |out, rune, bytes| match rune {
        '\\' | '\'' | '"' => out.extend_from_slice(&[b'\\', bytes[0]]),
        _ if matches!(rune, ..' ' | '<' | '>' | '&' | '=') || !(rune.is_ascii() || is_print(rune)) => {
            out.extend_from_slice(format!("\\u{:04X}", u32::from(rune)).as_bytes());
        }
        _ => out.extend_from_slice(bytes),
    })
}

pub fn urlquery<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    escape(runtime, args, |out, rune, bytes| match rune {
        ' ' => out.push(b'+'),
        _ => crate::library::paths::write_percent_encoded(out, bytes, b""),
    })
}

/// Prints the arguments as actions would, then has `write` append each character, given with its bytes.
fn escape<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>, write: fn(&mut Vec<u8>, char, &[u8])) -> Outcome<Value<'a>> {
    let printable = args.0.iter().map(|&value| match value {
        Value::Nil => Value::str("<no value>"),
        Value::Record(record) if record.is_pointer() => Value::Record(record.with_pointer(record.stringer().is_some())),
        _ => value,
    });
    let mut text = Vec::new();
    write_operands(runtime.heap, &mut text, printable)?;
    runtime.heap.spend(text.len() * 3)?;
    runtime.build_string(|out| {
        runes(&text).try_for_each(|(rune, bytes)| {
            write(out, rune, bytes);
            runtime.heap.check_length(out.len())
        })
    })
}
