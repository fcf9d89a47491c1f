//! Runs other programs: post-renderers, and the plugins and helpers that give credentials.
//!
//! tokio's own `Command` installs a handler for SIGCHLD once a child is dropped. A library must leave its host's signals
//! alone, and a Go host dies of a handler that does not use the alternate stack.

use std::io::{self, IsTerminal};
use std::process::{Child, Command, ExitStatus, Output, Stdio};
use std::time::Duration;

use futures_util::future::{join, join3};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};
use tokio::time::{sleep, timeout};

/// Between looks at whether a program has ended.
const PAUSE: Duration = Duration::from_millis(2);
/// What a program wrote before it ended is in the pipe already, so this is ample to read it.
const LAST_WORDS: Duration = Duration::from_millis(100);

struct Running(Child);

impl Running {
    async fn end(&mut self) -> io::Result<ExitStatus> {
        loop {
            match self.0.try_wait()? {
                Some(status) => return Ok(status),
                None => sleep(PAUSE).await,
            }
        }
    }
}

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
    let mut output = Vec::new();
    let mut errors = Vec::new();
    let ((), read_output, read_errors) =
        join3(feed(stdin, input), read(stdout, &mut output), read(stderr, &mut errors)).await;
    read_output.and(read_errors)?;
    Ok(Output { status: running.end().await?, stdout: output, stderr: errors })
}

/// Runs a program that prints credentials. Its prompts go to this process's standard error, and an agent that it leaves
/// behind is not waited for. `patience` limits it unless there is a terminal, at which a person may be logging in.
pub async fn ask_for_credentials(command: &mut Command, input: &[u8], patience: Duration) -> io::Result<Output> {
    let mut running = Running(command.stdout(Stdio::piped()).stderr(Stdio::inherit()).spawn()?);
    let stdin = running.0.stdin.take().map(ChildStdin::from_std).transpose()?;
    let stdout = running.0.stdout.take().map(ChildStdout::from_std).transpose()?;
    let mut output = Vec::new();
    let run = async {
        tokio::select! {
            biased;
            ((), read) = join(feed(stdin, input), read(stdout, &mut output)) => read?,
            () = async { drop(running.end().await); sleep(LAST_WORDS).await } => {}
        }
        running.end().await
    };
    let is_watched = io::stdin().is_terminal() || io::stderr().is_terminal();
    let late = |_| io::Error::new(io::ErrorKind::TimedOut, format!("it did not end within {patience:?}"));
    let status = timeout(if is_watched { Duration::MAX } else { patience }, run).await.map_err(late)??;
    Ok(Output { status, stdout: output, stderr: Vec::new() })
}

async fn feed(stdin: Option<ChildStdin>, input: &[u8]) {
    if let Some(mut stdin) = stdin {
        // A program may end without reading all, and its status says whether that is a fault.
        let _ = stdin.write_all(input).await;
    }
}

async fn read(pipe: Option<impl AsyncRead + Unpin>, bytes: &mut Vec<u8>) -> io::Result<()> {
    let Some(mut pipe) = pipe else { return Ok(()) };
    while pipe.read_buf(bytes).await? > 0 {}
    Ok(())
}
