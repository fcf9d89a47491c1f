//! The flags that say how to reach a cluster, a repository or a registry.

use std::ffi::OsString;

use clap::Arg;

use crate::flags::{global, number, option, repeated, switch, time};

pub fn flags() -> impl Iterator<Item = Arg> {
    let flags = [
        option("kube-apiserver", "URL", "The API server [env: HELM_KUBEAPISERVER]"),
        option("kube-token", "TOKEN", "A bearer token [env: HELM_KUBETOKEN]"),
        option("kube-ca-file", "FILE", "The server's certificate authority [env: HELM_KUBECAFILE]"),
        option("kube-tls-server-name", "NAME", "The name in its certificate [env: HELM_KUBETLS_SERVER_NAME]"),
        switch("kube-insecure-skip-tls-verify", "Accept any certificate [env: HELM_KUBEINSECURE_SKIP_TLS_VERIFY]"),
        option("kube-as-user", "NAME", "A user to impersonate [env: HELM_KUBEASUSER]"),
        repeated("kube-as-group", "NAME", "A group to impersonate [env: HELM_KUBEASGROUPS]"),
        option("qps", "NUMBER", "The most requests in a second, after a burst [env: HELM_QPS] [default: no limit]"),
        option("burst-limit", "NUMBER", "The most requests in a burst [env: HELM_BURST_LIMIT] [default: 100]"),
        option("storage-namespace", "NAME", "The namespace of the release's records [default: the release's]"),
        option("field-manager", "NAME", "The name under which fields are written [default: helm]"),
        time("lease", "How long after its last heartbeat an operation counts as dead [default: 15s]"),
    ];
    flags.into_iter().map(|flag| flag.help_heading("Cluster")).chain(request_flags())
}

fn request_flags() -> impl Iterator<Item = Arg> {
    let flags = [
        number("retry-attempts", "The most tries of one request [default: 5, and 3 for a download]"),
        time("retry-interval", "The pause between two tries [default: 500ms]"),
        time("request-timeout", "The limit of one try [default: 60s, and 2m for a download]"),
        option(
            "progress",
            "STYLE",
            "What goes to standard error; auto is live on a terminal, and no progress elsewhere",
        )
        .value_parser(["auto", "plain", "json", "none"]),
        switch("offline", "Download nothing, and fail on what is not cached"),
        option("repository-config", "FILE", "The list of repositories [env: HELM_REPOSITORY_CONFIG]"),
        option("repository-cache", "FOLDER", "The repositories' indexes [env: HELM_REPOSITORY_CACHE]"),
        option("registry-config", "FILE", "The registries' credentials [env: HELM_REGISTRY_CONFIG]"),
        option("content-cache", "FOLDER", "Downloaded charts [env: HELM_CONTENT_CACHE]"),
    ];
    flags.into_iter().map(|flag| flag.help_heading("Requests and caches"))
}

/// For a command that reaches no cluster. As in Helm, it still accepts the flags for one.
pub fn download_flags() -> impl Iterator<Item = Arg> {
    flags().map(|flag| if flag.get_help_heading() == Some("Cluster") { flag.hide(true) } else { flag })
}

/// Moves these flags from before the command's name, where Helm also takes them, to the end. Making them global would
/// slow every command down.
pub fn deferred(mut arguments: Vec<OsString>) -> Vec<OsString> {
    let (mut at, mut moved) = (1, Vec::new());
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

/// If a flag stands here: where it and its value end, and whether it is none of [`flags`].
fn flag_at(arguments: &[OsString], at: usize) -> Option<(usize, bool)> {
    let word = arguments.get(at)?.to_str().filter(|word| word.starts_with('-'))?;
    let name = word.split('=').next().unwrap_or_default();
    let is_named = |flag: &Arg| {
        name.strip_prefix("--") == flag.get_long() || flag.get_short().is_some_and(|short| name == format!("-{short}"))
    };
    let own = flags().find(is_named);
    let takes_next = own.clone().or_else(|| global().find(is_named)).is_some_and(|flag| !flag.is_require_equals_set());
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
