//! `--limit`.

use charthouse::{Limits, Result};
use clap::{Arg, ArgMatches};

use super::{Flags, repeated, usage};

pub fn flag() -> Arg {
    repeated("limit", "NAME=NUMBER", "Change a limit, such as work=500000000 or fileSize=40Mi").value_delimiter(',')
}

pub fn read(arguments: &ArgMatches) -> Result<Limits> {
    let limit = |setting: String| {
        let parsed = setting.split_once('=').and_then(|(name, amount)| Some((name.to_owned(), quantity(amount)?)));
        parsed.ok_or_else(|| usage(format!("--limit {setting}: write it as work=1000 or fileSize=20Mi")))
    };
    let limits = arguments.texts("limit").map(limit).collect::<Result<_>>()?;
    serde_json::from_value(limits).map_err(|error| usage(format!("--limit: {error}")))
}

fn quantity(text: &str) -> Option<u64> {
    let suffixed = [("Ki", 10), ("Mi", 20), ("Gi", 30)]
        .iter()
        .find_map(|&(suffix, shift)| Some((text.strip_suffix(suffix)?, shift)));
    let (number, shift) = suffixed.unwrap_or((text, 0));
    number.parse::<u64>().ok()?.checked_mul(1 << shift)
}
