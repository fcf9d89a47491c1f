//! `--lookup`.

use charthouse::{Host, Result};
use clap::{Arg, ArgMatches};

use super::{Flags, repeated, usage};

pub fn flag() -> Arg {
    repeated("lookup", "FILE", "A YAML or JSON file of objects that lookup finds")
}

pub fn objects(arguments: &ArgMatches, host: &dyn Host) -> Result<Vec<serde_json::Value>> {
    let mut all = Vec::new();
    for path in arguments.texts("lookup") {
        let objects = charthouse::parse_objects(&path, &host.read_file(&path)?)?;
        if let Some(number) = objects.iter().position(|object| object.api_version.is_empty() || object.kind.is_empty())
        {
            return Err(usage(format!("{path}: object {} needs an apiVersion and a kind", number + 1)));
        }
        all.extend(objects.into_iter().map(|object| object.content));
    }
    Ok(all)
}
