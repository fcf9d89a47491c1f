use std::fmt::Display;

use charthouse_model::ErrorCode;

use crate::{Fault, Value};

/// Why a text is not YAML that Helm accepts.
#[derive(Clone, Debug)]
pub struct YamlError {
    /// Our own wording, without a place, and without any of the text's values. A limit keeps its code.
    pub fault: Fault,
    /// The byte offset of the fault.
    pub offset: usize,
    /// Where the construct began that the fault interrupts, such as an unclosed quote.
    pub context_offset: Option<usize>,
    /// The text of Helm's error, which `fromYaml` hands to charts.
    pub helm_message: String,
}

/// The result of a step of reading. The error is boxed so that success stays cheap.
pub type Step<T> = Result<T, Box<YamlError>>;

impl YamlError {
    /// A fault that Helm finds before it has JSON.
    #[cold]
    pub(super) fn new(offset: usize, message: &str, helm_cause: impl Display) -> Box<Self> {
        Box::new(Self {
            fault: Fault::with_code(ErrorCode::InvalidValues, message),
            offset,
            context_offset: None,
            helm_message: format!("error converting YAML to JSON: {helm_cause}"),
        })
    }

    /// A limit was reached.
    #[cold]
    pub(super) fn limit(offset: usize, fault: Fault) -> Box<Self> {
        Box::new(Self { helm_message: fault.to_string(), fault, offset, context_offset: None })
    }

    /// `subject` is sound YAML, but `found` does not fit Go's `target`.
    #[cold]
    pub(super) fn mismatch(offset: usize, subject: &str, wanted: &str, found: Value<'_>, target: &str) -> Box<Self> {
        let (ours, json) = match found {
            Value::Map(_) => ("a map", "object"),
            Value::List(_) => ("a list", "array"),
            Value::Str(_) => ("a string", "string"),
            Value::Bool(_) => ("a boolean", "bool"),
            _ => ("a number", "number"),
        };
        Box::new(Self {
            fault: Fault::with_code(ErrorCode::InvalidValues, format!("{subject} must be {wanted}, but is {ours}")),
            offset,
            context_offset: None,
            helm_message: format!(
                "error unmarshaling JSON: while decoding JSON: json: cannot unmarshal {json} into Go {target}"
            ),
        })
    }

    /// Keeps the offsets inside `text`. Those of UTF-16 count its UTF-8, which may be longer.
    pub(super) fn within(self, text: &[u8]) -> Self {
        self.map_offsets(|offset| offset.min(text.len()))
    }

    /// Moves both offsets from the text that was parsed to the text that the caller gave.
    pub(super) fn map_offsets(mut self, map: impl Fn(usize) -> usize) -> Self {
        self.offset = map(self.offset);
        self.context_offset = self.context_offset.map(map);
        self
    }
}
