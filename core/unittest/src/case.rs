//! Runs one test.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use charthouse_chart::{Chart, Environment, Refusal, Trial, is_release_name};
use charthouse_model::unittest::{CaseResult, UnitTestRequest, Verdict};
use charthouse_model::{
    Diagnostic, Error, ErrorCode, Host, Position, Related, RenderRequest, RenderedFile, Result, Values,
};
use charthouse_template::{Counts, KeyCache};
use charthouse_value::Heap;

use crate::assertion::{Assertion, AssertionVerdict, Finding, Judge};
use crate::output::{self, Output, Texts, Unreadable};
use crate::provider::Provider;
use crate::selection::{Selection, full_path};
use crate::snapshots::{Camera, Shots, Taken};
use crate::suite::{Suite, Test};
use crate::values::{self, Layer};
use crate::yaml::Flaw;

const INVALID_NAME: &str = "invalid release name, must match regex \
    ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$ and the length must not be longer than 53";

/// What all tests of a run share.
pub struct Stage<'a> {
    pub chart: &'a Chart,
    pub request: &'a UnitTestRequest,
    /// Drawn for each run. With it, a place in a template makes its private key once rather than in every test.
    pub seed: u64,
    pub keys: KeyCache,
    /// Post-renderers take turns, as many keep their input in a file of a fixed name.
    pub post_renderer_turn: Mutex<()>,
}

/// A test with all that it needs, so that any thread can run it.
pub struct Case<'a> {
    pub suite: &'a Suite<'a>,
    pub test: &'a Test<'a>,
    pub selection: &'a Selection,
    pub layers: Result<Vec<Layer<'a>>>,
    pub kube_version: [&'a str; 2],
    pub stored: Option<&'a Shots>,
}

#[derive(Default)]
pub struct Ran {
    pub result: CaseResult,
    pub snapshots: Vec<Taken>,
    /// About the suite.
    pub warnings: Vec<Diagnostic>,
}

pub fn or<'t>(first: &'t str, second: &'t str) -> &'t str {
    if first.is_empty() { second } else { first }
}

impl<'a> Case<'a> {
    pub fn run(&self, stage: &Stage<'_>, host: &dyn Host, counts: Option<&mut Counts>) -> Ran {
        let start = host.now();
        let mut ran = Ran::default();
        ran.result.name = self.test.name.to_owned();
        ran.result.line = self.suite.line(self.test.offset);
        if let Some(reason) = &self.test.skip_reason {
            ran.result.verdict = Verdict::Skipped;
            ran.result.reason = Some(reason.clone());
        } else if let Err(error) = self.attempt(stage, host, counts, &mut ran) {
            ran.result.verdict = Verdict::Errored;
            ran.result.reason = Some(error.message);
            ran.result.diagnostics = error.diagnostics;
        }
        ran.result.seconds = (host.now() - start).max(0) as f64 / 1e9;
        ran
    }

    fn attempt(&self, stage: &Stage<'_>, host: &dyn Host, counts: Option<&mut Counts>, ran: &mut Ran) -> Result<()> {
        let suite = &self.suite.setup;
        let own = &self.test.setup;
        if let Some(mistake) = &self.test.mistake {
            return Err(Error::new(ErrorCode::InvalidRequest, mistake));
        }
        let heap = &Heap::new(stage.request.limits);
        let mut request = self.render_request(stage.request)?;
        request.seed = Some(stage.seed);
        let provider = Provider::new(host, suite, own).map_err(|flaw| self.error(flaw))?;
        let trial = Trial {
            chart: stage.chart,
            request: &request,
            environment: Environment { host: &provider, keys: Some(&stage.keys) },
            kube_version: self.kube_version,
            has_built_in_apis: false,
            revision: if own.revision == 0 { suite.revision } else { own.revision },
            is_install: !request.is_upgrade,
            versions: [0, 1].map(|at| or(own.versions[at], suite.versions[at])),
            selects: |path: &str| self.selection.has(heap, path),
        };
        let tried = match or(own.release_name, suite.release_name) {
            name if name.is_empty() || is_release_name(name) => trial.render(counts),
            _ => Err(Box::<Refusal>::from(Error::new(ErrorCode::InvalidRequest, INVALID_NAME))),
        };
        let mut post_rendered = None;
        let output = match &tried {
            Ok(tried) => {
                let written: Texts<'_> =
                    tried.files.iter().map(|(path, range)| (path.as_str(), &tried.text[range.clone()])).collect();
                if stage.request.keep_rendered {
                    let file = |&(path, text)| RenderedFile::new(path, String::from_utf8_lossy(text));
                    ran.result.rendered = written.iter().map(file).collect();
                }
                post_rendered = self.post_render(stage, host, &written)?.map(|text| heap.bytes(&text));
                Output::rendered(heap, &stage.chart.metadata.name, &written, post_rendered, &tried.crds)
                    .map_err(|unreadable| blame(&trial, &unreadable, post_rendered.is_none()))?
            }
            // A test must not pass because the chart ran into one of our limits.
            Err(refusal) if refusal.error.code == ErrorCode::LimitExceeded => return Err(refusal.error.clone()),
            Err(refusal) => {
                Output::refused(heap, self.suite, refusal, self.test.assertions.iter().any(|it| it.expects_failure))
            }
        };
        let mut findings = self.judge(heap, stage.request, &output, ran);
        if let (Err(refusal), Some(text), Verdict::Failed) = (&tried, output.unplaced_failure(), ran.result.verdict) {
            ran.result.verdict = Verdict::Errored;
            ran.result.reason = Some(text.to_owned());
            ran.result.diagnostics.clone_from(&refusal.error.diagnostics);
            // The others would only repeat the reason.
            findings.retain(|finding| finding.failure.assertion == "failedTemplate");
        }
        if tried.is_ok() && post_rendered.is_none() && ran.result.verdict == Verdict::Failed {
            self.add_origins(&trial, &output, &mut findings);
        }
        ran.result.failures = findings.into_iter().map(|finding| finding.failure).collect();
        Ok(())
    }

    fn error(&self, flaw: Flaw) -> Error {
        Error::located(ErrorCode::InvalidValues, flaw.message, |it| {
            it.at_masked(self.suite.file, self.suite.text, flaw.offset)
        })
    }

    fn render_request(&self, given: &UnitTestRequest) -> Result<RenderRequest> {
        let suite = &self.suite.setup;
        let own = &self.test.setup;
        let mut request = RenderRequest::new(or(or(own.release_name, suite.release_name), "RELEASE-NAME"));
        request.namespace = or(or(own.namespace, suite.namespace), "NAMESPACE").to_owned();
        request.is_upgrade = own.is_upgrade || suite.is_upgrade;
        request.values =
            vec![Values::Map(values::merge(self.layers.as_ref().map_err(Clone::clone)?, self.suite.route)?)];
        if let Some(versions) = &own.api_versions {
            request.api_versions =
                versions.iter().chain(suite.api_versions.iter().flatten()).map(|&it| it.to_owned()).collect();
        }
        request.include_crds = self.suite.includes_crds;
        request.helm_version = given.helm_version;
        request.skip_schema_validation = given.skip_schema_validation;
        request.limits = given.limits;
        Ok(request)
    }

    fn post_render(&self, stage: &Stage<'_>, host: &dyn Host, written: &Texts<'_>) -> Result<Option<Vec<u8>>> {
        let Some(setup) = [&self.test.setup, &self.suite.setup].into_iter().find(|it| !it.post_renderer.is_empty())
        else {
            return Ok(None);
        };
        let refusal = |why| {
            Error::new(
                ErrorCode::InvalidRequest,
                format!("the test needs the program {:?}, but {why}", setup.post_renderer),
            )
        };
        if !stage.request.run_post_renderers {
            return Err(refusal("running post-renderers is switched off"));
        }
        let workspace = host.workspace().ok_or_else(|| refusal("this host runs none"))?;
        let _turn = stage.post_renderer_turn.lock().unwrap_or_else(PoisonError::into_inner);
        workspace.run(setup.post_renderer, &setup.post_renderer_arguments, &output::marked(written)).map(Some)
    }

    /// Applies the assertions, and sets the verdict.
    fn judge<'o>(
        &self,
        heap: &'o Heap,
        request: &UnitTestRequest,
        output: &Output<'o>,
        ran: &mut Ran,
    ) -> Vec<Finding<'o>>
    where
        'a: 'o,
    {
        let mut camera = Camera::new(self.stored, request.update_snapshots);
        let mut findings = Vec::<Finding<'_>>::new();
        let mut are_all_skipped = true;
        for assertion in &self.test.assertions {
            let mut judge = Judge::new(heap, assertion, &mut camera);
            let outcome = judge.apply(self.test, &self.templates_of(heap, assertion, output), output);
            are_all_skipped &= outcome == AssertionVerdict::Skipped;
            if outcome == AssertionVerdict::Skipped && !findings.is_empty() {
                judge.doubt = Some("it forgets the failures before an assertion that is skipped");
                findings.clear();
            }
            if let Some(doubt) = judge.doubt.filter(|_| outcome != AssertionVerdict::Failed) {
                let message = format!("this passes only as it does in helm-unittest: {doubt}");
                ran.warnings.push(Diagnostic::warning("doubtful_pass", message).at_masked(
                    self.suite.file,
                    self.suite.text,
                    assertion.offset,
                ));
            }
            judge.findings.iter_mut().for_each(|finding| finding.failure.line = self.suite.line(assertion.offset));
            findings.append(&mut judge.findings);
            if request.fail_fast && outcome == AssertionVerdict::Failed {
                break;
            }
        }
        ran.snapshots = camera.taken;
        if are_all_skipped {
            ran.result.verdict = Verdict::Skipped;
            ran.result.reason = Some("`skipEmptyTemplates` is set, and the selector finds no document".into());
        } else if !findings.is_empty() {
            ran.result.verdict = Verdict::Failed;
        }
        findings
    }

    /// Only the suite's own names may have wildcards.
    fn templates_of<'o>(&self, heap: &'o Heap, assertion: &Assertion<'_>, output: &Output<'o>) -> Vec<&'o str> {
        let full = |names: &[&str]| names.iter().map(|name| heap.str(&full_path(self.suite.route, name))).collect();
        let mut paths: Vec<&str> =
            match (output.whole, assertion.template, &self.test.templates[..], &self.suite.templates[..]) {
                (Some(whole), ..) => vec![whole],
                (_, Some(name), ..) => full(&[name]),
                (.., [], names) if names.is_empty() || names.iter().any(|name| name.contains('*')) => {
                    output.templates.clone()
                }
                (.., [], names) | (.., names, _) => full(names),
            };
        paths.sort_unstable();
        paths.dedup();
        paths
    }

    fn add_origins(&self, trial: &Trial<'_, impl Fn(&str) -> bool>, output: &Output<'_>, findings: &mut [Finding<'_>]) {
        let lines = |finding: &Finding<'_>| -> Option<(&str, Range<usize>)> {
            let file = output.file(finding.failure.template.as_ref()?)?;
            let node = finding.node?;
            let last = node.last_leaf();
            let line = |offset| Position::of(file.text, offset).line as usize;
            // Only the key above a missing value has to do with it.
            let is_missing = finding.failure.actual.is_none();
            let end = if is_missing {
                0
            } else {
                line(last.offset) + last.text.lines().count() * usize::from(last.text.contains('\n'))
            };
            Some((file.path, line(node.offset) - 1..end.max(line(node.offset))))
        };
        let wanted: Vec<_> = findings.iter().map(|finding| lines(finding).unwrap_or_default()).collect();
        let origins = wanted.iter().any(|(path, _)| !path.is_empty()).then(|| trial.origins(&wanted)).flatten();
        for (finding, mut origin) in findings.iter_mut().zip(origins.into_iter().flatten()) {
            for value in origin.iter_mut().flat_map(|origin| &mut origin.values) {
                values::place(value, self.layers.as_deref().unwrap_or_default(), self.suite.route);
            }
            finding.failure.origin = origin;
        }
    }
}

/// The error for output that is not YAML, with the template line that wrote it.
fn blame(
    trial: &Trial<'_, impl Fn(&str) -> bool>,
    Unreadable { path, text, flaw }: &Unreadable<'_>,
    is_own: bool,
) -> Error {
    let line = Position::of(text, flaw.offset).line as usize;
    let origin = is_own.then(|| trial.origins(&[(path, line - 1..line)])?.pop()?).flatten();
    Error::located(
        ErrorCode::InvalidManifest,
        format!("the output is not valid: {}", flaw.message),
        |mut diagnostic| {
            diagnostic.related.push(Related::new("in the rendered text", None, text, flaw.offset));
            let Some(origin) = origin else { return diagnostic.in_file(*path) };
            diagnostic.line = Some(origin.line);
            diagnostic.column = Some(origin.column);
            diagnostic.stack = origin.stack;
            diagnostic.in_file(origin.file)
        },
    )
}
