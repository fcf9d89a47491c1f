//! Words minijinja's errors as faults at places.

use std::error::Error as _;
use std::fmt;

use charthouse_model::{ErrorCode, nearest};
use charthouse_value::Fault;
use minijinja::{Error, ErrorKind};

use super::Jinja;
use super::environment::{FUNCTIONS, OBJECTS};
use super::node::Names;
use crate::Trail;

const JINJA_FILTERS: &str = "abs attr batch bool capitalize dictsort escape float format groupby items length lines map \
                             reject rejectattr select selectattr sort string sum unique zip";

/// A fault on its way through minijinja.
#[derive(Debug)]
struct Carried(Fault);

impl fmt::Display for Carried {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Carried {}

pub fn carry(fault: Fault) -> Error {
    Error::from(ErrorKind::InvalidOperation).with_source(Carried(fault))
}

/// An error and its causes. Each include adds one.
fn chain(error: &Error) -> impl Iterator<Item = &Error> {
    std::iter::successors(Some(error), |&error| error.source()?.downcast_ref())
}

pub fn innermost(error: &Error) -> &Error {
    chain(error).last().unwrap_or(error)
}

impl<'a> Jinja<'a> {
    pub(super) fn trail(&self, error: &Error) -> Option<Trail<'a>> {
        let places = chain(error).filter_map(|error| Some(self.sources.get(error.name()?)?.place_of(error)));
        let places: Vec<_> = places.collect();
        let calls = places.windows(2).rev().map(|pair| (pair[0], pair[1].file.unwrap_or_default().as_bytes()));
        Some(Trail { place: *places.last()?, calls: calls.collect() })
    }

    pub(super) fn fault(&self, error: &Error) -> Fault {
        let error = innermost(error);
        if let Some(Carried(fault)) = error.source().and_then(|cause| cause.downcast_ref()) {
            return fault.clone();
        }
        let message = error.detail().map_or_else(|| error.kind().to_string(), str::to_owned);
        if message == "recursion limit exceeded" {
            return Fault::with_code(ErrorCode::LimitExceeded, "Jinja macros, includes and loops nest too deeply");
        }
        let advice = self.suggest(error, &message).map(|near| format!("; did you mean {near:?}?"));
        Fault::new(message + &advice.unwrap_or_default())
    }

    fn suggest(&self, error: &Error, message: &str) -> Option<String> {
        let source = self.sources.get(error.name()?)?.text;
        // The variables and macros in reach are among the file's words.
        let words = source.split(|c: char| !c.is_alphanumeric() && c != '_');
        let functions = FUNCTIONS.keys().map(String::as_str);
        let near = match error.kind() {
            ErrorKind::UnknownFilter => nearest(message.split(' ').nth(1)?, functions.chain(JINJA_FILTERS.split(' '))),
            ErrorKind::UnknownFunction => nearest(message.split(' ').next()?, functions.chain(words)),
            ErrorKind::TemplateNotFound => {
                let names = self.sources.keys().filter_map(|path| Some(path.rsplit_once("/templates/")?.1));
                nearest(message.split(['"', '\'']).nth(1)?, names)
            }
            _ => {
                let path = message.split_once("` is undefined")?.0.rsplit('`').next()?;
                let name = path.trim_end_matches([']', '"', '\'']).rsplit(['.', '"', '\'']).next()?;
                if name != path {
                    return self.nearest_key(name).or_else(|| nearest(name, words).map(str::to_owned));
                }
                let mut objects = OBJECTS.iter().map(|object| object.0);
                objects
                    .clone()
                    .find(|object| object.eq_ignore_ascii_case(name))
                    .or_else(|| nearest(name, &mut objects).or_else(|| nearest(name, words)))
            }
        };
        near.map(str::to_owned)
    }

    fn nearest_key(&self, name: &str) -> Option<String> {
        let keys = self.session.observer.seen().misses.get(name)?.clone();
        let spell = |key: &str| if keys.names == Names::AnyCase { snake_case(key) } else { key.to_owned() };
        let known: Vec<String> = keys.all.iter().filter_map(|key| key.as_str().map(spell)).collect();
        nearest(name, known.iter().map(String::as_str)).map(str::to_owned)
    }
}

/// `APIVersion` becomes `api_version`.
fn snake_case(name: &str) -> String {
    let bytes = name.as_bytes();
    let is_lower = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_lowercase);
    let letters = name.char_indices().flat_map(|(at, letter)| {
        let starts_word = at > 0 && letter.is_ascii_uppercase() && (is_lower(at - 1) || is_lower(at + 1));
        starts_word.then_some('_').into_iter().chain([letter.to_ascii_lowercase()])
    });
    letters.collect()
}
