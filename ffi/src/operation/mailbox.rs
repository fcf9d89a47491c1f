//! Where an operation's threads and its caller's leave things for each other.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use charthouse::{Error, ErrorCode, Result};

use super::queue::Bell;
use crate::result::Content;

pub enum Message {
    /// An event, as JSON.
    Event(String),
    /// A manifest, which waits for [`Mailbox::answer`].
    PostRender(String),
    /// A URL and its credentials as JSON, which wait for [`Mailbox::answer`].
    Get(String),
    Idle,
    Ended,
}

#[derive(Default)]
pub struct Mailbox {
    state: Mutex<State>,
    changed: Condvar,
    /// Held from a question to its answer, as dependencies are fetched side by side.
    turn: Mutex<()>,
}

#[derive(Default)]
struct State {
    messages: VecDeque<Message>,
    is_asking: bool,
    answer: Option<Result<Vec<u8>>>,
    is_cancelled: bool,
    end: Option<Result<Content>>,
    bell: Option<Bell>,
}

impl State {
    fn has_news(&self) -> bool {
        !self.messages.is_empty() || self.end.is_some()
    }
}

impl Mailbox {
    pub fn post(&self, event: String) {
        self.change(|state| state.messages.push_back(Message::Event(event)));
    }

    /// Waits for the caller to post-render a manifest, or to get a URL.
    pub fn ask(&self, question: Message) -> Result<Vec<u8>> {
        let _turn = self.turn.lock().unwrap_or_else(PoisonError::into_inner);
        self.change(|state| {
            state.is_asking = true;
            state.messages.extend((!state.is_cancelled).then_some(question));
        });
        let mut state = self.wait(None, |state| state.answer.is_some() || state.is_cancelled || state.end.is_some());
        state.is_asking = false;
        state.answer.take().unwrap_or_else(|| Err(Error::new(ErrorCode::Cancelled, "the operation was cancelled")))
    }

    pub fn answer(&self, answer: Result<Vec<u8>>) {
        self.change(|state| state.answer = state.is_asking.then_some(answer));
    }

    pub fn attach(&self, bell: Bell) {
        self.change(|state| state.bell = Some(bell));
    }

    pub fn cancel(&self) {
        self.change(|state| state.is_cancelled = true);
    }

    pub fn end(&self, result: Result<Content>) {
        self.change(|state| state.end = Some(result));
    }

    pub fn next(&self, timeout: Option<Duration>) -> Message {
        let mut state = self.wait(timeout, State::has_news);
        state.messages.pop_front().unwrap_or(if state.end.is_some() { Message::Ended } else { Message::Idle })
    }

    /// Waits for the end.
    pub fn result(&self) -> Result<Content> {
        self.wait(None, |state| state.end.is_some()).end.clone().expect("the wait was for it")
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn change(&self, change: impl FnOnce(&mut State)) {
        let mut state = self.lock();
        change(&mut state);
        state.bell.iter().filter(|_| state.has_news()).for_each(Bell::ring);
        self.changed.notify_all();
    }

    fn wait(&self, timeout: Option<Duration>, is_ready: impl Fn(&State) -> bool) -> MutexGuard<'_, State> {
        let timeout = timeout.unwrap_or(Duration::MAX);
        let waited = self.changed.wait_timeout_while(self.lock(), timeout, |state| !is_ready(state));
        waited.unwrap_or_else(PoisonError::into_inner).0
    }
}
