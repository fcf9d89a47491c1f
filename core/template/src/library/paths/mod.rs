//! Paths and URLs. The `os` forms use slashes too, as Helm's do everywhere but on Windows.

mod url;

use std::borrow::Cow;

use charthouse_value::{Outcome, Value};

pub use self::url::is_url;
use crate::Runtime;
use crate::function::Param::{Map, Str};
use crate::function::{Args, Function};

pub static FUNCTIONS: &[Function] = &[
    Function::new("base", &[Str], base),
    Function::new("osBase", &[Str], base),
    Function::new("dir", &[Str], dir),
    Function::new("osDir", &[Str], dir),
    Function::new("clean", &[Str], clean),
    Function::new("osClean", &[Str], clean),
    Function::new("ext", &[Str], ext),
    Function::new("osExt", &[Str], ext),
    Function::new("isAbs", &[Str], is_abs),
    Function::new("osIsAbs", &[Str], is_abs),
    Function::new("urlParse", &[Str], url::url_parse),
    Function::new("urlJoin", &[Map], url::url_join),
];

/// `path.Base`.
pub fn base_name(path: &[u8]) -> &[u8] {
    let fallback = if path.is_empty() { b"." } else { b"/" };
    path.rsplit(|&byte| byte == b'/').find(|name| !name.is_empty()).unwrap_or(fallback)
}

/// `path.Clean`.
pub fn clean_path(path: &[u8]) -> Cow<'_, [u8]> {
    let (root, relative) = path.split_at(path.starts_with(b"/").into());
    let names = relative.split(|&byte| byte == b'/');
    if names.clone().all(|name| !matches!(name, b"" | b"." | b"..")) {
        return path.into();
    }
    let mut cleaned = root.to_vec();
    let mut removable = 0_usize;
    for name in names {
        match name {
            b"" | b"." => {}
            b".." if removable > 0 => {
                cleaned.truncate(memchr::memrchr(b'/', &cleaned).unwrap_or(0).max(root.len()));
                removable -= 1;
            }
            b".." if !root.is_empty() => {}
            _ => {
                if cleaned.len() > root.len() {
                    cleaned.push(b'/');
                }
                cleaned.extend_from_slice(name);
                removable += usize::from(name != b"..");
            }
        }
    }
    if cleaned.is_empty() { Cow::Borrowed(b".") } else { cleaned.into() }
}

/// Appends text with `%XX` for each byte but letters, digits, `-_.~` and those in `kept`.
pub fn write_percent_encoded(out: &mut Vec<u8>, text: &[u8], kept: &[u8]) {
    const DIGITS: &[u8; 16] = b"0123456789ABCDEF";
    for &byte in text {
        if byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) || kept.contains(&byte) {
            out.push(byte);
        } else {
            out.extend_from_slice(&[b'%', DIGITS[usize::from(byte >> 4)], DIGITS[usize::from(byte & 15)]]);
        }
    }
}

/// The only argument, with the work of reading it counted.
fn path_of<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<&'a [u8]> {
    runtime.heap.spend(args.str(0).len() / 4)?;
    Ok(args.str(0))
}

fn cleaned<'a>(runtime: &Runtime<'a>, path: &'a [u8]) -> Value<'a> {
    match clean_path(path) {
        Cow::Borrowed(path) => Value::Str(path),
        Cow::Owned(path) => Value::string(runtime.heap, path),
    }
}

fn base<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    Ok(Value::Str(base_name(path_of(runtime, args)?)))
}

fn dir<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    let path = path_of(runtime, args)?;
    Ok(cleaned(runtime, &path[..memchr::memrchr(b'/', path).map_or(0, |slash| slash.max(1))]))
}

fn clean<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    Ok(cleaned(runtime, path_of(runtime, args)?))
}

fn ext<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    let path = path_of(runtime, args)?;
    let dot = memchr::memrchr2(b'.', b'/', path).filter(|&at| path[at] == b'.');
    Ok(Value::Str(&path[dot.unwrap_or(path.len())..]))
}

fn is_abs<'a>(_: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    Ok(args.str(0).starts_with(b"/").into())
}
