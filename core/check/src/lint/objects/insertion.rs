//! How a block that an action such as `nindent` inserted sits among the lines around it.

use crate::lint::basics::Run;

/// How far back the start of a block is looked for.
const LONGEST_BLOCK: usize = 2000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Indentation {
    /// It is all that its key holds, or the key in question is deeper within it.
    Proper,
    /// It is no deeper than the key just before it, which is left empty.
    Shallow,
    /// It follows a deeper line, which it may be meant to continue.
    Dedented,
    Level,
}

#[derive(Clone, Copy)]
pub struct Insertion {
    /// The offset of a byte that the action wrote.
    pub action: usize,
    pub indentation: Indentation,
}

impl Insertion {
    /// Of the block that holds the key at `key`, in the document at `document`. None if no action indented the key.
    pub fn of(run: Run<'_, '_>, document: usize, key: usize) -> Option<Self> {
        let action = key.checked_sub(1).filter(|&at| run.trace.is_from_action(at))?;
        let text = &run.pass.text[document..key];
        let mut end = key;
        let mut lines = text.rsplit(|&byte| byte == b'\n').take(LONGEST_BLOCK).map(|line| {
            let start = end - line.len();
            end = start.saturating_sub(1);
            (start, line)
        });
        let column = lines.next()?.1.len();
        let mut depth = column;
        for (start, line) in lines.filter(|(_, line)| !matches!(line.trim_ascii().first(), None | Some(b'#'))) {
            let indent = line.len() - line.trim_ascii_start().len();
            if (start.saturating_sub(1)..start + indent).any(|at| run.trace.have_one_origin(at, action)) {
                depth = indent;
                continue;
            }
            let key_column = line.iter().take_while(|byte| matches!(byte, b' ' | b'-')).count();
            let indentation = match (line.trim_ascii_end().ends_with(b":"), key_column >= depth) {
                _ if column > depth => Indentation::Proper,
                (true, true) => Indentation::Shallow,
                (true, false) => Indentation::Proper,
                (false, _) if key_column > depth => Indentation::Dedented,
                (false, _) => Indentation::Level,
            };
            return Some(Self { action, indentation });
        }
        None
    }
}
