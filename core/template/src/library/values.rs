//! The methods of `Values`, the type of `.Values`. They hide keys of the same name.

use charthouse_value::{Dict, Fault, Map, MapType, Outcome, Value, yaml};

use crate::Runtime;
use crate::function::Param::Str;
use crate::function::{Args, Function};

pub static METHODS: &[Function] = &[
    Function::new("AsMap", &[], |runtime, args| {
        let dict = args.map(0).dict;
        Ok(if dict.is_empty() { Dict::new(runtime.heap) } else { dict }.into())
    }),
    Function::new("Table", &[Str], |_, args| {
        Ok(Value::Map(Map::new(table(args.map(0).dict, args.str(1))?, args.map(0).ty)))
    }),
    Function::new("PathValue", &[Str], path_value),
    Function::new("YAML", &[], |runtime, args| runtime.build_string(|out| yaml::write(runtime.heap, out, args.any(0)))),
    Function::new("Encode", &[crate::function::Param::Any], |_, _| {
        Err(Fault::new("no template can make an io.Writer"))
    }),
];

fn table<'a>(root: &'a Dict<'a>, path: &[u8]) -> Outcome<&'a Dict<'a>> {
    path.split(|&byte| byte == b'.').try_fold(root, |table, key| match table.get(key) {
        Some(Value::Map(Map { dict, ty: MapType::Any | MapType::Values(_), .. })) => Ok(dict),
        _ => Err(Fault::new(format!("{:?} is not a table", String::from_utf8_lossy(key)))),
    })
}

fn path_value<'a>(_: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    let (root, path) = (args.map(0).dict, args.str(1));
    let value = match path.iter().rposition(|&byte| byte == b'.') {
        Some(dot) => table(root, &path[..dot])?.get(&path[dot + 1..]),
        None => root.get(path).filter(|_| !path.is_empty()),
    };
    let value = value.filter(|value| value.as_table().is_none());
    value.ok_or_else(|| Fault::new(format!("{:?} is not a value", args.text(1))))
}
