//! Comments that silence a finding: `# charthouse-ignore: unused_value`, on its line or just above.

use charthouse_chart::Chart;
use charthouse_model::{Diagnostic, Values};
use memchr::memmem;
use rustc_hash::{FxHashMap, FxHashSet};

use super::files::locate;
use crate::lint::basics::utf8;
use crate::lint::findings::{Findings, check_codes};

const MARKER: &str = "charthouse-ignore";

/// What starts a comment in YAML, in a Go template and in Jinja.
const OPENINGS: [&str; 3] = ["#", "/*", "#-"];

struct Comment<'t> {
    /// Of its marker.
    offset: usize,
    /// The line that it speaks of, from 1.
    line: u32,
    codes: Vec<&'t str>,
}

/// `layers` are the caller's values.
pub fn apply(chart: &Chart, layers: &[Values], findings: &mut Vec<Diagnostic>) {
    let given = layers.iter().filter_map(|layer| match layer {
        Values::Yaml { text, name: Some(name) } => Some((name.as_str(), text.as_bytes())),
        _ => None,
    });
    let mut silenced = FxHashMap::<String, FxHashSet<(u32, &str)>>::default();
    findings.retain(|finding| {
        let related = finding.related.iter().map(|it| (it.file.as_deref(), Some(it.line)));
        let calls = finding.stack.iter().map(|it| (Some(it.file.as_str()), Some(it.line)));
        let mut places = [(finding.file.as_deref(), finding.line)].into_iter().chain(related).chain(calls);
        !places.any(|(file, line)| {
            let Some(file) = file else { return false };
            let lines = silenced.entry(file.to_owned()).or_insert_with(|| {
                let own = given.clone().find(|(name, _)| *name == file).map(|(_, text)| text);
                let comments = find(own.or_else(|| locate(chart, file)?.text()).unwrap_or_default());
                comments.into_iter().flat_map(|it| it.codes.into_iter().map(move |code| (it.line, code))).collect()
            });
            // A finding about a whole file is silenced at its top.
            line.map_or(1..=2, |line| line..=line).any(|line| lines.contains(&(line, finding.code.as_str())))
        })
    });
    let name = |path: &str| format!("{}/{path}", chart.metadata.name);
    let own =
        [("Chart.yaml", &chart.metadata_text[..]), ("values.yaml", chart.values_text.as_deref().unwrap_or_default())];
    let templates = chart.template_files().map(|file| (file.path.as_str(), &file.data[..]));
    let mut faults = Findings::default();
    own.into_iter().chain(templates).for_each(|(path, text)| check(&name(path), text, &mut faults));
    given.for_each(|(name, text)| check(name, text, &mut faults));
    findings.extend(faults.into_diagnostics());
}

/// A comment that silences nothing by a slip would pass unnoticed.
fn check(file: &str, text: &[u8], faults: &mut Findings) {
    for Comment { offset, codes, .. } in find(text) {
        let message = match check_codes(&codes) {
            Err(error) => error.message,
            Ok(()) if codes.is_empty() => format!("name the code to silence, as in `{MARKER}: unused_value`"),
            Ok(()) => continue,
        };
        faults.add(Diagnostic::warning("invalid_settings", message), |warning| warning.at_masked(file, text, offset));
    }
}

fn find(text: &[u8]) -> Vec<Comment<'_>> {
    let mut comments = Vec::<Comment<'_>>::new();
    let mut start = 0;
    let mut waiting = 0;
    if memmem::find(text, MARKER.as_bytes()).is_none() {
        return comments;
    }
    for (number, line) in (1..).zip(text.split_inclusive(|&byte| byte == b'\n')) {
        let (before, rest) = utf8(line).split_once(MARKER).unwrap_or((utf8(line), ""));
        if before.len() < line.len() && OPENINGS.iter().any(|opening| before.trim_end().ends_with(opening)) {
            comments.push(Comment { offset: start + before.len(), line: number, codes: codes(rest) });
        }
        // Comments on lines of their own speak of the next line that has anything else.
        let opening = before.trim_start_matches(['\u{FEFF}', ' ', '\t', '{', '-']);
        let after = rest.rsplit_once("*/").map_or("", |(_, after)| after).trim_matches(['-', '}', ' ', '\r', '\n']);
        if !((opening.starts_with('#') || opening.starts_with("/*")) && after.is_empty()) {
            comments[waiting..].iter_mut().for_each(|comment| comment.line = number);
            waiting = comments.len();
        }
        start += line.len();
    }
    comments
}

/// Words with commas between them. What follows the last is the reason.
fn codes(text: &str) -> Vec<&str> {
    let mut codes = Vec::new();
    for part in text.trim_start_matches([':', '=', ' ']).split(',').map(str::trim) {
        let rest = part.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
        codes.extend(Some(&part[..part.len() - rest.len()]).filter(|code| !code.is_empty()));
        if !rest.is_empty() {
            break;
        }
    }
    codes
}
