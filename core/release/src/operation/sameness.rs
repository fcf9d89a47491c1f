//! Whether a new render is that of a stored revision.

use charthouse_model::{RenderRequest, Result};
use serde_json::{Value, json};

use crate::manifest;
use crate::render::{Renderer, hooks_of, manifest_of};
use crate::store::{DIGEST, Hook, Record};

/// Moves every part of a date and a time: 400 days, 13 hours, 31 minutes and 31 seconds.
pub(super) const CLOCK_SKEW: i128 = (((400 * 24 + 13) * 60 + 31) * 60 + 31) * 1_000_000_007;

/// The digest of a revision's chart and options, and what its templates saw of `.Release`.
pub(super) struct Fingerprint {
    pub digest: String,
    pub revision: u32,
    pub is_upgrade: bool,
}

impl Fingerprint {
    pub fn new(digest: String, request: &RenderRequest) -> Self {
        Self { digest, revision: request.revision, is_upgrade: request.is_upgrade }
    }

    pub fn store_in(&self, record: &mut Record) {
        let text = format!("{} {} {}", self.digest, if self.is_upgrade { "upgrade" } else { "install" }, self.revision);
        record.head.annotations.insert(DIGEST.into(), text);
    }

    pub fn of(record: &Record) -> Option<Self> {
        let mut words = record.head.annotation(DIGEST)?.split(' ');
        let (digest, is_upgrade) = (words.next()?.to_owned(), words.next()? == "upgrade");
        Some(Self { digest, is_upgrade, revision: words.next()?.parse().ok()? })
    }
}

/// Whether a fresh render equals the stored one, outside what derives from entropy or time. Those parts are the
/// ones in which two renders differ.
pub(super) async fn renders_the_same(stored: &Record, mut renderer: Renderer) -> Result<bool> {
    let name = stored.name.clone();
    let (stored, fresh) = (documents(&stored.manifest, &stored.hooks)?, rendered(&renderer).await?);
    if stored == fresh {
        return Ok(true);
    }
    renderer.host.skew = CLOCK_SKEW;
    let twin = rendered(&renderer).await?;
    if agrees(&stored, &fresh, &[(&fresh, &twin)]) {
        return Ok(true);
    }
    // A chart that looks its passwords up generated them when they were not there yet, and their checksums too.
    renderer.host.hidden_release = Some(name);
    let (Ok(first), Ok(second)) = (rendered(&renderer).await, rendered(&renderer).await) else { return Ok(false) };
    Ok(agrees(&stored, &fresh, &[(&fresh, &twin), (&first, &second)]))
}

async fn rendered(renderer: &Renderer) -> Result<Value> {
    let output = renderer.render().await?;
    documents(&manifest_of(&output), &hooks_of(&output)?)
}

fn documents(manifest: &str, hooks: &[Hook]) -> Result<Value> {
    let hooks = manifest::parse_all(hooks.iter().map(|hook| (&*hook.path, hook.manifest.as_bytes())))?;
    Ok(json!([manifest::parse("the release's manifest", manifest.as_bytes())?, hooks]))
}

/// Whether `stored` and `fresh` differ only where some pair of `twins` does.
fn agrees(stored: &Value, fresh: &Value, twins: &[(&Value, &Value)]) -> bool {
    fn within<I: serde_json::value::Index + Copy>(
        at: I,
        stored: &Value,
        fresh: &Value,
        twins: &[(&Value, &Value)],
    ) -> bool {
        let twins: Vec<_> = twins.iter().map(|(one, other)| (&one[at], &other[at])).collect();
        agrees(&stored[at], &fresh[at], &twins)
    }
    match (stored, fresh) {
        _ if stored == fresh => true,
        (Value::Object(old), Value::Object(new)) => old.keys().chain(new.keys()).all(|key| {
            // A key that is itself random is in one render only.
            let has_random_keys = || twins.iter().any(|(one, other)| !keys(one).eq(keys(other)));
            within(key.as_str(), stored, fresh, twins)
                || (old.contains_key(key) != new.contains_key(key) && has_random_keys())
        }),
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            (0..old.len()).all(|index| within(index, stored, fresh, twins))
        }
        (Value::Array(_), Value::Array(_)) => {
            twins.iter().any(|(one, other)| one.as_array().map(Vec::len) != other.as_array().map(Vec::len))
        }
        _ => twins.iter().any(|(one, other)| one != other),
    }
}

fn keys(value: &Value) -> impl Iterator<Item = &String> {
    value.as_object().into_iter().flat_map(|fields| fields.keys())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_varies_between_renders_is_ignored() {
        let render = |password: &str, host: &str| json!([{"data": {"password": password, "host": host}}]);
        let (fresh, twin) = (render("b", "db"), render("c", "db"));
        assert!(agrees(&render("a", "db"), &fresh, &[(&fresh, &twin)]));
        assert!(!agrees(&render("a", "old"), &fresh, &[(&fresh, &twin)]));
        assert!(!agrees(&json!([]), &fresh, &[(&fresh, &twin)]));
        assert!(!agrees(&json!([{"data": {"password": "a"}}]), &fresh, &[(&fresh, &twin)]));
    }
}
