//! References to images. The server takes any text, and the node then fails to pull it.

use super::flaw::Walk;

pub fn check(reference: &str, walk: &mut Walk<'_>) {
    // OpenShift's triggers fill in a blank image.
    if let Some(fault) = fault(reference).filter(|_| !reference.trim().is_empty()) {
        walk.warn("invalid_image", &format!("cannot be pulled: {fault}"));
    }
}

fn fault(reference: &str) -> Option<&'static str> {
    let (named, digest) = reference.split_once('@').map_or((reference, None), |(named, digest)| (named, Some(digest)));
    let tagged = named.rsplit_once(':').filter(|(_, tag)| !tag.contains('/'));
    let (name, tag) = tagged.map_or((named, None), |(name, tag)| (name, Some(tag)));
    let is_registry =
        |first: &str| first.contains(['.', ':']) || first.contains(char::is_uppercase) || first == "localhost";
    let (registry, path) = name.split_once('/').filter(|(first, _)| is_registry(first)).unwrap_or(("localhost", name));
    Some(match (tag, digest) {
        _ if name.contains("://") => "it must not start with a scheme, such as https://",
        _ if path.is_empty() => "its name is empty",
        (Some(""), _) => "its tag is empty",
        (_, Some("")) => "its digest is empty",
        _ if !registry.chars().all(|c| c.is_ascii_alphanumeric() || "-_.:[]".contains(c)) => "its registry is no host",
        _ if !path.split('/').all(is_path_part) => {
            "its name must be lower-case letters, digits, -, _ and ., with single slashes between its parts"
        }
        (Some(tag), _) if !is_tag(tag) => "its tag must be up to 128 letters, digits, -, _ and .",
        (_, Some(digest)) if !is_digest(digest) => "its digest must be such as sha256: and 64 hexadecimal digits",
        _ => return None,
    })
}

fn is_path_part(part: &str) -> bool {
    let is_edge = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    part.starts_with(is_edge) && part.ends_with(is_edge) && part.chars().all(|c| is_edge(c) || "-_.".contains(c))
}

fn is_tag(tag: &str) -> bool {
    tag.len() <= 128
        && !tag.starts_with(['-', '.'])
        && tag.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}

fn is_digest(digest: &str) -> bool {
    digest.split_once(':').is_some_and(|(algorithm, hash)| {
        hash.bytes().all(|byte| byte.is_ascii_hexdigit())
            && if algorithm == "sha256" { hash.len() == 64 } else { hash.len() >= 32 }
    })
}
