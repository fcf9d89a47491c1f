//! The methods of `.Files`, a map from paths to bytes.

mod glob;

use charthouse_value::json::write_base64;
use charthouse_value::{Dict, Heap, List, ListType, Map, MapType, Outcome, Value, yaml};

use self::glob::Glob;
use super::{paths, strings};
use crate::Runtime;
use crate::function::Param::Str;
use crate::function::{Args, Function};

/// The methods of `.Files`.
pub static METHODS: &[Function] = &[
    Function::new("Get", &[Str], |runtime, args| Ok(Value::Str(content(runtime, args)?.unwrap_or_default()))),
    Function::new("GetBytes", &[Str], |runtime, args| Ok(Value::Bytes(content(runtime, args)?.unwrap_or_default()))),
    Function::new("Lines", &[Str], lines),
    Function::new("Glob", &[Str], glob),
    Function::new("AsConfig", &[], |runtime, args| to_yaml(runtime, args, |_, content| Ok(content))),
    Function::new("AsSecrets", &[], |runtime, args| to_yaml(runtime, args, to_base64)),
];

fn bytes(content: Value<'_>) -> &[u8] {
    if let Value::Bytes(bytes) = content { bytes } else { b"" }
}

fn content<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Option<&'a [u8]>> {
    runtime.heap.spend_bytes(args.str(1).len())?;
    Ok(args.map(0).dict.get(args.str(1)).map(bytes))
}

fn lines<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    match content(runtime, args)? {
        None | Some([]) => Ok(List::empty(ListType::Strings).into()),
        Some([text @ .., b'\n'] | text) => strings::split(runtime.heap, text, b"\n", usize::MAX).map(Value::List),
    }
}

fn glob<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    let (heap, glob) = (runtime.heap, Glob::new(runtime, args.str(1))?);
    let matched = Dict::new(heap);
    for (path, content) in args.map(0).dict.iter() {
        if glob.matches(heap, path.text)? {
            matched.push(heap, path, content);
        }
    }
    Ok(Value::Map(Map::new(matched, MapType::Files)))
}

fn to_base64<'a>(heap: &'a Heap, content: &'a [u8]) -> Outcome<&'a [u8]> {
    heap.spend_bytes(content.len())?;
    let mut encoded = Vec::new();
    write_base64(&mut encoded, content);
    Ok(heap.bytes(&encoded))
}

/// The files as a YAML map by base name. Of two with the same one, Helm keeps either; we keep the later.
fn to_yaml<'a>(
    runtime: &Runtime<'a>,
    args: Args<'_, 'a>,
    encode: fn(&'a Heap, &'a [u8]) -> Outcome<&'a [u8]>,
) -> Outcome<Value<'a>> {
    let (heap, files) = (runtime.heap, args.map(0).dict);
    let by_name = Dict::with_capacity(heap, files.len());
    for (path, content) in files.iter() {
        by_name.insert(heap, paths::base_name(path.text), Value::Str(encode(heap, bytes(content))?));
    }
    runtime.build_string(|out| {
        match yaml::write(heap, out, by_name.into()) {
            Err(fault) if fault.is_limit() => return Err(fault),
            // As with `toYaml`, what cannot be written gives an empty string.
            Err(_) => out.clear(),
            Ok(()) => out.truncate(out.strip_suffix(b"\n").unwrap_or(out).len()),
        }
        Ok(())
    })
}
