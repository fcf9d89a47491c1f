//! Numbers that come out in another form than they were written in, because Helm reads every number as a float.

use charthouse_chart::value_at;
use charthouse_model::{Diagnostic, Result};
use charthouse_template::Read;
use charthouse_value::Value;
use charthouse_value::format::write_value;
use memchr::memmem;
use rustc_hash::FxHashSet;

use crate::lint::findings::Findings;
use crate::lint::objects::{Document, Lead};
use crate::lint::{Run, borrowed, utf8};

pub fn check(run: Run<'_, '_>, reads: &[Read<'_>], documents: &[Document<'_>], findings: &mut Findings) -> Result<()> {
    let mut seen = FxHashSet::default();
    for path in reads.iter().filter(|read| read.exists).map(|read| &read.path) {
        let Some(number @ Value::Float(_)) = value_at(run.values.into(), path).filter(|_| seen.insert(path)) else {
            continue;
        };
        let Some(supplier) = run.origins.supplier(&borrowed(path)) else { continue };
        let mut printed = Vec::new();
        write_value(run.heap, &mut printed, number)?;
        let Some(loss) = Loss::of(supplier.spot.and_then(|spot| spot.plain).map(utf8), utf8(&printed)) else {
            continue;
        };
        run.heap.spend_bytes(run.pass.text.len())?;
        let number = Number { run, path, printed: &printed, loss };
        let Some(offset) = documents.iter().find_map(|document| number.harmed_in(document)) else { continue };
        let message = format!("`{}` is read as a number, and {}; quote it", path.join("."), loss.describe());
        findings.add(Diagnostic::warning("number_form", message), |warning| {
            let Some(trail) = run.trace.origin_of(offset) else { return supplier.place(warning) };
            Lead { offset, path: path.clone(), supplier, is_at_fault: true }.add_to(run.follow(warning, &trail))
        });
    }
    Ok(())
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

struct Number<'n, 'r, 'a> {
    run: Run<'r, 'a>,
    path: &'n [String],
    printed: &'n [u8],
    loss: Loss,
}

impl Number<'_, '_, '_> {
    /// The offset in the output at which the number stands for text. Where it stays a number, nothing is lost.
    fn harmed_in(&self, document: &Document<'_>) -> Option<usize> {
        let (text, start) = (document.text, document.range.start);
        let key = self.path.last()?.to_lowercase();
        let is_name = ["tag", "version", "release", "revision"].iter().any(|word| key.ends_with(word));
        let is_harmed = |&at: &usize| {
            let (before, after) = (text[..at].last(), text.get(at + self.printed.len()));
            let is_attached = matches!(before, Some(b':' | b'v' | b'-'));
            let may_be_text = || {
                !document.outline.is_number_at(at)
                    || (document.has_unvouched_numbers.get() && (is_name || self.loss == Loss::Exponent))
            };
            !before.into_iter().chain(after).any(u8::is_ascii_digit)
                && self.run.trace.is_from_action(start + at)
                && (self.loss != Loss::IdleZeros || is_name || is_attached)
                && may_be_text()
                && self.run.trace.reads_of(start + at).iter().any(|read| read.path == self.path)
        };
        memmem::find_iter(text, self.printed).find(is_harmed).map(|at| start + at)
    }
}
