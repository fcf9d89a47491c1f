//! Reads credentials from the terminal or from standard input.

use std::io::{self, IsTerminal};

use charthouse::{Error, ErrorCode, Result};
use console::Term;

use crate::flags::usage;

pub fn is_possible() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// All of it, without the last line break.
pub fn standard_input() -> Result<String> {
    io::read_to_string(io::stdin()).map(without_line_break).map_err(unreadable)
}

pub fn line(label: &str) -> Result<String> {
    let mut line = String::new();
    if is_possible() {
        Term::stderr().write_str(&format!("{label}: ")).map_err(unreadable)?;
    }
    io::stdin().read_line(&mut line).map_err(unreadable)?;
    Ok(without_line_break(line))
}

/// A line that the terminal does not show.
pub fn secret(label: &str) -> Result<String> {
    let terminal = Term::stderr();
    let secret = if is_possible() {
        terminal.write_str(&format!("{label}: ")).and_then(|()| terminal.read_secure_line()).map_err(unreadable)?
    } else {
        line(label)?
    };
    if secret.is_empty() { Err(usage(format!("{} required", label.to_lowercase()))) } else { Ok(secret) }
}

fn without_line_break(text: String) -> String {
    let line = text.strip_suffix('\n').unwrap_or(&text);
    line.strip_suffix('\r').unwrap_or(line).to_owned()
}

fn unreadable(error: io::Error) -> Error {
    Error::new(ErrorCode::Io, format!("cannot read standard input: {error}"))
}
