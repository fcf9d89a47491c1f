//! How the engine explains itself: which place wrote each byte, and which values it read.

mod copies;
mod places;
mod reads;
mod record;
mod runs;

use charthouse_value::{Fault, Value};

pub use self::reads::{Entry, Passing, Read};
pub use self::record::{Forgiven, Trace};
use crate::program::Place;

/// A function call that has returned.
#[derive(Clone, Copy)]
pub struct Call<'c, 'a> {
    pub name: &'static str,
    pub arguments: &'c [Value<'a>],
    pub result: Value<'a>,
}

/// What a value was given to when a template failed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Misuse<'a> {
    Field(&'a [u8]),
    Function(&'static str),
    Range,
}

/// Watches a render. The defaults do nothing, so the engine compiles to the same code as if they were not there.
pub trait Tracer<'a> {
    const IS_ACTIVE: bool;
    /// Whether a template of another language must leave its calls of functions to the engine, which is slower.
    const SEES_EVERY_CALL: bool = false;
    /// Whether it wants [`Self::count`].
    const COUNTS: bool = false;

    /// Travels with each value, and says what it was made from.
    type Mark: Copy + Default;

    /// Makes room for the counters of a source, and numbers the first.
    #[inline]
    fn first_counter(&mut self, _source: &[u8], _counters: usize) -> usize {
        0
    }

    /// What a counter stands for has happened. The text of a `tpl` has numbers that no source was given.
    #[inline]
    fn count(&mut self, _counter: usize) {}

    /// The template is about to fail, and this value took part.
    #[inline]
    fn misused(&mut self, _: Misuse<'a>, _: Self::Mark) {}

    /// The condition of an `if`, `with` or `range`, or an argument of `and` or `or`, held or not.
    #[inline]
    fn decided(&mut self, _holds: bool, _: Self::Mark, _: impl FnOnce() -> Place<'a>) {}

    /// `key`, a name or an index, was read from `container`.
    #[inline]
    fn read(
        &mut self,
        _container: Value<'a>,
        _key: Value<'a>,
        mark: Self::Mark,
        _: impl FnOnce() -> Place<'a>,
    ) -> Self::Mark {
        mark
    }

    #[inline]
    fn call(
        &mut self,
        _: Call<'_, 'a>,
        _: impl Iterator<Item = Self::Mark>,
        _: impl FnOnce() -> Place<'a>,
    ) -> Self::Mark {
        Self::Mark::default()
    }

    /// The receiver is the first of the arguments.
    #[inline]
    fn method_returned(&mut self, _: Call<'_, 'a>, receiver: Self::Mark) -> Self::Mark {
        receiver
    }

    /// The engine has answered a call for a template of another language.
    #[inline]
    fn guest_called(&mut self, _: Call<'_, 'a>) {}

    /// Whether to go on past `fail`, `required` or a field of nil, as if it had given nothing.
    #[inline]
    fn forgives(&mut self, _: &Fault, _: Self::Mark, _: impl FnOnce() -> Place<'a>) -> bool {
        false
    }

    /// A template or `tpl` was called.
    #[inline]
    fn enter(&mut self, _name: &'a [u8], _: impl FnOnce() -> Place<'a>) {}

    /// All that the call just entered writes is made from this: the text of a `tpl`.
    #[inline]
    fn derive_from(&mut self, _: Self::Mark) {}

    #[inline]
    fn leave(&mut self) {}

    /// Text outside actions was appended to the output.
    #[inline]
    fn wrote_text(&mut self, _text: &[u8], _: impl FnOnce() -> Place<'a>) {}

    /// A value was appended to the output, as `length` bytes.
    #[inline]
    fn printed(&mut self, _: Value<'a>, _length: usize, _: Self::Mark, _: impl FnOnce() -> Place<'a>) {}

    /// The end of the output became this string.
    #[inline]
    fn captured(&mut self, _text: &'a [u8]) -> Self::Mark {
        Self::Mark::default()
    }

    /// The output from this offset on was dropped.
    #[inline]
    fn discarded(&mut self, _start: usize) {}

    /// Runs of `length` bytes were cut from the output, at these ascending offsets.
    #[inline]
    fn erased(&mut self, _starts: &[usize], _length: usize) {}
}

/// The tracer of an ordinary render.
pub struct Untraced;

impl Tracer<'_> for Untraced {
    const IS_ACTIVE: bool = false;
    type Mark = ();
}
