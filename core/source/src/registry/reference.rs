//! `oci://host/path:tag@digest`.

use charthouse_model::Result;
use charthouse_net::redacted;

use crate::digest::Digest;
use crate::invalid;

pub const SCHEME: &str = "oci://";

pub struct Reference {
    /// With any port.
    pub host: String,
    pub path: String,
    /// With `+` where the registry has `_`, if it was written so.
    pub tag: Option<String>,
    pub digest: Option<Digest>,
}

impl Reference {
    pub fn parse(text: &str) -> Result<Self> {
        let refusal = |problem: &str| invalid(format!("{:?} is not a reference to a chart: {problem}", redacted(text)));
        let rest = text.strip_prefix(SCHEME).ok_or_else(|| refusal("it must start with oci://"))?;
        let (host, rest) = rest.split_once('/').ok_or_else(|| refusal("it has no path"))?;
        let (rest, digest) = rest.split_once('@').map_or((rest, None), |(rest, digest)| (rest, Some(digest)));
        let (path, tag) = rest.split_once(':').map_or((rest, None), |(path, tag)| (path, Some(tag)));
        let is_part = |part: &str| {
            part.starts_with(|c: char| c.is_ascii_alphanumeric())
                && part.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'.' | b'_' | b'-'))
        };
        if !is_host(host) {
            return Err(refusal("its host is malformed"));
        } else if !path.split('/').all(is_part) {
            return Err(refusal("its path may hold only lower-case letters, digits and . _ - /"));
        } else if !tag.is_none_or(is_tag) {
            return Err(refusal("its tag is malformed"));
        }
        let read =
            |digest: &str| Digest::parse(digest).ok_or_else(|| refusal("its digest is not sha256: and 64 digits"));
        let digest = digest.map(read).transpose()?;
        Ok(Self { host: host.to_owned(), path: path.to_owned(), tag: tag.map(str::to_owned), digest })
    }

    pub fn repository(&self) -> String {
        format!("{}/{}", self.host, self.path)
    }

    pub fn chart_name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }
}

pub fn is_host(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_:[]".contains(&byte))
}

fn is_tag(text: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"._-+".contains(&byte);
    (1..=128).contains(&text.len()) && !text.starts_with(['.', '-']) && text.bytes().all(is_allowed)
}

/// A tag cannot hold the `+` of a version.
pub fn tag_of(version: &str) -> String {
    version.replace('+', "_")
}
