//! Flags that behave as Helm's do. Each module below declares one group that several commands share, and reads it.

pub mod access;
pub mod capabilities;
pub mod cluster;
pub mod common;
pub mod diff;
mod duration;
pub mod global;
pub mod helm_diff;
pub mod limits;
pub mod links;
pub mod lookup;
pub mod namespace;
pub mod naming;
pub mod post_renderer;
pub mod reference;
#[cfg(feature = "native")]
pub mod release;
pub mod render;
pub mod requests;
#[cfg(feature = "native")]
pub mod subcommands;
pub mod values;
pub mod words;

use std::collections::BTreeMap;

use charthouse::{Error, ErrorCode, Result};
use clap::builder::BoolishValueParser;
use clap::parser::MatchesError;
use clap::{Arg, ArgAction, ArgMatches, value_parser};

/// The heading of the flags that Helm lacks.
pub const BEYOND_HELM: &str = "Beyond Helm";
/// The group that marks a command which declares only the flags that its arguments name.
pub const BRIEF: &str = "brief";

/// A flag that also takes `=true` or `=false`.
pub fn switch(name: &'static str, help: &'static str) -> Arg {
    let flag = Arg::new(name).long(name).help(help).value_name("BOOL").hide_possible_values(true);
    flag.num_args(0..=1).require_equals(true).default_missing_value("true").value_parser(BoolishValueParser::new())
}

/// A flag with a value; the last one given counts.
pub fn option(name: &'static str, value: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).value_name(value).help(help).allow_hyphen_values(true)
}

/// A flag that can be given many times.
pub fn repeated(name: &'static str, value: &'static str, help: &'static str) -> Arg {
    option(name, value, help).action(ArgAction::Append)
}

/// A flag whose value is optional, and then follows `=`.
pub fn optional(name: &'static str, implied: &'static str) -> Arg {
    Arg::new(name).long(name).num_args(0..=1).require_equals(true).default_missing_value(implied)
}

pub fn number(name: &'static str, help: &'static str) -> Arg {
    option(name, "NUMBER", help).value_parser(value_parser!(u32))
}

pub fn time(name: &'static str, help: &'static str) -> Arg {
    option(name, "DURATION", help).value_parser(duration::parse)
}

pub fn operand(name: &'static str, value: &'static str, help: &'static str) -> Arg {
    Arg::new(name).value_name(value).required(true).help(help)
}

pub fn operands(name: &'static str, value: &'static str, help: &'static str) -> Arg {
    operand(name, value, help).num_args(1..).action(ArgAction::Append)
}

/// Reads the flags that the functions above declare.
pub trait Flags {
    fn value<T: Copy + Send + Sync + 'static>(&self, name: &str) -> Option<T>;
    fn text(&self, name: &str) -> Option<&str>;
    fn texts(&self, name: &str) -> impl Iterator<Item = String>;
    /// Whether the flag is given, where it may not even be declared.
    fn has(&self, name: &str) -> bool;

    fn is_on(&self, name: &str) -> bool {
        self.value(name) == Some(true)
    }

    /// A flag or an operand, unless it is empty.
    fn given(&self, name: &str) -> Option<String> {
        self.text(name).filter(|text| !text.is_empty()).map(str::to_owned)
    }

    /// A flag, or else its environment variable. An empty value counts as none.
    fn setting(&self, name: &str, variable: &str) -> Option<String> {
        self.text(name).map(str::to_owned).or_else(|| std::env::var(variable).ok()).filter(|text| !text.is_empty())
    }

    /// The values of a repeated flag of the form `KEY=VALUE`.
    fn pairs(&self, name: &str) -> Result<BTreeMap<String, String>> {
        let split = |pair: String| match pair.split_once('=') {
            Some((key, value)) if !key.is_empty() => Ok((key.to_owned(), value.to_owned())),
            _ => Err(usage(format!("--{name} must be written as KEY=VALUE"))),
        };
        self.texts(name).map(split).collect()
    }
}

impl Flags for ArgMatches {
    fn value<T: Copy + Send + Sync + 'static>(&self, name: &str) -> Option<T> {
        found(self, name, self.try_get_one(name)).copied()
    }

    fn text(&self, name: &str) -> Option<&str> {
        found(self, name, self.try_get_one::<String>(name)).map(String::as_str)
    }

    fn texts(&self, name: &str) -> impl Iterator<Item = String> {
        found(self, name, self.try_get_many::<String>(name)).into_iter().flatten().cloned()
    }

    fn has(&self, name: &str) -> bool {
        matches!(self.try_contains_id(name), Ok(true))
    }
}

/// A debug build of clap notices a flag that is read but not declared. That is a mistake, except in a brief command.
fn found<T>(arguments: &ArgMatches, name: &str, reading: Result<Option<T>, MatchesError>) -> Option<T> {
    match reading {
        Ok(value) => value,
        Err(MatchesError::UnknownArgument { .. }) if arguments.try_contains_id(BRIEF).is_ok() => None,
        Err(mistake) => panic!("--{name} is not read as it is declared: {mistake}"),
    }
}

/// Whether an environment variable is true, as Go reads it.
pub fn is_set(variable: &str) -> bool {
    matches!(std::env::var(variable).as_deref(), Ok("1" | "t" | "T" | "true" | "True" | "TRUE"))
}

pub fn usage(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::InvalidRequest, message)
}
