//! Finds the template line that is to blame for invalid YAML.

use charthouse_model::{Diagnostic, Error, ErrorCode, Position, Related};
use charthouse_template::{Place, Trace, Trail};
use charthouse_value::Heap;

use super::report::{follow, related};
use crate::output::InvalidDocument;
use crate::values::Node;

/// How far back the start of an inserted block is looked for.
const LONGEST_BLOCK: usize = 2000;

/// Without a trace, only the file and the rendered lines are known.
pub fn at_output(invalid: &InvalidDocument) -> Error {
    error(invalid, |diagnostic| diagnostic.in_file(&invalid.source))
}

pub fn at_template(heap: &Heap, invalid: &InvalidDocument, trace: &Trace<'_>, root: &Node<'_>) -> Error {
    let document = Document { text: &invalid.text, start: invalid.offset, trace };
    let fault = document.fault_offset(invalid);
    let Some(writer) = document.origin(fault) else { return at_output(invalid) };
    let misplaced = document.misplaced_block(fault, &writer);
    error(invalid, |diagnostic| match misplaced {
        None => follow(heap, diagnostic, &writer, root),
        Some(inserter) => {
            let mut diagnostic =
                follow(heap, diagnostic, &inserter, root).with_help("check the indentation of what this inserts");
            if !is_same_line(inserter.place, writer.place) {
                diagnostic.related.push(related(heap, "the parser stops at what this wrote", &writer, root));
            }
            diagnostic
        }
    })
}

fn error(invalid: &InvalidDocument, place: impl FnOnce(Diagnostic) -> Diagnostic) -> Error {
    let fault = &invalid.error.fault;
    let code = if fault.is_limit() { ErrorCode::LimitExceeded } else { ErrorCode::InvalidManifest };
    Error::located(code, format!("invalid YAML is rendered here: {fault}"), |diagnostic| {
        let mut diagnostic = place(diagnostic);
        let message = format!("the document as {} renders it", invalid.source);
        diagnostic.related.push(Related::new(message, None, &invalid.text, invalid.error.offset));
        diagnostic
    })
}

fn is_same_line(first: Place<'_>, second: Place<'_>) -> bool {
    std::ptr::eq(first.source, second.source)
        && Position::of(first.source, first.offset).line == Position::of(second.source, second.offset).line
}

/// A line of a document that is neither blank nor a comment.
#[derive(Clone, Copy)]
struct Line {
    start: usize,
    indent: usize,
    /// Whether it ends in a colon, so that what follows should be deeper.
    opens_block: bool,
}

impl Line {
    fn content(self) -> usize {
        self.start + self.indent
    }
}

struct Document<'d, 'a> {
    text: &'d [u8],
    /// Where the text is in the traced output.
    start: usize,
    trace: &'d Trace<'a>,
}

impl<'a> Document<'_, 'a> {
    fn origin(&self, offset: usize) -> Option<Trail<'a>> {
        self.trace.origin_of(self.start + offset)
    }

    /// A parser that runs into the end was misled earlier, by a quote or bracket that is never closed.
    fn fault_offset(&self, invalid: &InvalidDocument) -> usize {
        let (offset, last) = (invalid.error.offset, self.text.trim_ascii_end().len().saturating_sub(1));
        let opening = invalid
            .error
            .context_offset
            .filter(|&at| offset > last || matches!(self.text.get(at), Some(b'"' | b'\'' | b'[' | b'{')));
        opening.unwrap_or(offset).min(last)
    }

    /// The lines from the one that holds `offset` back to the first.
    fn lines_back_from(&self, offset: usize) -> impl Iterator<Item = Line> {
        let mut end = offset + self.text[offset..].iter().take_while(|&&byte| byte != b'\n').count();
        self.text[..end].rsplit(|&byte| byte == b'\n').filter_map(move |line| {
            let start = end - line.len();
            end = start.saturating_sub(1);
            let content = line.trim_ascii();
            let indent = line.iter().take_while(|&&byte| byte == b' ').count();
            content.first().filter(|&&first| first != b'#').map(|_| Line {
                start,
                indent,
                opens_block: content.ends_with(b":"),
            })
        })
    }

    /// The action that inserted a block at the wrong depth, where that is the likely cause: the parser stops either
    /// at the block's first line, or at the line after a block that is no deeper than the key which opens it.
    fn misplaced_block(&self, fault: usize, writer: &Trail<'a>) -> Option<Trail<'a>> {
        let mut lines = self.lines_back_from(fault).take(LONGEST_BLOCK).peekable();
        let line = lines.next()?;
        let previous = *lines.peek()?;
        if let Some(inserter) = self.indenter(line)
            && self.indenter(previous).is_none_or(|other| !is_same_place(other.place, inserter.place))
            && self.is_about_depth(line, previous, fault)
        {
            return Some(inserter);
        }
        let inserter = self.inserter(previous, writer.calls.len())?;
        let mut first = previous;
        let before = lines.find(|&earlier| {
            let is_outside =
                self.inserter(earlier, writer.calls.len()).is_none_or(|other| !is_same_action(&other, &inserter));
            first = if is_outside { first } else { earlier };
            is_outside
        })?;
        let is_too_shallow = first.indent < line.indent
            && (first.indent < before.indent || (before.opens_block && first.indent == before.indent));
        is_too_shallow.then_some(inserter)
    }

    /// A fault at a line's first word, or in a line that is deeper than one which opens nothing, is one of depth.
    fn is_about_depth(&self, line: Line, previous: Line, fault: usize) -> bool {
        fault == line.content() || (line.indent > previous.indent && !previous.opens_block)
    }

    /// The action that wrote the space just before a line's content, as `nindent` does.
    fn indenter(&self, line: Line) -> Option<Trail<'a>> {
        let padding = if line.indent > 0 { line.start } else { line.start.checked_sub(1)? };
        self.trace.is_from_action(self.start + padding).then(|| self.origin(padding))?
    }

    /// The action, `depth` calls deep, through which a line came.
    fn inserter(&self, line: Line, depth: usize) -> Option<Trail<'a>> {
        let mut trail = self.origin(line.content())?;
        let Some(inner) = trail.calls.len().checked_sub(depth + 1) else {
            return (trail.calls.len() == depth && self.trace.is_from_action(self.start + line.content()))
                .then_some(trail);
        };
        trail.place = trail.calls[inner].0;
        trail.calls.drain(..=inner);
        Some(trail)
    }
}

fn is_same_place(first: Place<'_>, second: Place<'_>) -> bool {
    std::ptr::eq(first.source, second.source) && first.offset == second.offset
}

fn is_same_action(first: &Trail<'_>, second: &Trail<'_>) -> bool {
    is_same_place(first.place, second.place)
}
