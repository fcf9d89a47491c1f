//! A traced render that goes on past faults, for lint.

use std::ops::Range;

use charthouse_model::{Diagnostic, Error, ErrorCode, RenderRequest, Result};
use charthouse_template::{Trace, Trail};
use charthouse_value::yaml::{Head, YamlError, read_head};
use charthouse_value::{Dict, Heap};

use super::lookup::RequestHost;
use super::pass::{self, Pass};
use super::{Basis, Environment, Job, blame, checks, context, report};
use crate::chart::Chart;
use crate::output::InvalidDocument;
use crate::rules::{Nulls, split_documents};
use crate::values::slips::Slip;
use crate::values::{self, Merger, Node, Origins};

const MOST_PLACED: usize = 200;

/// All that is known of one render.
pub struct Inspection<'i, 'a> {
    pub heap: &'a Heap,
    pub root: &'i Node<'a>,
    /// As they were before any template ran.
    pub values: &'a Dict<'a>,
    pub origins: Origins<'a>,
    /// As `v1.34.0`, or without the last number.
    pub kube_version: &'a str,
    /// The output of the templates that ran to their end.
    pub pass: Pass<'a>,
    pub trace: Trace<'a>,
    /// What was found before the templates ran, and would have ended an ordinary render or been its warning.
    pub diagnostics: Vec<Diagnostic>,
    /// The templates that do not parse or that failed, by their paths.
    pub failures: Vec<(&'a str, Error)>,
}

/// Hands a render to `examine`. An error is one that leaves nothing to render.
pub fn inspect<R>(
    heap: &Heap,
    chart: &Chart,
    request: &RenderRequest,
    basis: &Basis,
    environment: Environment<'_>,
    examine: impl for<'i, 'a> FnOnce(&Inspection<'i, 'a>) -> R,
) -> Result<R> {
    let host = RequestHost::new(request, environment.host);
    let job = Job::prepare_if(heap, chart, request, Environment { host: &host, ..environment }, |_| Ok(()))?;
    let job = job.on(basis)?;
    let (values, merger) = job.merge()?;
    let origins = Origins::new(heap, &job.layers, &job.root);
    let mut diagnostics = Vec::new();
    for (warning, path) in merger.warnings.into_iter().zip(merger.conflicts) {
        let path: Vec<_> = path.into_iter().map(|key| str::from_utf8(key).unwrap_or_default()).collect();
        // Placing one counts the lines of its file.
        diagnostics.push(if diagnostics.len() < MOST_PLACED { origins.place(warning, &path) } else { warning });
    }
    let outcomes = [checks::has_dependencies(chart), job.validate_as_lint(values), job.kube_version.check(chart)];
    diagnostics.extend(outcomes.into_iter().filter_map(Result::err).flat_map(Error::into_diagnostics));

    let (changing, mut failures) = (job.values()?.0, Vec::new());
    let mut templates = context::templates(heap, &job.root, changing, request, job.kube_version)?;
    context::leave_out_all_but(&mut templates, basis.only.as_deref());
    // All charts share one `.Release`.
    let release = templates.first().and_then(|bound| bound.context.get("Release")?.as_table());
    if let Some(release) = release.filter(|_| basis.denies_install) {
        release.insert(heap, "IsInstall", false.into());
    }
    let trace = Trace::new(heap, changing)?.forgiving().noting_passing();
    let (pass, trace) = pass::run(heap, job.settings, templates, trace, &job.root, &mut |path, error| {
        heap.account(error.message.len() * 2);
        // Work and memory are shared, so once they are spent every other template would fail too.
        if heap.spend(0).is_err() {
            return Err(error);
        }
        failures.push((path, error));
        Ok(())
    })?;
    let (root, kube_version) = (&job.root, job.kube_version.normalized);
    Ok(examine(&Inspection { heap, root, values, origins, kube_version, pass, trace, diagnostics, failures }))
}

/// Hands the values that may be slips to `examine`. No template runs.
pub fn slips<R>(
    chart: &Chart,
    request: &RenderRequest,
    environment: Environment<'_>,
    examine: impl FnOnce(Vec<Slip<'_>>) -> R,
) -> Result<R> {
    let heap = Heap::new(request.limits);
    let job = Job::prepare_if(&heap, chart, request, environment, |_| Ok(()))?;
    Ok(examine(values::slips::find(&Origins::new(&heap, &job.layers, &job.root), &job.root)))
}

impl<'a> Job<'a> {
    /// `helm lint` also checks the chart's own values without what its subcharts add, and with their nulls.
    fn validate_as_lint(&self, values: &'a Dict<'a>) -> Result<()> {
        let (heap, chart, host) = (self.heap, self.root.chart, self.settings.host);
        let dialect = self.root.dialect;
        if !self.request.skip_schema_validation {
            values::validate(heap, &self.root, values, &self.layers, host)?;
        } else if !dialect.always_lints_schema {
            return Ok(());
        }
        if chart.schema_text.is_none() || chart.values_text.is_none() {
            return Ok(());
        }
        let own = self.layers.merged.deep_copy(heap)?;
        Merger::new(heap).fill(own, chart.values.thaw(heap, dialect), Nulls::Delete, heap.depth())?;
        values::validate(heap, &Node::alone(chart, dialect), own, &self.layers, host)
    }
}

impl<'a> Inspection<'_, 'a> {
    pub fn slips(&self) -> Vec<Slip<'a>> {
        values::slips::find(&self.origins, self.root)
    }

    /// Where the documents are in a part of the output.
    pub fn documents(&self, file: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let start = file.start;
        split_documents(&self.pass.text[file], self.root.dialect)
            .into_iter()
            .map(move |range| start + range.start..start + range.end)
    }

    /// What Helm reads of a document that the template `source` wrote.
    pub fn head(&self, source: &str, document: Range<usize>) -> Result<Head> {
        read_head(self.heap, &self.pass.text[document.clone()]).map_err(|error| self.blame(source, document, error))
    }

    /// The error for a document that is not valid YAML, at the template line that made it so.
    pub fn blame(&self, source: &str, document: Range<usize>, error: YamlError) -> Error {
        let (offset, text) = (document.start, self.pass.text[document].to_vec());
        let invalid = InvalidDocument { source: source.to_owned(), text, offset, error };
        match invalid.error.fault.code() {
            ErrorCode::LimitExceeded => blame::at_output(&invalid),
            _ => blame::at_template(self.heap, &invalid, &self.trace, self.root),
        }
    }

    /// Places a diagnostic at the innermost place of a trail that is in a file, with the calls that led there.
    pub fn follow(&self, diagnostic: Diagnostic, trail: &Trail<'_>) -> Diagnostic {
        if !self.heap.affords(1) {
            return diagnostic;
        }
        report::follow(self.heap, diagnostic, trail, self.root)
    }
}
