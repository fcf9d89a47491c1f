//! The words of a command line, before clap reads them.

use std::ffi::OsString;

use clap::Arg;

use super::{cluster, global};

/// Moves the flags for clusters and requests from before the command's name, where Helm also takes them, to the end. Making them global would
/// slow every command down.
pub fn deferred(mut arguments: Vec<OsString>) -> Vec<OsString> {
    let mut at = 1;
    let mut moved = Vec::new();
    while let Some((end, is_global)) = flag_at(&arguments, at) {
        if is_global {
            at = end;
        } else {
            moved.extend(arguments.drain(at..end));
        }
    }
    let end = arguments.iter().position(|word| word == "--").unwrap_or(arguments.len());
    arguments.splice(end..end, moved);
    arguments
}

/// Where the command's name stands, after any flags.
pub fn command_position(arguments: &[OsString]) -> Option<usize> {
    let mut at = 1;
    while let Some((end, _)) = flag_at(arguments, at) {
        at = end;
    }
    (at < arguments.len()).then_some(at)
}

/// If a flag stands here: where it and its value end, and whether it is none of [`cluster::flags`].
fn flag_at(arguments: &[OsString], at: usize) -> Option<(usize, bool)> {
    let word = arguments.get(at)?.to_str().filter(|word| word.starts_with('-'))?;
    let name = word.split('=').next().unwrap_or_default();
    let is_named = |flag: &Arg| {
        name.strip_prefix("--") == flag.get_long() || flag.get_short().is_some_and(|short| name == format!("-{short}"))
    };
    let own = cluster::flags().find(is_named);
    let takes_next =
        own.clone().or_else(|| global::flags().find(is_named)).is_some_and(|flag| !flag.is_require_equals_set());
    Some((arguments.len().min(at + 1 + usize::from(takes_next && name == word)), own.is_none()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn flags_before_the_command_move_behind_it() {
        let words = |line: &str| line.split(' ').map(Into::into).collect::<Vec<_>>();
        let given = "x -n a --kube-token t --debug --kube-insecure-skip-tls-verify --qps=1 get values -- web";
        let wanted = "x -n a --debug get values --kube-token t --kube-insecure-skip-tls-verify --qps=1 -- web";
        assert_eq!(super::deferred(words(given)), words(wanted));
        assert_eq!(super::deferred(words("x --kube-token")), words("x --kube-token"));
    }
}
