//! Flags that behave as Helm's do.

use std::collections::BTreeMap;

#[cfg(feature = "native")]
use charthouse::Dialect;
use charthouse::{Error, ErrorCode, HelmVersion, Limits, Result};
use clap::builder::BoolishValueParser;
use clap::{Arg, ArgAction, ArgMatches, value_parser};

use crate::duration;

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

/// The flags of every command.
pub fn global() -> impl Iterator<Item = Arg> {
    let flags = [
        option("namespace", "NAME", "The release's namespace [env: HELM_NAMESPACE, else the kubeconfig's]").short('n'),
        option("kubeconfig", "FILE", "The kubeconfig file [env: KUBECONFIG]"),
        option("kube-context", "NAME", "The kubeconfig's context to use [env: HELM_KUBECONTEXT]"),
        option("helm-version", "MAJOR", "The Helm to match, 3 or 4 [env: CHARTHOUSE_HELM_VERSION] [default: 4]"),
        switch("debug", "Print more, such as rendered text that is not valid YAML [env: HELM_DEBUG]"),
        option("color", "WHEN", "Colour errors [env: HELM_COLOR, NO_COLOR]")
            .alias("colour")
            .value_parser(["auto", "always", "never"]),
    ];
    flags.into_iter().map(|flag| flag.global(true).help_heading("Global options"))
}

pub fn limit() -> Arg {
    repeated("limit", "NAME=NUMBER", "Change a limit, such as work=500000000 or fileSize=40Mi").value_delimiter(',')
}

/// Reads the flags that the functions above declare.
pub trait Flags {
    fn is_on(&self, name: &str) -> bool;
    fn text(&self, name: &str) -> Option<&str>;
    fn texts(&self, name: &str) -> impl Iterator<Item = String>;
    /// For code that serves several commands, of which only some have the flag.
    fn is_on_if_declared(&self, name: &str) -> bool;
    #[cfg(feature = "native")]
    fn text_if_declared(&self, name: &str) -> Option<&str>;

    /// A flag, or else its environment variable. An empty value counts as none.
    fn setting(&self, name: &str, variable: &str) -> Option<String> {
        self.text(name).map(str::to_owned).or_else(|| std::env::var(variable).ok()).filter(|text| !text.is_empty())
    }

    /// For what the command itself does. A version that is not known is refused before any command runs.
    #[cfg(feature = "native")]
    fn dialect(&self) -> &'static Dialect {
        self.helm_version().unwrap_or_default().dialect()
    }

    fn is_debugging(&self) -> bool {
        self.is_on("debug") || is_set("HELM_DEBUG")
    }

    fn helm_version(&self) -> Result<HelmVersion> {
        let (flag, variable) = ("helm-version", "CHARTHOUSE_HELM_VERSION");
        let origin = if self.text(flag).is_some() { "--helm-version" } else { variable };
        let parsed = self.setting(flag, variable).map(|text| text.parse()).transpose();
        Ok(parsed.map_err(|error: Error| usage(format!("{origin}: {}", error.message)))?.unwrap_or_default())
    }

    /// The values of a repeated flag of the form `KEY=VALUE`.
    fn pairs(&self, name: &str) -> Result<BTreeMap<String, String>> {
        let split = |pair: String| match pair.split_once('=') {
            Some((key, value)) if !key.is_empty() => Ok((key.to_owned(), value.to_owned())),
            _ => Err(usage(format!("--{name} must be written as KEY=VALUE"))),
        };
        self.texts(name).map(split).collect()
    }

    fn limits(&self) -> Result<Limits> {
        let mut limits = serde_json::Map::new();
        for setting in self.texts("limit") {
            let parsed =
                setting.split_once('=').and_then(|(name, amount)| Some((name.to_owned(), quantity(amount)?.into())));
            limits
                .extend([parsed
                    .ok_or_else(|| usage(format!("--limit {setting}: write it as work=1000 or fileSize=20Mi")))?]);
        }
        serde_json::from_value(limits.into()).map_err(|error| usage(format!("--limit: {error}")))
    }
}

impl Flags for ArgMatches {
    fn is_on(&self, name: &str) -> bool {
        self.get_one(name).is_some_and(|&is_on| is_on)
    }

    fn text(&self, name: &str) -> Option<&str> {
        self.get_one::<String>(name).map(String::as_str)
    }

    fn texts(&self, name: &str) -> impl Iterator<Item = String> {
        self.get_many::<String>(name).into_iter().flatten().cloned()
    }

    fn is_on_if_declared(&self, name: &str) -> bool {
        matches!(self.try_get_one(name), Ok(Some(true)))
    }

    #[cfg(feature = "native")]
    fn text_if_declared(&self, name: &str) -> Option<&str> {
        self.try_get_one::<String>(name).ok()?.map(String::as_str)
    }
}

/// Whether an environment variable is true, as Go reads it.
pub fn is_set(variable: &str) -> bool {
    matches!(std::env::var(variable).as_deref(), Ok("1" | "t" | "T" | "true" | "True" | "TRUE"))
}

pub fn usage(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::InvalidRequest, message)
}

fn quantity(text: &str) -> Option<u64> {
    let suffixed = [("Ki", 10), ("Mi", 20), ("Gi", 30)]
        .iter()
        .find_map(|&(suffix, shift)| Some((text.strip_suffix(suffix)?, shift)));
    let (number, shift) = suffixed.unwrap_or((text, 0));
    number.parse::<u64>().ok()?.checked_mul(1 << shift)
}
