//! The namespace that Helm would use.

use std::path::PathBuf;
use std::{env, fs};

use clap::ArgMatches;
use serde_json::Value as Json;

use super::global;

pub fn namespace(arguments: &ArgMatches) -> String {
    global::chosen_namespace(arguments).or_else(|| of_context(arguments)).unwrap_or_else(|| "default".to_owned())
}

/// As in Helm, a kubeconfig that cannot be read is no reason not to render.
fn of_context(arguments: &ArgMatches) -> Option<String> {
    let read =
        |path: PathBuf| Some(charthouse::parse_objects("kubeconfig", &fs::read(path).ok()?).ok()?.pop()?.content);
    let configs: Vec<Json> = paths(arguments).into_iter().filter_map(read).collect();
    let text = |value: &Json| value.as_str().filter(|text| !text.is_empty()).map(str::to_owned);
    // Of several files, the first to set something wins.
    let current = || configs.iter().find_map(|config| text(&config["current-context"]));
    let name = global::context(arguments).or_else(current)?;
    let mut contexts = configs.iter().filter_map(|config| config["contexts"].as_array()).flatten();
    text(&contexts.find(|context| context["name"] == *name)?["context"]["namespace"])
}

fn paths(arguments: &ArgMatches) -> Vec<PathBuf> {
    match (global::kubeconfig(arguments), env::var_os("KUBECONFIG").filter(|list| !list.is_empty())) {
        (Some(path), _) => vec![path.into()],
        (None, Some(list)) => env::split_paths(&list).collect(),
        (None, None) => charthouse_os::default_kubeconfig().into_iter().collect(),
    }
}
