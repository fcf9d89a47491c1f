//! Jinja templates, run by minijinja.
//!
//! minijinja's values and callbacks must own their data, while ours borrow from the render's heap. So a template sees
//! copies, and most functions run on a small heap of their own. A call that needs the engine (a Go helper, randomness,
//! the host) stops the template instead: the engine answers it, and the template starts again with all earlier answers
//! on record. Each call thus happens once, in order, in the same engine as those of Go templates.

mod calls;
mod counting;
mod data;
mod environment;
mod failure;
mod guard;
mod node;
mod source;
mod tracing;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use charthouse_value::{Fault, Heap, Outcome, Value};
use minijinja::{Environment, ErrorKind};

use self::calls::{Question, Session, Subject};
use self::data::Originals;
use self::node::Names;
use self::source::Source;
use crate::library::Callee;
use crate::{Engine, Failure, Place, SyntaxError, Tracer, Trail};

/// minijinja's unit of fuel is one instruction, which takes as long as this many of ours.
const STEPS_PER_FUEL: u64 = 4;
/// It is also this many bytes built, and nothing else bounds minijinja's memory.
const BYTES_PER_FUEL: u64 = 64;

/// The Jinja files of one render.
pub struct Jinja<'a> {
    environment: Environment<'a>,
    sources: BTreeMap<&'a str, Source<'a>>,
    /// The files in the order of their numbers.
    linked: Vec<&'a str>,
    session: Arc<Session>,
    originals: Originals<'a>,
}

impl<'a> Jinja<'a> {
    /// `files` are the paths that imports can name.
    pub fn new(heap: &'a Heap, files: impl Iterator<Item = &'a str>, is_traced: bool) -> Self {
        let session = Arc::new(Session::new(*heap.limits(), is_traced));
        let environment = environment::new(&session, files.map(str::to_owned).collect());
        Self { environment, sources: BTreeMap::new(), linked: Vec::new(), session, originals: Originals::default() }
    }

    /// Compiles a file. `counts` says whether the tracer does.
    pub fn link(&mut self, file: &'a str, text: &'a [u8], counts: bool) -> Result<(), SyntaxError> {
        let (source, guarded) = Source::new(file, text, counts.then_some(self.linked.len()))?;
        self.linked.push(file);
        let source = self.sources.entry(file).or_insert(source);
        self.environment.add_template_owned(file, guarded).map_err(|error| SyntaxError {
            offset: source.place_of(&error).offset,
            message: error.detail().unwrap_or("syntax error").into(),
        })
    }

    /// Renders a linked file whose Go dot is `context`, and returns where its text is in the engine's output.
    pub fn render<T: Tracer<'a>>(
        &mut self,
        engine: &mut Engine<'a, T>,
        file: &'a str,
        context: Value<'a>,
    ) -> Result<Range<usize>, Box<Failure<'a>>> {
        let heap = engine.heap();
        let Some(start) = self.sources.get(file).map(|source| source.place(0)) else { return Ok(0..0) };
        if self.environment.get_template(file).is_err() {
            return Ok(0..0);
        }
        let root = self.root(heap, context).map_err(at(start))?;
        self.session.forget();
        loop {
            let (fuel, exhausted) = fuel(heap);
            self.environment.set_fuel(Some(fuel));
            self.session.rewind();
            let outcome = self.environment.get_template(file).and_then(|template| {
                let mut captured = template.render_captured(root.clone())?;
                let spent = captured.with_state_mut(|state| state.fuel_levels()).map_or(0, |levels| levels.0);
                Ok((captured.into_output(), spent))
            });
            heap.account(self.session.take_memory());
            match (outcome, self.session.take_question()) {
                (outcome, Some(question)) => {
                    let place = outcome.err().and_then(|error| self.trail(&error)).map_or(start, |trail| trail.place);
                    // Stopping costs minijinja a copy of the source.
                    charge(heap, question.fuel + place.source.len() as u64 / BYTES_PER_FUEL).map_err(at(place))?;
                    if T::SEES_EVERY_CALL {
                        self.session.leave_calls_to_engine();
                    }
                    let answer = self.answer(engine, file, &question, place);
                    if T::COUNTS && answer.is_err() {
                        self.report_counts(engine);
                    }
                    self.session.record(answer.inspect_err(|_| self.report_reads(engine, file))?);
                }
                (Ok((text, spent)), None) => {
                    charge(heap, spent).and_then(|()| heap.check_length(text.len())).map_err(at(start))?;
                    if T::COUNTS {
                        self.report_counts(engine);
                    }
                    if T::IS_ACTIVE {
                        self.report_output(engine, file, &root, &text);
                    }
                    return engine.append(text.as_bytes()).map_err(at(start));
                }
                (Err(error), None) => {
                    if T::COUNTS {
                        self.report_counts(engine);
                    }
                    self.report_reads(engine, file);
                    let is_exhausted = failure::innermost(&error).kind() == ErrorKind::OutOfFuel;
                    let fault = if is_exhausted { exhausted } else { self.fault(&error) };
                    // minijinja does not say what a failed run used, and lint goes on after one.
                    let _ = charge(heap, if is_exhausted { fuel } else { fuel / 16 });
                    let trail = self.trail(&error).unwrap_or(Trail { place: start, calls: Vec::new() });
                    return Err(Box::new(Failure { fault, trail, syntax_place: None }));
                }
            }
        }
    }

    /// The names that a template sees. The values are copied anew, as a Go template may have changed them.
    fn root(&mut self, heap: &'a Heap, context: Value<'a>) -> Outcome<minijinja::Value> {
        let mut names = BTreeMap::new();
        for (name, key) in environment::OBJECTS {
            let Value::Map(context) = context else { continue };
            let keys = if name == "values" { Names::Exact } else { Names::AnyCase };
            let value = context.dict.get(key).unwrap_or(Value::Nil);
            names.insert(name, self.originals.copy(heap, &self.session.observer, value, keys)?);
        }
        names.insert(environment::ROOT, self.originals.refer_to(&self.session.observer, context));
        Ok(environment::root(names))
    }

    fn answer<T: Tracer<'a>>(
        &mut self,
        engine: &mut Engine<'a, T>,
        file: &'a str,
        question: &Question,
        place: Place<'a>,
    ) -> Result<minijinja::Value, Box<Failure<'a>>> {
        let heap = engine.heap();
        let (callee, arguments) = self.prepare(heap, question).map_err(at(place))?;
        let result = match (callee, &arguments[..]) {
            (Callee::Include | Callee::Tpl, &[Value::Str(text), dot]) => {
                engine.include_for(file, callee, (text, dot), place)?.map_err(at(place))?
            }
            _ => engine.call_for(file, callee, &arguments, place).map_err(at(place))?,
        };
        self.originals.copy(heap, &self.session.observer, result, Names::Exact).map_err(at(place))
    }

    fn prepare(&self, heap: &'a Heap, question: &Question) -> Outcome<(Callee, Vec<Value<'a>>)> {
        let arguments = question.arguments.iter().map(|argument| self.originals.restore(heap, argument));
        let arguments = arguments.collect::<Outcome<Vec<_>>>()?;
        match &question.subject {
            Subject::Function(callee) => Ok((*callee, calls::fit(heap, callee.function(), &arguments)?)),
            Subject::Method(name) => {
                let method = calls::method(arguments[0], name)?;
                let fitted = calls::fit(heap, method, &arguments[1..])?;
                Ok((Callee::Plain(method), [&arguments[..1], &fitted].concat()))
            }
        }
    }
}

/// The fuel for one run, and the fault of running out of it.
fn fuel(heap: &Heap) -> (u64, Fault) {
    let ((bytes, steps), limits) = (heap.usage(), heap.limits());
    let by_work = limits.work.saturating_sub(steps) / STEPS_PER_FUEL;
    let by_memory = limits.memory.saturating_sub(bytes) / BYTES_PER_FUEL;
    if by_work <= by_memory {
        (by_work, Fault::limit("the render does too much work", "work", limits.work))
    } else {
        (by_memory, Fault::limit("the Jinja template runs too long or builds too much", "memory", limits.memory))
    }
}

fn charge(heap: &Heap, fuel: u64) -> Outcome<()> {
    heap.spend(fuel.saturating_mul(STEPS_PER_FUEL).try_into().unwrap_or(usize::MAX))
}

fn at<'a>(place: Place<'a>) -> impl Fn(Fault) -> Box<Failure<'a>> {
    move |fault| Box::new(Failure { fault, trail: Trail { place, calls: Vec::new() }, syntax_place: None })
}
