//! Decides whose fault each failure and finding of a trial is, the chart's or the tried values'.

use charthouse_model::{Diagnostic, Error, ErrorCode};
use charthouse_template::Misuse;
use serde_json::Value as Json;

use super::draft::{Edit, LAYER, Origin, Path, below, name_of};
use super::inventor::names_built_in;
use super::obstacle::{Blame, Obstacle, Stage};
use super::suspects::{Judge, Suspects, lines};
use super::watcher::{Print, Stop};
use crate::lint::basics::utf8;
use crate::lint::kubernetes::group_of;

/// The codes that a template's own text can cause. Any other may come of values that are at odds with each other.
const OF_STRUCTURE: &str = "template_execution invalid_manifest unknown_field wrong_type removed_api deprecated_api \
                            unknown_kind duplicate_key leading_indent unknown_hook";

/// A finding may stand at the tried values, which are no file. It moves to the template that renders them.
fn at_template(mut diagnostic: Diagnostic) -> Diagnostic {
    let is_tried = |file: &Option<String>| file.as_deref() == Some(LAYER);
    diagnostic.related.retain(|related| !is_tried(&related.file));
    let writer = diagnostic.related.iter().rposition(|related| related.file.is_some());
    if let Some(writer) = writer.filter(|_| is_tried(&diagnostic.file)) {
        let writer = diagnostic.related.remove(writer);
        diagnostic.file = writer.file;
        diagnostic.excerpt = writer.excerpt;
        diagnostic.line = Some(writer.line);
        diagnostic.column = Some(writer.column);
    }
    diagnostic
}

impl<'w, 'a> Judge<'_, '_, 'w, 'a, '_> {
    pub fn obstacles(&mut self, failures: &[(&str, Error)], findings: Vec<Diagnostic>) -> Vec<Obstacle> {
        let mut obstacles = Vec::new();
        for (template, error) in failures {
            let stop = self.watcher.stops.iter().find(|stop| stop.template == *template);
            obstacles.extend(error.clone().into_diagnostics().pop().map(|it| self.failure(error.code, it, stop)));
        }
        // A template that failed here has gone on in the lint, with gaps in its output.
        let is_whole = |found: &Diagnostic| {
            let template = found.stack.last().map(|frame| &frame.file).or(found.file.as_ref());
            failures.iter().all(|(failed, _)| Some(*failed) != template.map(String::as_str))
        };
        let watcher = self.watcher;
        let findings = findings.into_iter().map(at_template).filter(is_whole);
        let steps = (watcher.prints.len() + watcher.decisions.len()) * (1 + self.tried.draft.edits.len() / 8);
        obstacles.extend(findings.take_while(|_| watcher.heap.affords(steps)).map(|found| self.finding(found)));
        obstacles
    }

    fn failure(&mut self, code: ErrorCode, diagnostic: Diagnostic, stop: Option<&Stop<'a>>) -> Obstacle {
        let mut obstacle = Obstacle::new(diagnostic, Stage::Templates, Blame::Values);
        let misuses = stop.map_or(&[][..], |stop| &stop.misuses);
        let mut paths = Vec::new();
        let mut has_lookup = false;
        for &(_, mark) in misuses {
            let sources = self.solver.sources(mark);
            paths.extend(sources.paths);
            has_lookup |= sources.has_lookup;
        }
        let jinja = self.jinja_paths(&obstacle.diagnostic);
        let mut suspects = self.suspects(paths.iter().chain(jinja.iter().flatten()).cloned().collect());
        // A method does not say which values it was given.
        let is_emptied = misuses.is_empty() && self.tried.draft.values().any(|edit| edit.2 == Origin::Emptied);
        suspects.is_forced |= has_lookup || is_emptied;
        match (code, misuses.first().map(|it| it.0)) {
            (ErrorCode::ChartRefused, misuse) => {
                obstacle.blame = Blame::Refusal;
                if misuse != Some(Misuse::Function("fail")) {
                    obstacle.mends = self.mends(&suspects);
                }
                obstacle.mends.extend(self.reversed_guards(stop));
                obstacle.mends.extend(self.jinja_guards(&obstacle.diagnostic));
            }
            (ErrorCode::TemplateExecution, Some(Misuse::Field(name))) => {
                let fields: Vec<_> = paths.iter().map(|path| below(path, utf8(name))).collect();
                let is_ours = !suspects.inventions.is_empty() || suspects.is_incomplete;
                if fields.iter().any(|field| names_built_in(field)) {
                    obstacle.blame = if has_lookup { Blame::Values } else { Blame::Chart };
                } else if is_ours || suspects.is_forced || suspects.gaps.iter().any(|gap| self.inventor.expects(gap)) {
                    let first = |field: &Path| self.inventor.fillings(self.tried, field).into_iter().next();
                    obstacle.mends = fields.iter().filter_map(first).map(|edit| vec![edit]).collect();
                } else {
                    obstacle.blame = Blame::Chart;
                }
            }
            (ErrorCode::TemplateExecution, _) => {
                // In Jinja it is an error to print a key that is not there.
                suspects.gaps.retain(|gap| {
                    jinja.is_none() || self.tried.draft.holder(gap).is_some() || self.inventor.expects(gap)
                });
                let is_declared = suspects
                    .inventions
                    .iter()
                    .all(|path| self.inventor.is_container_as_declared(self.tried.layer, path));
                obstacle.blame = match suspects.inventions.is_empty() {
                    _ if suspects.is_forced || suspects.is_incomplete || !is_declared => Blame::Values,
                    true => Blame::Chart,
                    false => Blame::Doubtful,
                };
                obstacle.mends = self.mends(&suspects);
            }
            _ => obstacle.mends = self.mends(&suspects),
        }
        obstacle
    }

    fn finding(&mut self, diagnostic: Diagnostic) -> Obstacle {
        let code = diagnostic.code.clone();
        let stage = if code == ErrorCode::InvalidManifest.as_str() { Stage::Yaml } else { Stage::Objects };
        let paths = self.flowing_into(&diagnostic);
        let mut suspects = self.suspects(paths);
        let mut obstacle = Obstacle::new(diagnostic, stage, Blame::Chart);
        let is_of_structure = OF_STRUCTURE.split(' ').any(|known| known == code);
        if stage == Stage::Yaml {
            // The line at which a parser gives up may be far from the value that misled it.
            let everywhere = self.printed();
            let has_odd_block = self.has_odd_block();
            suspects.inventions = everywhere.inventions;
            let within = everywhere.gaps.into_iter().filter(|gap| self.tried.draft.holder(gap).is_some());
            suspects.gaps.extend(within.filter(|_| everywhere.is_incomplete));
            obstacle.blame = match suspects.inventions.is_empty() {
                _ if suspects.is_forced || suspects.is_incomplete || has_odd_block => Blame::Values,
                true if suspects.gaps.is_empty() => Blame::Chart,
                _ => Blame::Doubtful,
            };
        } else if self.is_of_another_cluster() {
            obstacle.blame = Blame::Values;
            return obstacle;
        } else if (code == "unknown_field" && self.is_at_text(&obstacle.diagnostic))
            || (code == "wrong_type" && self.prints_container(&obstacle.diagnostic, &suspects))
        {
            return obstacle;
        } else if suspects.is_forced
            || suspects.is_incomplete
            || !suspects.inventions.is_empty()
            || !(is_of_structure || (suspects.gaps.is_empty() && self.has_only_switches()))
        {
            obstacle.blame = Blame::Values;
        }
        obstacle.mends = self.mends(&suspects);
        let changes_mode =
            |edit: (_, &Json, _)| edit.2 == Origin::Choice || (edit.2 == Origin::Switch && *edit.1 == false);
        if code == "missing_field" && self.tried.draft.values().any(changes_mode) {
            // Whoever switches a part off, or chooses another mode, has to supply what that takes.
            obstacle.blame = Blame::Values;
        } else if !is_of_structure && obstacle.blame == Blame::Chart {
            obstacle.mends.extend(self.optional_fields(&obstacle.diagnostic));
        }
        obstacle.inventions = suspects.inventions;
        obstacle
    }

    /// Under a Kubernetes version or an API that the search chose, objects would be held against no real cluster.
    fn is_of_another_cluster(&self) -> bool {
        let kubernetes = self.kubernetes;
        self.tried.draft.edits.iter().any(|edit| match edit {
            Edit::KubeVersion(_) => true,
            // Many charts let their user name the version in place of `.Capabilities`.
            Edit::Value(path, _, Origin::Choice | Origin::Invented) => {
                let name = name_of(path).to_ascii_lowercase();
                name.contains("version") && (name.contains("kube") || name.contains("k8s"))
            }
            Edit::ApiVersion(api) => {
                let (version, name) =
                    api.rsplit_once('/').filter(|it| it.1.starts_with(char::is_uppercase)).unwrap_or((api, ""));
                let mut of_group =
                    kubernetes.kinds.iter().filter(|it| group_of(it.api_version) == group_of(version)).peekable();
                of_group.peek().is_some()
                    && !of_group.any(|kind| {
                        let is_served = kind.introduced <= kubernetes.minor
                            && kind.removed.is_none_or(|end| end > kubernetes.minor);
                        kind.api_version == version && (name.is_empty() || kind.name == name) && is_served
                    })
            }
            _ => false,
        })
    }

    /// Whether a finding stands at a template's own text, outside any action.
    fn is_at_text(&self, diagnostic: &Diagnostic) -> bool {
        let Some(template) = self.own_template(diagnostic) else { return false };
        let line = utf8(&template.source[lines(template.source, diagnostic.line.unwrap_or(1), 1)]);
        let before: String = line.chars().take(diagnostic.column.unwrap_or(1) as usize + 1).collect();
        before.rfind("{{") <= before.rfind("}}")
    }

    /// Whether the finding's line prints a map or a list of the defaults' type without `toYaml`.
    fn prints_container(&self, diagnostic: &Diagnostic, suspects: &Suspects) -> bool {
        let prints = diagnostic.file.as_deref().zip(diagnostic.line).map(|(file, line)| self.prints_at(file, line));
        let is_container = |print: &&Print<'_>| matches!(print.operand.value.kind(), "map" | "slice");
        prints.unwrap_or_default().iter().any(is_container)
            && suspects.inventions.iter().all(|path| self.inventor.is_container_as_declared(self.tried.layer, path))
            && !suspects.is_incomplete
    }
}
