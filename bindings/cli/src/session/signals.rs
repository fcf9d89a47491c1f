//! The requests to stop that Helm heeds.

use std::io;

/// Ctrl-C and SIGTERM.
#[cfg(unix)]
pub struct Signals([tokio::signal::unix::Signal; 2]);

#[cfg(unix)]
impl Signals {
    pub fn new() -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(Self([signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?]))
    }

    pub async fn next(&mut self) {
        let [interrupt, terminate] = &mut self.0;
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    }
}

#[cfg(windows)]
use tokio::signal::windows;

/// The events of a console that Go takes for those two. After the last three, Windows grants a few seconds.
#[cfg(windows)]
pub struct Signals(windows::CtrlC, windows::CtrlBreak, windows::CtrlClose, windows::CtrlLogoff, windows::CtrlShutdown);

#[cfg(windows)]
impl Signals {
    pub fn new() -> io::Result<Self> {
        use windows::{ctrl_break, ctrl_c, ctrl_close, ctrl_logoff, ctrl_shutdown};
        Ok(Self(ctrl_c()?, ctrl_break()?, ctrl_close()?, ctrl_logoff()?, ctrl_shutdown()?))
    }

    pub async fn next(&mut self) {
        let Self(interrupt, pause, close, logoff, shutdown) = self;
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = pause.recv() => {}
            _ = close.recv() => {}
            _ = logoff.recv() => {}
            _ = shutdown.recv() => {}
        }
    }
}
