/// A file's path in its plain form, or what is wrong with it.
pub fn within_chart(path: &str) -> Result<String, &'static str> {
    if path.starts_with('/') || matches!(path.as_bytes(), [drive, b':', b'/', ..] if drive.is_ascii_alphabetic()) {
        return Err("is absolute");
    }
    let mut plain = String::with_capacity(path.len());
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        match part {
            ".." if plain.is_empty() => return Err("leaves the chart"),
            ".." => plain.truncate(plain.rfind('/').unwrap_or(0)),
            _ if plain.is_empty() => plain.push_str(part),
            _ => plain.extend(["/", part]),
        }
    }
    if plain.is_empty() { Err("is outside the chart's folder") } else { Ok(plain) }
}

pub const APPLE_DOUBLE_HELP: &str =
    "holds the attributes that tar adds on macOS; pack the chart with COPYFILE_DISABLE=1";

pub fn is_apple_double(path: &str) -> bool {
    path.starts_with("._") || path.contains("/._")
}
