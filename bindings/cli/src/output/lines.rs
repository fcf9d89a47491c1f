//! Lines of text that may come from a server or a chart.

use std::io::{self, Write};

#[cfg(feature = "native")]
use charthouse::{Result, source::Archive};

/// Such text must not drive the terminal.
pub fn printable(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() && !matches!(letter, '\n' | '\t'), " ")
}

/// As [`printable`], for a chart's own text, whose author should see that a character was there.
pub fn controls_marked(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() && !matches!(letter, '\n' | '\t'), "\u{FFFD}")
}

/// Prints a line on standard output.
#[cfg(feature = "native")]
pub fn say(line: impl AsRef<str>) -> Result<()> {
    super::stdout::print((printable(line.as_ref()) + "\n").as_bytes())
}

/// Prints a line on standard error.
pub fn remark(line: impl AsRef<str>) {
    write_line(&printable(line.as_ref()));
}

/// A closed standard error must not stop an operation halfway.
pub fn write_line(line: &str) {
    let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}

/// Says who signed an archive, if it was verified. `noun` is `Chart` or `Plugin`.
#[cfg(feature = "native")]
pub fn say_signer(noun: &str, archive: &Archive) -> Result<()> {
    let Some(signer) = &archive.signer else { return Ok(()) };
    signer.identities.iter().try_for_each(|name| say(format!("Signed by: {name}")))?;
    say(format!("Using Key With Fingerprint: {}\n{noun} Hash Verified: {}", signer.fingerprint, archive.digest))
}
