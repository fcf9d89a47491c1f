//! The command lines that helm-diff takes and clap would not.

use std::ffi::OsString;

use clap::error::{ContextKind, ErrorKind};
use clap::{ArgMatches, Command};

use crate::flags::is_set;
use crate::flags::words::command_position;

/// Parses any command line. One for `diff` may have helm-diff's `--color` and, on request, flags that are not known.
pub fn parse(mut command: Command, mut words: Vec<OsString>) -> Result<ArgMatches, clap::Error> {
    let is_diff = command_position(&words).is_some_and(|at| words[at] == "diff");
    if is_diff {
        give_color_a_value(&mut words);
    }
    loop {
        let error = match command.try_get_matches_from_mut(&words) {
            Err(error) if is_diff && error.kind() == ErrorKind::UnknownArgument => error,
            parsed => return parsed,
        };
        let flag = error.get(ContextKind::InvalidArg).map(ToString::to_string).unwrap_or_default();
        let found = words.iter().position(|word| word.to_string_lossy().split('=').next() == Some(&flag));
        let Some(at) = found.filter(|_| flag.starts_with('-') && is_set("HELM_DIFF_IGNORE_UNKNOWN_FLAGS")) else {
            return Err(error);
        };
        // As in helm-diff, the next word is taken for the flag's value.
        if words.remove(at) == *flag && words.get(at).is_some_and(|next| !next.as_encoded_bytes().starts_with(b"-")) {
            words.remove(at);
        }
    }
}

/// In helm-diff `--color` is a switch, and in Helm it takes a value.
fn give_color_a_value(words: &mut [OsString]) {
    for at in 0..words.len() {
        let has_value = words.get(at + 1).is_some_and(|next| next == "auto" || next == "always" || next == "never");
        match words[at].to_str() {
            Some("--color") if !has_value => words[at] = "--color=always".into(),
            Some("--color=true") => words[at] = "--color=always".into(),
            Some("--color=false") => words[at] = "--color=never".into(),
            _ => {}
        }
    }
}
