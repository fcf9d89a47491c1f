//! Calls of the function library.

use std::cell::Cell;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use charthouse_model::{Host, Limits, LookupQuery};
use charthouse_value::{Fault, Heap, Outcome, Value};
use minijinja::value::{Object, ObjectRepr};
use minijinja::{Error, ErrorKind, State, Value as Owned};

use super::failure::carry;
use super::node::{Observer, Shape};
use super::{BYTES_PER_FUEL, STEPS_PER_FUEL, data};
use crate::function::{Args, Function};
use crate::library::{Callee, find_method};
use crate::{Runtime, Settings};

/// The global that holds the [`Session`]. No template can spell it.
pub const SESSION: &str = " session";

pub enum Subject {
    Function(Callee),
    /// Of the first argument.
    Method(String),
}

/// A call that only the engine can answer.
pub struct Question {
    pub subject: Subject,
    pub arguments: Vec<Owned>,
    /// What the run had used when it stopped.
    pub fuel: u64,
}

/// What the callbacks of one render share.
pub struct Session {
    pub limits: Limits,
    pub observer: Arc<Observer>,
    calls: Mutex<Calls>,
}

#[derive(Default)]
struct Calls {
    /// The results of the file's calls so far. A run makes the same calls as the one before it.
    answers: Vec<Owned>,
    next: usize,
    question: Option<Question>,
    /// The bytes of answers that the render's heap has not counted.
    memory: usize,
    /// Whether the engine answers even the calls that need none.
    asks_always: bool,
}

impl Session {
    pub fn new(limits: Limits, is_traced: bool) -> Self {
        Self { limits, observer: Arc::new(Observer::new(is_traced)), calls: Mutex::default() }
    }

    pub fn of(state: &State<'_, '_>) -> Arc<Self> {
        state.lookup(SESSION).and_then(|session| session.downcast_object()).expect("each environment has a session")
    }

    fn calls(&self) -> MutexGuard<'_, Calls> {
        self.calls.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Before a file.
    pub fn forget(&self) {
        *self.calls() = Calls::default();
    }

    /// Before a run.
    pub fn rewind(&self) {
        self.calls().next = 0;
        self.observer.seen().events.clear();
        self.observer.seen().ran.clear();
    }

    /// For the rest of the file. Until its first question, a file has met no randomness.
    pub fn leave_calls_to_engine(&self) {
        self.calls().asks_always = true;
    }

    pub fn take_question(&self) -> Option<Question> {
        self.calls().question.take()
    }

    pub fn take_memory(&self) -> usize {
        std::mem::take(&mut self.calls().memory)
    }

    pub fn record(&self, answer: Owned) {
        let mut calls = self.calls();
        calls.answers.push(answer);
        calls.memory += size_of::<[Owned; 2]>();
        calls.next += 1;
    }

    fn replay(&self) -> Option<Owned> {
        let mut calls = self.calls();
        let answer = calls.answers.get(calls.next).cloned()?;
        calls.next += 1;
        Some(answer)
    }

    /// Runs a function without the engine. None if that turns out not to be possible.
    fn try_alone(&self, heap: &Heap, function: &Function, arguments: &[Owned]) -> Outcome<Option<Owned>> {
        let (host, mut holds_struct) = (AbsentHost::default(), false);
        let arguments = arguments.iter().map(|argument| {
            data::to_heap(argument, heap.depth(), &mut |node| {
                let is_struct = matches!(node.shape, Shape::Record(..) | Shape::Opaque) || node.has_methods;
                holds_struct |= is_struct;
                is_struct.then_some(Value::Nil)
            })
        });
        let arguments = arguments.collect::<Outcome<Vec<_>>>()?;
        if holds_struct {
            return Ok(None);
        }
        let dialect = charthouse_model::HelmVersion::default().dialect();
        let settings = Settings { host: &host, dialect, seed: None, now: None, enable_dns: true, keys: None };
        let runtime = Runtime::new(heap, settings);
        let result = (function.body)(&runtime, Args(&fit(heap, function, &arguments)?));
        match result {
            Err(fault) if fault.is_limit() => Err(fault),
            // The engine words a failure.
            Ok(value) if !host.was_asked.get() => data::copy_plain(heap, &self.observer, value),
            _ => Ok(None),
        }
    }
}

impl std::fmt::Debug for Session {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("session")
    }
}

impl Object for Session {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }
}

pub fn call(state: &mut State<'_, '_>, subject: Subject, mut arguments: Vec<Owned>) -> Result<Owned, Error> {
    let session = Session::of(state);
    let stop = || Error::new(ErrorKind::InvalidOperation, "waiting for the engine");
    if session.calls().question.is_some() {
        return Err(stop());
    }
    if let Some(answer) = session.replay() {
        return Ok(answer);
    }
    let name = if let Subject::Function(callee) = &subject { callee.function().name } else { "" };
    for argument in arguments.iter_mut().filter(|argument| argument.is_undefined()) {
        if !matches!(name, "required" | "default" | "empty" | "coalesce") {
            // This fails with the name of what is undefined.
            state.format(argument.clone())?;
        }
        *argument = ().into();
    }
    let asks_always = session.calls().asks_always;
    if let (Subject::Function(Callee::Plain(function)), false) = (&subject, asks_always) {
        let heap = Heap::new(session.limits);
        let answer = session.try_alone(&heap, function, &arguments).map_err(carry)?;
        let (bytes, steps) = heap.usage();
        state.consume_fuel(steps / STEPS_PER_FUEL + bytes / BYTES_PER_FUEL)?;
        if let Some(answer) = answer {
            session.calls().memory +=
                if answer.as_object().is_some() { bytes as usize } else { answer.len().unwrap_or(0) };
            session.record(answer.clone());
            return Ok(answer);
        }
    }
    let fuel = state.fuel_levels().map_or(0, |levels| levels.0);
    session.calls().question = Some(Question { subject, arguments, fuel });
    Err(stop())
}

/// The arguments with the types of the parameters. A number fits as a literal of Go would.
pub fn fit<'a>(heap: &'a Heap, function: &Function, arguments: &[Value<'a>]) -> Outcome<Vec<Value<'a>>> {
    if let Some(complaint) = function.arity_complaint(arguments.len()) {
        return Err(Fault::new(complaint));
    }
    let fitted = arguments.iter().enumerate().map(|(index, &argument)| {
        let parameter = *function.param(index);
        let value = Some(parameter.adapt_number(argument).unwrap_or(argument)).filter(|value| !value.is_nil());
        parameter
            .accept(heap, value)
            .ok_or_else(|| Fault::new(function.type_complaint(index, value.map_or("none", Value::type_name))))
    });
    fitted.collect()
}

/// Go's `AsConfig` answers to `as_config` too, and `UTC` to `utc`.
pub fn method(receiver: Value<'_>, name: &str) -> Outcome<&'static Function> {
    let capital = |word: &str| word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect();
    let spellings = [name.split('_').map::<String, _>(capital).collect(), name.to_uppercase()];
    let method = spellings.iter().find_map(|spelling| find_method(receiver, spelling.as_bytes()));
    method.ok_or_else(|| Fault::new(format!("a {} has no method {name:?}", receiver.type_name())))
}

/// Answers nothing, and remembers that a function needed the real host.
#[derive(Default)]
struct AbsentHost {
    was_asked: Cell<bool>,
}

impl AbsentHost {
    fn ask<T: Default>(&self) -> T {
        self.was_asked.set(true);
        T::default()
    }
}

impl Host for AbsentHost {
    fn now(&self) -> i128 {
        self.ask()
    }

    fn fill_random(&self, _: &mut [u8]) -> charthouse_model::Result<()> {
        self.was_asked.set(true);
        Ok(())
    }

    fn lookup(&self, _: &LookupQuery<'_>) -> charthouse_model::Result<Option<serde_json::Value>> {
        Ok(self.ask())
    }

    fn resolve_name(&self, _: &str) -> Vec<String> {
        self.ask()
    }

    fn time_zone(&self, _: &str) -> Option<Vec<u8>> {
        self.ask()
    }

    fn local_time_zone(&self) -> Option<Vec<u8>> {
        self.ask()
    }
}
