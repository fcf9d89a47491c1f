//! Runs other programs: post-renderers and credential helpers.
//!
//! tokio's own `Command` installs a handler for SIGCHLD once a child is dropped. A library must leave its host's signals
//! alone, and a Go host dies of a handler that does not use the alternate stack.

use std::io;
use std::process::{Child, Command, Output};
use std::time::Duration;

use futures_util::future::join3;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};

/// Between looks at a program that has closed its output, and so is about to end.
const PAUSE: Duration = Duration::from_millis(2);

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        // One that runs as another user cannot be killed, and might never end.
        if self.0.kill().is_ok() {
            let _ = self.0.wait();
        }
    }
}

/// Feeds `input` to a program and collects its output, through the streams that `command` pipes. Dropping the future
/// kills the program.
pub async fn run_program(command: &mut Command, input: &[u8]) -> io::Result<Output> {
    let mut running = Running(command.spawn()?);
    let stdin = running.0.stdin.take().map(ChildStdin::from_std).transpose()?;
    let stdout = running.0.stdout.take().map(ChildStdout::from_std).transpose()?;
    let stderr = running.0.stderr.take().map(ChildStderr::from_std).transpose()?;
    // A program may end without reading all, and its status says whether that is a fault.
    let feed = async move { stdin?.write_all(input).await.ok() };
    let (_, stdout, stderr) = join3(feed, read_all(stdout), read_all(stderr)).await;
    loop {
        match running.0.try_wait()? {
            Some(status) => return Ok(Output { status, stdout: stdout?, stderr: stderr? }),
            None => tokio::time::sleep(PAUSE).await,
        }
    }
}

async fn read_all(pipe: Option<impl AsyncRead + Unpin>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if let Some(mut pipe) = pipe {
        pipe.read_to_end(&mut bytes).await?;
    }
    Ok(bytes)
}
