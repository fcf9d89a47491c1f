use std::fmt;

use charthouse_model::{Error, ErrorCode};

/// The result of work on values.
pub type Outcome<T> = Result<T, Fault>;

/// A failure whose place the caller knows. One pointer wide, so that results stay small.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault(Box<Cause>);

#[derive(Clone, Debug, PartialEq)]
struct Cause {
    code: ErrorCode,
    message: String,
    go_wording: Option<String>,
}

impl Fault {
    /// An ordinary failure: what Go returns as an error, or panics with.
    #[cold]
    pub fn new(message: impl Into<String>) -> Self {
        Self::with_code(ErrorCode::TemplateExecution, message)
    }

    #[cold]
    pub fn with_code(code: ErrorCode, message: impl Into<String>) -> Self {
        Self(Box::new(Cause { code, message: message.into(), go_wording: None }))
    }

    /// Adds how Go words this failure, which the unit tests of charts match.
    #[cold]
    #[must_use]
    pub fn in_go(mut self, wording: impl Into<String>) -> Self {
        self.0.go_wording = Some(wording.into());
        self
    }

    /// Go's words where they are known, and else ours.
    pub fn go_wording(&self) -> &str {
        self.0.go_wording.as_deref().unwrap_or(self.message())
    }

    /// A limit was reached. `limit` is its name as the docs and `--limit` spell it.
    #[cold]
    pub fn limit(what: &str, limit: &str, amount: u64) -> Self {
        Self::with_code(ErrorCode::LimitExceeded, format!("{what} (limit {limit}={amount})"))
    }

    pub fn code(&self) -> ErrorCode {
        self.0.code
    }

    /// Functions that swallow Go's errors, such as `toYaml`, must still pass these on.
    pub fn is_limit(&self) -> bool {
        self.0.code == ErrorCode::LimitExceeded
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::with_code(error.code, error.message)
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Self::new(fault.0.code, fault.0.message)
    }
}
