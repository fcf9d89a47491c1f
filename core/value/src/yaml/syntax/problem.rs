//! Each syntax error, in Go's words and in ours.

#[derive(Clone, Copy)]
pub struct Problem {
    pub helm: &'static str,
    pub ours: &'static str,
}

macro_rules! problems {
    ($($name:ident: $helm:literal, $ours:literal;)*) => {
        $(pub const $name: Problem = Problem { helm: $helm, ours: $ours };)*
    };
}

const NOT_UTF8: &str = "the text is not valid UTF-8";

pub const fn not_utf8(helm: &'static str) -> Problem {
    Problem { helm, ours: NOT_UTF8 }
}

pub const fn not_utf16(helm: &'static str) -> Problem {
    Problem { helm, ours: "the text starts as UTF-16, but is not valid UTF-16" }
}

pub const fn bad_directive(helm: &'static str) -> Problem {
    Problem { helm, ours: "a line that starts with `%` must be `%YAML 1.1` or `%TAG !handle! prefix`" }
}

pub const fn bad_tag(helm: &'static str) -> Problem {
    Problem { helm, ours: "this tag is malformed; quote text that starts with `!`" }
}

const STRAY: &str = "found character that cannot start any token";

pub const STRAY_TAB: Problem = Problem { helm: STRAY, ours: "a tab cannot indent YAML; use spaces" };
pub const STRAY_CHARACTER: Problem =
    Problem { helm: STRAY, ours: "a value cannot start with this character unless it is quoted" };

const CONTROL: &str = "control characters are not allowed";

pub const CONTROL_CHARACTER: Problem = Problem { helm: CONTROL, ours: "YAML cannot hold this control character" };
pub const NUL: Problem = Problem { helm: CONTROL, ours: "YAML cannot hold a NUL byte; is some of the text in UTF-16?" };

problems! {
    MISSING_COLON: "could not find expected ':'", "expected `key: value`, but the `:` is missing";
    MISPLACED_ITEM: "block sequence entries are not allowed in this context",
        "a list item cannot start here; put it on a line of its own";
    MISPLACED_KEY: "mapping keys are not allowed in this context", "a `?` key cannot start here; quote the text";
    MISPLACED_VALUE: "mapping values are not allowed in this context",
        "a `:` cannot start a value here; check the indentation, or quote the text";
    BAD_ANCHOR: "did not find expected alphabetic or numeric character",
        "`&` and `*` must be followed by a name of letters, digits, `-` and `_`; quote text that starts with them";
    ZERO_INDENT: "found an indentation indicator equal to 0", "the indentation of a block scalar cannot be 0";
    BAD_BLOCK_HEADER: "did not find expected comment or line break",
        "the text of a `|` or `>` block must start on the next line";
    TAB_IN_BLOCK: "found a tab character where an indentation space is expected",
        "a tab cannot indent a block scalar; use spaces";
    TAB_IN_PLAIN: "found a tab character that violates indentation", "a tab cannot indent YAML; use spaces";
    MARKER_IN_QUOTES: "found unexpected document indicator", "a quoted string is still open where the document ends";
    OPEN_QUOTES: "found unexpected end of stream", "a quoted string is never closed";
    UNKNOWN_ESCAPE: "found unknown escape character",
        "unknown escape in a double-quoted string; write `\\\\` for a backslash";
    SHORT_ESCAPE: "did not find expected hexdecimal number", "this escape has too few hexadecimal digits";
    BAD_CODE_POINT: "found invalid Unicode character escape code", "this escape is not a Unicode character";
    MISSING_DOCUMENT: "did not find expected <document start>", "a directive must be followed by `---`";
    SECOND_VERSION: "found duplicate %YAML directive", "there is already a `%YAML` directive";
    OTHER_VERSION: "found incompatible YAML document", "Helm accepts only `%YAML 1.1`";
    SECOND_HANDLE: "found duplicate %TAG directive", "there is already a `%TAG` directive for this handle";
    UNKNOWN_HANDLE: "found undefined tag handle", "no `%TAG` directive defines this tag's handle";
    MISSING_NODE: "did not find expected node content", "expected a value";
    MISSING_ITEM: "did not find expected '-' indicator", "expected a list item; check the indentation and the quotes";
    MISSING_KEY: "did not find expected key", "expected a key; check the indentation and the quotes";
    OPEN_LIST: "did not find expected ',' or ']'", "expected `,` or `]`";
    OPEN_MAP: "did not find expected ',' or '}'", "expected `,` or `}`";
}
