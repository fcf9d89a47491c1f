//! Secrets, ConfigMaps and storage.

use charthouse_value::Value;

use super::demands::{is_set, require};
use crate::lint::objects::flaw::Walk;
use crate::lint::objects::lookup::{entries, get, text};
use crate::lint::objects::units::{self, quantity};
use crate::path::Step;

const MOST_DATA: usize = 1 << 20;

pub fn check<'r>(shape: &str, value: Value<'r>, walk: &mut Walk<'r>) {
    match shape {
        "Secret" => check_secret(value, walk),
        "ConfigMap" => {
            check_size(value, "data", "binaryData", walk);
            for (key, _) in entries(get(value, "binaryData")).filter(|(key, _)| entry(value, "data", key).is_some()) {
                walk.below("binaryData", |walk| {
                    walk.within(Step::Key(key), |walk| walk.refuse("invalid_field", "is in `data` too"));
                });
            }
        }
        "PersistentVolumeClaimSpec" => check_storage(value, "resources.requests.storage", walk),
        "PersistentVolumeSpec" => {
            if is_set(value, "capacity") {
                check_storage(value, "capacity.storage", walk);
            }
            if is_set(value, "local") {
                require(value, "nodeAffinity", " for a local volume", walk);
            }
            let is_source = |(key, own): (&str, Value<'_>)| {
                own.as_table().is_some() && !matches!(key, "capacity" | "claimRef" | "nodeAffinity")
            };
            if !entries(value).any(is_source) {
                walk.refuse("missing_field", "needs a source, such as csi, nfs or hostPath");
            }
        }
        _ => {}
    }
}

fn entry<'r>(object: Value<'r>, field: &str, key: &str) -> Option<Value<'r>> {
    get(object, field).as_table()?.get(key)
}

fn check_storage<'r>(spec: Value<'r>, path: &'r str, walk: &mut Walk<'r>) {
    require(spec, path, "", walk);
    if quantity(get(spec, path)).is_some_and(|amount| amount <= 0.0) {
        walk.refuse_at(path, "invalid_field", "must be above 0");
    }
    walk.below(path, |walk| units::check_bytes(get(spec, path), walk));
}

fn check_size<'r>(object: Value<'r>, plain: &'r str, encoded: &'r str, walk: &mut Walk<'r>) {
    let decoded = |text: &[u8]| text.iter().filter(|byte| !matches!(byte, b'=' | b'\n' | b'\r')).count() * 3 / 4;
    let others = entries(get(object, encoded)).filter(|(key, _)| entry(object, plain, key).is_none());
    let plain_size: usize = entries(get(object, plain)).filter_map(|(_, own)| own.as_str()).map(<[u8]>::len).sum();
    let encoded_size: usize = others.filter_map(|(_, own)| own.as_str()).map(decoded).sum();
    if plain_size + encoded_size > MOST_DATA {
        let larger = if plain_size > encoded_size { plain } else { encoded };
        walk.refuse_at(larger, "invalid_field", "may hold at most 1 MiB");
    }
}

fn check_secret<'r>(secret: Value<'r>, walk: &mut Walk<'r>) {
    check_size(secret, "stringData", "data", walk);
    let own = |key| entry(secret, "stringData", key).or_else(|| entry(secret, "data", key));
    let is_filled = |key| own(key).is_some_and(Value::is_true);
    let lacking = match text(secret, "type").strip_prefix("kubernetes.io/").unwrap_or_default() {
        "tls" if own("tls.crt").is_none() || own("tls.key").is_none() => "the keys `tls.crt` and `tls.key`",
        "basic-auth" if own("username").or(own("password")).is_none() => "the key `username` or `password`",
        "ssh-auth" if !is_filled("ssh-privatekey") => "the key `ssh-privatekey`",
        "dockercfg" if !holds_json(secret, ".dockercfg") => "a JSON object under the key `.dockercfg`",
        "dockerconfigjson" if !holds_json(secret, ".dockerconfigjson") => {
            "a JSON object under the key `.dockerconfigjson`"
        }
        "service-account-token"
            if !entry(secret, "metadata.annotations", "kubernetes.io/service-account.name")
                .is_some_and(Value::is_true) =>
        {
            "the annotation `kubernetes.io/service-account.name`"
        }
        _ => return,
    };
    walk.refuse_at("type", "missing_field", &format!("asks for {lacking}"));
}

/// Judged by the first byte: a brace, white space or the start of `null`, or what base64 makes of those.
fn holds_json(secret: Value<'_>, key: &str) -> bool {
    let starts = |field, firsts: &[u8]| {
        let first = entry(secret, field, key)?.as_str().unwrap_or_default().trim_ascii().first();
        Some(first.is_some_and(|byte| firsts.contains(byte)))
    };
    starts("stringData", b"{n").or_else(|| starts("data", b"eICDb")).unwrap_or(false)
}
