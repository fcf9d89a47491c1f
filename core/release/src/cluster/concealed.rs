//! The values of a release's Secrets. A chart may also put them into other objects, which the server quotes freely.

use std::collections::BTreeSet;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use charthouse_check::secrets::secret_data;
use serde_json::Value;

/// Shorter values, such as `true` or `5432`, stand in harmless texts too.
const SHORTEST: usize = 6;

/// Pieces of secret values that no way of quoting changes.
#[derive(Default)]
pub(super) struct Concealed(BTreeSet<String>);

impl Concealed {
    pub fn add(&mut self, documents: &[Value]) {
        let mut pieces = BTreeSet::new();
        documents.iter().flat_map(secret_data).for_each(|data| add_pieces(data, &mut pieces));
        if pieces.is_empty() {
            return;
        }
        // A user name that is also part of an object's name is no secret, and is in most messages.
        let names: String = documents.iter().map(|document| document["metadata"]["name"].to_string()).collect();
        self.0.extend(pieces.into_iter().filter(|piece| !names.contains(piece)));
    }

    pub fn is_revealed_by(&self, text: &str) -> bool {
        self.0.iter().any(|piece| text.contains(piece))
    }
}

fn add_pieces(data: &Value, pieces: &mut BTreeSet<String>) {
    let value = match data {
        Value::Object(entries) => return entries.values().for_each(|value| add_pieces(value, pieces)),
        Value::Array(items) => return items.iter().for_each(|value| add_pieces(value, pieces)),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    let decoded = BASE64_STANDARD.decode(&value).ok().and_then(|bytes| String::from_utf8(bytes).ok());
    let encoded = (value.len() >= SHORTEST).then(|| BASE64_STANDARD.encode(&value));
    for form in [Some(value), decoded, encoded].into_iter().flatten() {
        let is_escaped = |letter: char| !matches!(letter, ' '..='~') || "\"'\\<>&".contains(letter);
        let longest = form.lines().filter_map(|line| line.split(is_escaped).map(str::trim).max_by_key(|run| run.len()));
        pieces.extend(longest.filter(|piece| piece.len() >= SHORTEST).map(str::to_owned));
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_value_is_known_in_each_form_but_a_name_is_not() {
        let secret = json!({
            "apiVersion": "v1", "kind": "Secret", "metadata": {"name": "postgresql"},
            "data": {"a": "dGFuZ2VyaW5l"}, "stringData": {"user": "postgres", "b": "x\"<quince-jam>", "port": "5432"},
        });
        let mut concealed = Concealed::default();
        concealed.add(&[secret]);
        for text in ["is tangerine", "is dGFuZ2VyaW5l", r#"is "x\"\u003cquince-jam\u003e""#] {
            assert!(concealed.is_revealed_by(text), "{text}");
        }
        assert!(!concealed.is_revealed_by("Service postgresql: port 5432 is taken"));
    }
}
