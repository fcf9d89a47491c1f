//! Tables, JSON, YAML and times, as Helm prints them.

use charthouse::{Error, ErrorCode, Result};
use charthouse_value::{Heap, Value, yaml};
use clap::{Arg, ArgMatches};
use serde::Serialize;
use serde_json::{Value as Json, json};

use super::lines::printable;
use super::stdout;
use crate::evaluate::evaluate;
use crate::flags::{Flags, option};

/// Go's `time.ANSIC`.
pub const ANSIC: &str = "Mon Jan _2 15:04:05 2006";

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Table,
    Json,
    Yaml,
}

impl Format {
    pub fn flag() -> Arg {
        option("output", "FORMAT", "How to print the result").short('o').value_parser(["table", "json", "yaml"])
    }

    pub fn of(arguments: &ArgMatches) -> Self {
        match arguments.text("output") {
            Some("json") => Self::Json,
            Some("yaml") => Self::Yaml,
            _ => Self::Table,
        }
    }

    pub fn print(self, data: &Json, table: impl FnOnce() -> Result<String>) -> Result<()> {
        let text = match self {
            Self::Table => table()?,
            Self::Json => format!("{data}\n"),
            Self::Yaml => to_yaml(data)?,
        };
        stdout::print(text.as_bytes())
    }
}

pub fn to_yaml(data: &Json) -> Result<String> {
    let heap = Heap::default();
    let mut text = Vec::new();
    yaml::write(&heap, &mut text, Value::from_json_object(&heap, data)?)?;
    Ok(String::from_utf8_lossy(&text).into_owned())
}

pub fn from_json(text: &str) -> Result<Json> {
    serde_json::from_str(text)
        .map_err(|error| Error::new(ErrorCode::Internal, format!("the record is not JSON: {error}")))
}

/// Every cell is padded to its column's width, and a tab stands between two.
pub fn table<const N: usize>(header: Option<[&str; N]>, rows: impl IntoIterator<Item = [String; N]>) -> String {
    // A cell, such as a failure's description, keeps to its first line.
    let first_line = |cell: String| printable(cell.lines().next().unwrap_or_default());
    let header = header.map(|names| names.map(str::to_owned));
    let rows: Vec<[String; N]> = header.into_iter().chain(rows).map(|row| row.map(first_line)).collect();
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let pad = |cell: &String, width: usize| cell.clone() + &" ".repeat(width - cell.chars().count());
    let line =
        |row: &[String; N]| std::array::from_fn::<_, N, _>(|column| pad(&row[column], widths[column])).join("\t");
    rows.iter().map(line).collect::<Vec<_>>().join("\n") + "\n"
}

/// The name of a variant, such as `pre-hooks`.
pub fn word(variant: &impl Serialize) -> String {
    json!(variant).as_str().unwrap_or_default().replace('_', "-")
}

/// An RFC 3339 time in a Go layout. None is Go's zero time.
pub fn time(stamp: Option<&str>, layout: &str) -> Result<String> {
    let data = json!({"stamp": stamp.unwrap_or("0001-01-01T00:00:00Z"), "layout": layout});
    evaluate(r#"{{ (toDate "2006-01-02T15:04:05Z07:00" .stamp).Format .layout }}"#, &data)
}
