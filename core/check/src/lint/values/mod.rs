//! Mistakes in the values, and in how templates read them.

mod conditions;
mod homes;
mod mentions;
mod numbers;
mod unknown;
mod unused;

use charthouse_chart::{Source, validate_against};
use charthouse_model::{Diagnostic, ErrorCode, Host, Related, Result, Severity};
use charthouse_template::Read;

pub use self::mentions::LazyMentions;
pub use self::unknown::{check as check_unknown, explain_nil, speaks_of};
use super::basics::{Run, borrowed};
use super::findings::{Findings, with_listed_code, with_severity};
use super::objects::Document;
use super::sources::Text;

pub fn check_schemas(run: Run<'_, '_>, schemas: &[Text], host: &dyn Host, findings: &mut Findings) -> Result<()> {
    for schema in schemas {
        let outcome = validate_against(run.heap, (&schema.name, &schema.json), run.values, &run.origins, host);
        let diagnostics = outcome.unwrap_or_else(|error| error.into_diagnostics()).into_iter();
        findings.extend(diagnostics.map(|diagnostic| with_listed_code(diagnostic, ErrorCode::InvalidSchema)));
    }
    Ok(run.heap.spend(1)?)
}

pub fn check<'r, 'a>(
    run: Run<'r, 'a>,
    documents: &[Document<'_>],
    mentions: &LazyMentions<'r, 'a>,
    owns_values: bool,
    findings: &mut Findings,
) -> Result<()> {
    let reads: Vec<Read<'_>> = run.trace.reads().collect();
    check_keys(run, findings);
    check_unknown(run, &reads, mentions, findings)?;
    numbers::check(run, &reads, documents, findings)?;
    conditions::check(run, findings)?;
    if owns_values {
        check_slips(run, findings);
    }
    let is_checked = |source: &Source<'_>| if source.is_given { owns_values } else { source.scope.is_empty() };
    unused::check(run, &reads, mentions, is_checked, findings)
}

/// Only what the caller may have mistyped: keys that nothing reads, and numbers that lose their form.
pub fn check_given(run: Run<'_, '_>, documents: &[Document<'_>], findings: &mut Findings) -> Result<()> {
    let mut reads: Vec<Read<'_>> = run.trace.reads().collect();
    unused::check(run, &reads, &LazyMentions::new(run), |source| source.is_given, findings)?;
    check_slips(run, findings);
    let given: Vec<_> = run.origins.sources.iter().filter(|source| source.is_given).collect();
    reads.retain(|read| given.iter().any(|source| source.has(&borrowed(&read.path))));
    numbers::check(run, &reads, documents, findings)
}

/// A slip that no template trips over still removes defaults. It is reported where the text shows how it came about.
fn check_slips(run: Run<'_, '_>, findings: &mut Findings) {
    for slip in run.slips().into_iter().filter(|slip| slip.has_defaults && slip.diagnostic.help.is_some()) {
        let mut warning = with_severity(slip.diagnostic, Severity::Warning);
        warning.code = "values_conflict".to_owned();
        findings.replace(warning);
    }
}

/// The defaults of subcharts are left alone, as they are seldom the user's to edit.
fn check_keys(run: Run<'_, '_>, findings: &mut Findings) {
    for source in run.origins.sources.iter().filter(|source| source.scope.is_empty()) {
        let Some((text, outline)) = source.text.zip(source.outline()) else { continue };
        for key in outline.repeated_keys() {
            let warning = Diagnostic::warning("duplicate_key", format!("`{}` is set twice; the last counts", key.name));
            findings.add(warning, |warning| {
                let mut warning = warning.at_masked(&source.name, text, key.offset);
                warning.related.push(Related::new("it is first set here", warning.file.clone(), text, key.earlier));
                warning
            });
        }
    }
}
