//! Words YAML that does not parse, for the person who wrote it.

use charthouse_model::{Diagnostic, Error, ErrorCode, Related, wide_encoding};
use charthouse_value::yaml::YamlError;

pub fn yaml_error(error: YamlError, code: ErrorCode, file: String, text: &[u8]) -> Error {
    if let Some(encoding) = wide_encoding(text).filter(|_| !error.fault.is_limit()) {
        let message = format!("Helm cannot read this text, which is in {encoding}");
        return Error::located(code, message, |diagnostic| diagnostic.in_file(file).with_help("save it as UTF-8"));
    }
    let code = if error.fault.is_limit() { ErrorCode::LimitExceeded } else { code };
    Error::located(code, error.fault.message(), |diagnostic: Diagnostic| {
        let mut diagnostic = diagnostic.at_masked(&file, text, error.offset);
        let lines = diagnostic.excerpt.iter().flat_map(|excerpt| (excerpt.first_line..).zip(&excerpt.lines));
        let pasted =
            lines.take_while(|&(line, _)| Some(line) <= diagnostic.line).filter(|(_, text)| has_no_break_space(text));
        diagnostic.help = pasted.last().map(|(line, _)| format!("line {line} has a no-break space; type a plain one"));
        let context = error.context_offset.map(|offset| Related::new("it begins here", Some(file), text, offset));
        diagnostic.related.extend(context.filter(|context| Some(context.line) != diagnostic.line));
        diagnostic
    })
}

/// Text from a web page may have one where YAML needs a space: in the indentation, or after `:` or `-`.
fn has_no_break_space(line: &str) -> bool {
    line.split_once('\u{a0}').is_some_and(|(before, _)| before.trim().is_empty() || before.ends_with([':', '-']))
}
