use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Excerpt, Position, Scenario};

/// How serious a [`Diagnostic`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Severity {
    /// The operation fails.
    Error,
    /// Probably a mistake, but the operation goes on.
    Warning,
    /// Worth knowing.
    Info,
}

/// One finding, at the place that a person has to edit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Diagnostic {
    /// A stable name for this kind of finding.
    pub code: String,
    /// How serious it is.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// A chart's file, named as in `# Source:` comments (`app/templates/service.yaml`), or a values layer's name.
    pub file: Option<String>,
    /// In a finding of lint, the path that opens the file, if it is on disk.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// The line, from 1.
    pub line: Option<u32>,
    /// The column, in characters from 1.
    pub column: Option<u32>,
    /// How to mend it.
    pub help: Option<String>,
    /// The lines around the place.
    pub excerpt: Option<Excerpt>,
    /// The `include`, `template` and `tpl` calls that led to the place, innermost first.
    pub stack: Vec<Frame>,
    /// Other places that take part, such as the rendered lines.
    pub related: Vec<Related>,
    /// With `lint --all-branches`, the smallest change to the request that shows the finding.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reproduce: Option<Box<Scenario>>,
    /// The object that the API server refuses.
    #[cfg(feature = "release")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub object: Option<crate::release::ObjectRef>,
    /// The path of its field.
    #[cfg(feature = "release")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
    /// The manager that has the field, or the admission policy or webhook that denies the object.
    #[cfg(feature = "release")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub manager: Option<String>,
}

/// One call in a [`Diagnostic`]'s include stack.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Frame {
    /// The template that was called, or `tpl`.
    pub name: String,
    /// The file that holds the call.
    pub file: String,
    /// In a finding of lint, the path that opens the file, if it is on disk.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// The call's line, from 1.
    pub line: u32,
    /// The call's column, in characters from 1.
    pub column: u32,
}

/// A further place that a [`Diagnostic`] refers to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Related {
    /// What this place has to do with the finding.
    pub message: String,
    /// The file, or none for text that is in no file, such as rendered output.
    pub file: Option<String>,
    /// In a finding of lint, the path that opens the file, if it is on disk.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// The line, from 1.
    pub line: u32,
    /// The column, in characters from 1.
    pub column: u32,
    /// The lines around the place.
    pub excerpt: Option<Excerpt>,
}

impl Diagnostic {
    /// An error with no place yet.
    #[doc(hidden)]
    pub fn error(code: impl Into<String>, message: impl Into<String>) -> Self {
        Self {
            code: code.into(),
            severity: Severity::Error,
            message: message.into(),
            file: None,
            path: None,
            line: None,
            column: None,
            help: None,
            excerpt: None,
            stack: Vec::new(),
            related: Vec::new(),
            reproduce: None,
            #[cfg(feature = "release")]
            object: None,
            #[cfg(feature = "release")]
            field: None,
            #[cfg(feature = "release")]
            manager: None,
        }
    }

    /// A warning with no place yet.
    #[doc(hidden)]
    pub fn warning(code: impl Into<String>, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, message) }
    }

    /// Places the finding in a file as a whole.
    #[must_use]
    #[doc(hidden)]
    pub fn in_file(self, file: impl Into<String>) -> Self {
        Self { file: Some(file.into()), ..self }
    }

    /// Places the finding at a byte offset of a file's text, with an excerpt.
    #[must_use]
    #[doc(hidden)]
    pub fn at(self, file: impl Into<String>, text: &[u8], offset: usize) -> Self {
        let position = Position::of(text, offset);
        self.in_file(file).showing(position, Excerpt::around(text, offset, position.line))
    }

    /// Places the finding in text that may hold secrets, such as values: the excerpt hides what may be one.
    #[must_use]
    #[doc(hidden)]
    pub fn at_masked(self, file: impl Into<String>, text: &[u8], offset: usize) -> Self {
        // An offset in such text counts the UTF-8 that it converts to.
        if crate::wide_encoding(text).is_some() {
            return self.in_file(file);
        }
        let position = Position::of(text, offset);
        self.in_file(file).showing(position, Excerpt::around_masked(text, offset, position.line))
    }

    fn showing(self, Position { line, column }: Position, excerpt: Excerpt) -> Self {
        Self { line: Some(line), column: Some(column), excerpt: Some(excerpt), ..self }
    }

    /// Adds advice.
    #[must_use]
    #[doc(hidden)]
    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}

impl Frame {
    /// A call of `name` at a place.
    #[doc(hidden)]
    pub fn new(name: impl Into<String>, file: impl Into<String>, position: Position) -> Self {
        Self { name: name.into(), file: file.into(), path: None, line: position.line, column: position.column }
    }
}

impl Related {
    /// The place and the message of a diagnostic, if it has a line.
    #[doc(hidden)]
    pub fn of(placed: Diagnostic) -> Option<Self> {
        let Diagnostic { message, file, path, line, column, excerpt, .. } = placed;
        Some(Self { message, file, path, line: line?, column: column?, excerpt })
    }

    /// A place at a byte offset of text that may hold secrets; the excerpt hides what may be one.
    #[doc(hidden)]
    pub fn new(message: impl Into<String>, file: Option<String>, text: &[u8], offset: usize) -> Self {
        let Position { line, column } = Position::of(text, offset);
        Self {
            message: message.into(),
            file,
            path: None,
            line,
            column,
            excerpt: Some(Excerpt::around_masked(text, offset, line)),
        }
    }
}

/// One line: `file:line:column: message`, with the file's path if it has one.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = self.path.as_ref().or(self.file.as_ref()) {
            f.write_str(file)?;
            for number in [self.line, self.column].into_iter().flatten() {
                write!(f, ":{number}")?;
            }
            f.write_str(": ")?;
        }
        f.write_str(&self.message)
    }
}
