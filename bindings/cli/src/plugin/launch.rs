//! From the command line in a manifest to a program and its arguments.

use std::env::consts::{ARCH, OS};
use std::ffi::OsString;

use charthouse_source::plugins::Text;
use serde::Deserialize;

/// A command line for one platform, or for any.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Launch {
    os: Text,
    arch: Text,
    command: Text,
    args: Option<Vec<Text>>,
}

impl Launch {
    pub fn of(command: String) -> Self {
        Self { command: Text(command), ..Self::default() }
    }

    pub fn of_script(script: String) -> Self {
        Self { args: Some(vec![Text("-c".to_owned()), Text(script)]), ..Self::of("sh".to_owned()) }
    }

    /// The first for this system and processor, else for this system, else for any.
    pub fn choose(all: &[Self]) -> Option<&Self> {
        let os = if OS == "macos" { "darwin" } else { OS };
        let arch = match ARCH {
            "x86_64" => "amd64",
            "aarch64" => "arm64",
            "x86" => "386",
            other => other,
        };
        let find = |(os, arch): (&str, &str)| {
            all.iter().find(|launch| launch.os.0.eq_ignore_ascii_case(os) && launch.arch.0.eq_ignore_ascii_case(arch))
        };
        [(os, arch), (os, ""), ("", "")].into_iter().find_map(find).filter(|launch| !launch.command.0.trim().is_empty())
    }

    /// The program, and its arguments. As in Helm no shell reads the line, and a variable's value stays one word.
    pub fn words(&self, expands_arguments: bool, variable: &dyn Fn(&str) -> OsString) -> (OsString, Vec<OsString>) {
        let mut words = self.command.0.trim().split(' ').chain(self.args.iter().flatten().map(|word| word.0.as_str()));
        let program = expand(words.next().unwrap_or_default(), variable);
        (program, words.map(|word| if expands_arguments { expand(word, variable) } else { word.into() }).collect())
    }
}

/// Replaces `$NAME` and `${NAME}`, as Go's `os.Expand` does.
fn expand(mut text: &str, variable: &dyn Fn(&str) -> OsString) -> OsString {
    let mut expanded = OsString::new();
    while let Some((before, after)) = text.split_once('$') {
        expanded.push(before);
        let is_special = after.starts_with(|letter: char| letter.is_ascii_digit() || "*#$@!?-".contains(letter));
        let name_ends = after.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
        let braced = after.strip_prefix('{').and_then(|inner| inner.split_once('}'));
        let (name, rest) =
            braced.unwrap_or_else(|| after.split_at(if is_special { 1 } else { name_ends.unwrap_or(after.len()) }));
        expanded.push(if name.is_empty() && braced.is_none() { "$".into() } else { variable(name) });
        text = rest;
    }
    expanded.push(text);
    expanded
}

#[cfg(test)]
mod tests {
    #[test]
    fn variables_are_replaced_once() {
        let expand = |text| super::expand(text, &|name| format!("<${name}>").into());
        assert_eq!(expand("$A_1/b${C}d $1x $ é$é$"), "<$A_1>/b<$C>d <$1>x $ é$é$");
    }
}
