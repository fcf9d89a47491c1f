//! The flags that give values, and the schemas for them.

use charthouse::{SchemaSource, Values};
use clap::{Arg, ArgMatches};

use super::{Flags, repeated, switch};

pub fn flags() -> impl Iterator<Item = Arg> {
    let flags = [
        repeated("values", "FILE", "A YAML file of values: a path, a URL, or - for standard input")
            .short('f')
            .value_delimiter(','),
        repeated("set-json", "KEY=JSON", "Values as JSON, or one whole JSON object"),
        repeated("set", "KEY=VALUE", "Values, such as a.b=1,list={x,y}"),
        repeated("set-string", "KEY=VALUE", "Values that are all strings"),
        repeated("set-file", "KEY=FILE", "Values that are the contents of files"),
        repeated("set-literal", "KEY=VALUE", "One string, taken as it is"),
    ];
    flags.into_iter().map(|flag| flag.help_heading("Values, from the weakest to the strongest"))
}

/// Helm orders the layers by their flag, not by their position.
pub fn layers(arguments: &ArgMatches) -> Vec<Values> {
    let files = arguments.texts("values").filter(|path| !path.is_empty());
    (files.map(Values::File))
        .chain(arguments.texts("set-json").map(Values::SetJson))
        .chain(arguments.texts("set").map(Values::Set))
        .chain(arguments.texts("set-string").map(Values::SetString))
        .chain(arguments.texts("set-file").map(Values::SetFile))
        .chain(arguments.texts("set-literal").map(Values::SetLiteral))
        .collect()
}

/// Where a layer stands among those that [`layers`] gives.
pub fn strength(layer: &Values) -> u8 {
    match layer {
        Values::SetJson(_) => 1,
        Values::Set(_) => 2,
        Values::SetString(_) => 3,
        Values::SetFile(_) => 4,
        Values::SetLiteral(_) => 5,
        _ => 0,
    }
}

pub fn schema_flag() -> Arg {
    repeated("schema", "FILE", "A further JSON or OpenAPI schema that the values must meet")
}

pub fn schemas(arguments: &ArgMatches) -> Vec<SchemaSource> {
    arguments.texts("schema").map(SchemaSource::File).collect()
}

pub fn skip_schema_flag() -> Arg {
    switch("skip-schema-validation", "Do not check the values against values.schema.json")
}

pub fn skips_schema(arguments: &ArgMatches) -> bool {
    arguments.is_on("skip-schema-validation")
}
