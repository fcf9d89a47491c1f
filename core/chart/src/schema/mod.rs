//! `values.schema.json`: JSON Schema from draft 4 to 2020-12, with the choices of Helm's validator.
//!
//! A schema is read and checked (`documents`, `keywords`), compiled to rules (`compile`, `program`), and run over
//! the values (`evaluate`, `wording`).

mod compile;
mod data;
mod dialect;
mod documents;
mod evaluate;
mod formats;
mod helm_wording;
mod keywords;
mod number;
mod program;
mod uri;
mod wording;

use std::sync::OnceLock;

use charthouse_model::{ErrorCode, Result};
use charthouse_value::{Dict, Fault, Heap, Outcome};

use self::program::Program;

/// Gives the text at a URL, or None if it may not be fetched.
pub type Fetch<'f> = &'f dyn Fn(&str) -> Result<Option<Vec<u8>>>;

/// One schema file once it has been compiled, with the bytes and steps that this took.
#[derive(Default)]
pub struct SchemaCache(OnceLock<(Program, (u64, u64))>);

/// A copy compiles its schema anew.
impl Clone for SchemaCache {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// One way in which values fail a schema.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Violation {
    /// The keys and list indices that lead to the value.
    pub path: Vec<String>,
    /// What is wrong with it, such as `must be a string, not a number`. It never shows the value.
    pub message: String,
}

/// The first 1,000 violations of `values`, ordered by path. A schema that is itself at fault is an error.
pub fn validate<'a>(
    cache: &SchemaCache,
    text: &[u8],
    heap: &'a Heap,
    values: &'a Dict<'a>,
    fetch: Fetch<'_>,
) -> Outcome<Vec<Violation>> {
    let (program, (bytes, steps)) = match cache.0.get() {
        Some(compiled) => compiled,
        None => {
            let scratch = Heap::new(*heap.limits());
            let program = compile::compile(&scratch, text, fetch)?;
            cache.0.get_or_init(|| (program, scratch.usage()))
        }
    };
    // Every render pays, so that many subcharts cannot multiply the limits, and the first render ends as later ones do.
    heap.account(*bytes as usize);
    heap.spend(*steps as usize)?;
    evaluate::violations(program, heap, values.into())
}

/// The lines in which Helm reports the violations of `values`. [`validate`] must have filled the cache.
pub fn as_helm_reports<'a>(cache: &SchemaCache, heap: &'a Heap, values: &'a Dict<'a>) -> Outcome<String> {
    cache.0.get().map_or(Ok(String::new()), |(program, _)| helm_wording::report(program, heap, values.into()))
}

fn invalid(message: impl Into<String>) -> Fault {
    Fault::with_code(ErrorCode::InvalidSchema, message)
}

#[cfg(test)]
mod tests;
