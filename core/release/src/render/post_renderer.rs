//! Passing a render through a program.

use std::process::Stdio;

use charthouse_chart::Output;
use charthouse_model::{Error, ErrorCode, Result};
use charthouse_net::run_program;

/// Takes what a post-renderer printed.
pub(crate) fn accept(output: &mut Output, text: String) -> Result<()> {
    // A filter that fails quietly must not delete the whole release.
    if text.trim().is_empty() && output.has_post_renderer_input() {
        return Err(failed("it produced empty output"));
    }
    output.replace_documents(text)
}

pub(crate) async fn run(program: &str, arguments: &[String], input: String) -> Result<String> {
    let cannot_run = |error: std::io::Error| failed(&format!("cannot run {program}: {error}"));
    let mut command = charthouse_os::command(program);
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let output = run_program(&mut command, input.as_bytes()).await.map_err(cannot_run)?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        return Err(failed(&format!("{program} ended with {}: {}", output.status, complaint.trim())));
    }
    String::from_utf8(output.stdout).map_err(|_| failed("its output is not UTF-8"))
}

pub(super) fn failed(why: &str) -> Error {
    Error::new(ErrorCode::PostRendererFailed, format!("the post-renderer failed: {why}"))
}
