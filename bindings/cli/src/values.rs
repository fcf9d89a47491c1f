//! The flags that give values.

use charthouse::Values;
use clap::{Arg, ArgMatches};

use crate::flags::{Flags, repeated};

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
