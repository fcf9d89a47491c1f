//! Numbers that come out in another form than they were written in, because Helm reads every number as a float.

use charthouse_chart::{Supplier, value_at};
use charthouse_model::{Diagnostic, Result};
use charthouse_template::Read;
use charthouse_value::Value;
use charthouse_value::format::write_value;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::lint::basics::{Run, borrowed, utf8};
use crate::lint::findings::Findings;
use crate::lint::objects::{Document, ValueBehind};

pub fn check(run: Run<'_, '_>, reads: &[Read<'_>], documents: &[Document<'_>], findings: &mut Findings) -> Result<()> {
    let mut seen = FxHashSet::default();
    let mut suspects = FxHashMap::default();
    for path in reads.iter().filter(|read| read.exists).map(|read| &read.path[..]) {
        if let Some(number @ Value::Float(_)) = value_at(run.values.into(), path).filter(|_| seen.insert(path)) {
            suspects.extend(Number::at_risk(run, path, number)?.map(|number| (path, number)));
        }
    }
    let forms: FxHashSet<Vec<u8>> = suspects.values().map(|number| number.digits.clone()).collect();
    for document in documents.iter().filter(|_| !forms.is_empty()) {
        run.heap.spend_bytes(document.text.len())?;
        for (at, digits) in numerals(document.text).filter(|(_, digits)| forms.contains(*digits)) {
            let offset = document.range.start + at;
            let reads = if run.trace.is_from_action(offset) { run.trace.reads_of(offset) } else { Vec::new() };
            run.heap.spend(reads.len())?;
            for Read { path, .. } in reads {
                let is_harmed = |number: &Number<'_, '_>| number.digits == digits && number.is_harmed(document, at);
                if suspects.get(&path[..]).is_some_and(is_harmed)
                    && let Some(Number { supplier, loss, .. }) = suspects.remove(&path[..])
                {
                    let message =
                        format!("`{}` is read as a number, and {}; quote it", path.join("."), loss.describe());
                    let lead = ValueBehind { offset, path, supplier, is_at_fault: true };
                    findings.add(Diagnostic::warning("number_form", message), |warning| {
                        match run.trace.origin_of(offset) {
                            Some(trail) => lead.add_to(run.follow(warning, &trail)),
                            None => lead.supplier.place(warning),
                        }
                    });
                }
            }
        }
    }
    Ok(())
}

/// Each stretch of a text that a printed number may be, with its offset: `1.5e+07` holds `1`, `1.5` and all of it.
fn numerals(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let digits_end = |from: usize| from + text[from..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let past = move |end: usize, mark: &[u8]| text[end..].starts_with(mark).then(|| digits_end(end + mark.len()));
    let starts =
        (0..text.len()).filter(|&at| text[at].is_ascii_digit() && !text[..at].last().is_some_and(u8::is_ascii_digit));
    starts.flat_map(move |start| {
        let whole = digits_end(start);
        let fraction = past(whole, b".");
        let exponent = [b"e+", b"e-"].into_iter().find_map(|mark| past(fraction.unwrap_or(whole), mark));
        [Some(whole), fraction, exponent].into_iter().flatten().map(move |end| (start, &text[start..end]))
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Loss {
    Exponent,
    /// As in `1.10`.
    LastZeros,
    /// As in `1.0` and `0.50`, which are more often amounts than names.
    IdleZeros,
    /// As in `0123` and `1e3`.
    Spelling,
}

impl Loss {
    fn of(written: Option<&str>, printed: &str) -> Option<Self> {
        match written {
            Some(written) if written == printed => None,
            _ if printed.contains('e') => Some(Self::Exponent),
            Some(written) if written.contains('.') && written.starts_with(printed) => {
                Some(if printed.contains('.') && !printed.starts_with('0') { Self::LastZeros } else { Self::IdleZeros })
            }
            Some(written) if !written.contains(['_', '.', '+']) => Some(Self::Spelling),
            _ => None,
        }
    }

    /// Without the number, which may be a secret.
    fn describe(self) -> &'static str {
        match self {
            Self::Exponent => "loses its form: it is printed with an exponent, as 12345678 becomes 1.2345678e+07",
            Self::LastZeros | Self::IdleZeros => "loses its form: its last zeros are dropped, as 1.10 becomes 1.1",
            Self::Spelling => "loses its form: it is printed in plain decimal, as 0123 becomes 83",
        }
    }
}

/// A number of the values that prints otherwise than it is written.
struct Number<'r, 'a> {
    supplier: Supplier<'r, 'a>,
    /// As it is printed, without its sign.
    digits: Vec<u8>,
    is_negative: bool,
    loss: Loss,
    /// Whether its key says that it is no amount.
    is_name: bool,
}

impl<'r, 'a> Number<'r, 'a> {
    fn at_risk(run: Run<'r, 'a>, path: &[String], number: Value<'_>) -> Result<Option<Self>> {
        let Some(supplier) = run.origins.supplier(&borrowed(path)) else { return Ok(None) };
        let mut digits = Vec::new();
        write_value(run.heap, &mut digits, number)?;
        let Some(loss) = Loss::of(supplier.spot.and_then(|spot| spot.plain).map(utf8), utf8(&digits)) else {
            return Ok(None);
        };
        let is_negative = digits.starts_with(b"-");
        digits.drain(..usize::from(is_negative));
        let key = path.last().map(|key| key.to_lowercase()).unwrap_or_default();
        let is_name = ["tag", "version", "release", "revision"].iter().any(|word| key.ends_with(word));
        Ok(Some(Self { supplier, digits, is_negative, loss, is_name }))
    }

    /// Whether its digits at `at` stand for text. Where it stays a number, nothing is lost.
    fn is_harmed(&self, document: &Document<'_>, at: usize) -> bool {
        let at = at.saturating_sub(self.is_negative.into());
        let is_attached = matches!(document.text[..at].last(), Some(b':' | b'v' | b'-'));
        let may_be_text = !document.outline.is_number_at(at)
            || (document.has_unvouched_numbers.get() && (self.is_name || self.loss == Loss::Exponent));
        may_be_text && (self.loss != Loss::IdleZeros || self.is_name || is_attached)
    }
}
