//! What filters match: names, and paths such as `spec.containers[name=web].image` or `metadata.labels["helm.sh/*"]`.

use charthouse_chart::Pattern;
use charthouse_model::{Error, ErrorCode, Result};
use serde_json::Value as Json;

use crate::field_path::{FieldPath, Segment};
use crate::path::Step;

/// A shell pattern whose `*` takes slashes too.
pub struct Glob(Pattern);

impl Glob {
    pub fn new(text: &str) -> Self {
        Self(Pattern::new(&text.replace('/', "\0")))
    }

    pub fn matches(&self, name: &str) -> bool {
        self.0.matches(&name.replace('/', "\0"))
    }
}

/// One step of a path.
pub enum StepPattern {
    Key(Glob),
    Other(Segment),
}

impl StepPattern {
    pub fn path(text: &str) -> Result<Vec<Self>> {
        let FieldPath(segments) = text.parse().map_err(|fault| {
            Error::new(ErrorCode::InvalidRequest, format!("{text:?} is not the path of a field: {fault}"))
        })?;
        let step = |segment| match segment {
            Segment::Key(key) => Self::Key(Glob::new(&key)),
            other => Self::Other(other),
        };
        Ok(segments.into_iter().map(step).collect())
    }

    /// `sides` are the old and the new value that the step leads to.
    pub fn matches(&self, step: Step<'_>, sides: [Option<&Json>; 2]) -> bool {
        match (self, step) {
            (Self::Key(glob), Step::Key(key)) => glob.matches(key),
            (Self::Key(_), Step::Index(_)) => false,
            (Self::Other(segment), Step::Key(_)) => *segment == Segment::Any,
            (Self::Other(segment), Step::Index(index)) => {
                sides.iter().flatten().any(|item| segment.selects(index, item))
            }
        }
    }
}
