//! Passing bytes through a program.

use std::io::{self, Write};
use std::process::{Command, Output, Stdio};
use std::thread;

/// Feeds `input` to a program and collects all that it writes. It blocks until the program ends.
pub fn run_filter(command: &mut Command, input: &[u8]) -> io::Result<Output> {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let stdin = child.stdin.take();
    thread::scope(|scope| {
        // A program may end without reading all, and its status says whether that is a fault.
        thread::Builder::new().spawn_scoped(scope, || stdin.map(|mut stdin| stdin.write_all(input)))?;
        child.wait_with_output()
    })
}
