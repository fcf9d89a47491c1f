//! Scalars that suit a key, going by its name.

use serde_json::Value as Json;

pub const WORD: &str = "example";

/// By the end of a name, in lower case and without a plural's `s`.
const TEXTS: [(&str, &str); 12] = [
    ("cidr range", "192.0.2.0/24"),
    ("clusterip", "None"),
    ("ip nameserver", "192.0.2.1"),
    ("url uri endpoint", "https://example.com"),
    ("host hostname domain registry", "example.com"),
    ("path dir directory", "/example"),
    ("schedule", "0 0 * * *"),
    ("size memory storage sizelimit", "1Gi"),
    ("cpu", "1"),
    ("interval timeout duration", "30s"),
    ("tag version", "1.0.0"),
    ("digest sha", "sha256:0000000000000000000000000000000000000000000000000000000000000000"),
];
const NUMBERS: &str = "port second replica count limit threshold available percentage user group weight priority";
const SWITCHES: &str = "enabled enable create disabled";

fn ends_with_any(name: &str, endings: &str) -> bool {
    let name = name.to_ascii_lowercase();
    endings.split(' ').any(|ending| name.strip_suffix('s').unwrap_or(&name).ends_with(ending))
}

pub fn text(name: &str) -> &'static str {
    TEXTS.iter().find(|(endings, _)| ends_with_any(name, endings)).map_or(WORD, |(_, text)| text)
}

pub fn number(name: &str) -> i64 {
    match name {
        _ if name.to_ascii_lowercase().contains("nodeport") => 30080,
        _ if ends_with_any(name, "port") => 8081,
        _ => 1,
    }
}

pub fn suggests_switch(name: &str) -> bool {
    ends_with_any(name, SWITCHES)
}

pub fn scalar(name: &str) -> Json {
    if suggests_switch(name) {
        true.into()
    } else if ends_with_any(name, NUMBERS) && text(name) == WORD && name != "user" {
        number(name).into()
    } else {
        text(name).into()
    }
}

/// Whether a key that the defaults lack is likely to hold a map.
pub fn suggests_map(name: &str) -> bool {
    !["label", "annotation", "resource"].iter().any(|one| name.to_ascii_lowercase().ends_with(one))
        && ends_with_any(name, "annotation label nodeselector resource securitycontext affinity probe")
}
