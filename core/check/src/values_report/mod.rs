//! What another version of a chart does with the user's values.
//!
//! A traced render of each chart shows which keys it reads. The trace loses sight of a map that a template
//! prints, so a key in doubt is settled by a probe: a render with another value for it.

mod defaults;
mod knowledge;
mod probe;
mod reading;
mod successors;
mod survey;
mod text;
mod tree;

use charthouse_chart::Chart;
use charthouse_model::{DroppedValue, ValuesReport};
use serde::{Deserialize, Serialize};

use self::knowledge::Knowledge;
pub use self::probe::Subject;
use self::reading::{GivenKey, Reading};
use self::successors::Successors;
use self::survey::Survey;
pub use self::text::{add_to_diff, warnings};

/// Nobody reads more, and each costs a search for its new name.
const MOST_DROPPED: usize = 200;

/// What the old chart does with the values. It serialises, as the two charts may be in two calls of the C ABI.
#[derive(Serialize, Deserialize)]
pub struct Usage {
    knowledge: Knowledge,
    /// The keys that the user set and the chart read.
    read: Vec<Vec<String>>,
    /// Those that it declares, and whose readers could not be run.
    presumably_read: Vec<Vec<String>>,
}

impl Usage {
    /// None if the chart cannot be traced within the limits.
    pub fn of(subject: &Subject<'_>) -> Option<Self> {
        let mut survey = Survey::of(subject)?;
        let mut read = Vec::new();
        let mut presumably_read = Vec::new();
        for key in std::mem::take(&mut survey.keys) {
            if key.is_out_of_sight && key.declared.is_some() {
                presumably_read.push(key.path);
            } else if key.reading(&mut survey.prober) == Reading::Read {
                read.push(key.path);
            }
        }
        Some(Self { knowledge: survey.knowledge, read, presumably_read })
    }

    /// The keys are sorted, as the maps that they come from are.
    fn has_read(&self, key: &GivenKey) -> bool {
        let is_in = |paths: &[Vec<String>]| paths.binary_search(&key.path).is_ok();
        is_in(&self.read) || (key.declared.is_none() && is_in(&self.presumably_read))
    }
}

/// The report is advice, so what cannot be shown within the limits is left out of it.
pub fn compare(old: &Usage, new: &Subject<'_>) -> ValuesReport {
    let mut report = ValuesReport::default();
    let Some(mut survey) = Survey::of(new) else { return report };
    let mut successors = None;
    let mut reported: &[String] = &[];
    for key in survey.keys.iter().filter(|key| old.has_read(key)) {
        let is_covered = !reported.is_empty() && key.path.starts_with(reported);
        if is_covered || key.is_out_of_sight || key.reading(&mut survey.prober) != Reading::Unread {
            continue;
        }
        // A map of the user's own keys, such as annotations, moves as a whole.
        let whole = &key.path[..tree::declared_length(&old.knowledge.declared, &key.path).unwrap_or(key.path.len())];
        reported = if survey.knowledge.has(whole) { &key.path } else { whole };
        let successors = successors.get_or_insert_with(|| Successors::new(&old.knowledge, &survey.knowledge));
        let mut dropped = DroppedValue::default();
        dropped.path = tree::spell(reported);
        dropped.likely_paths = successors.of(reported);
        report.dropped.push(dropped);
        if report.dropped.len() == MOST_DROPPED {
            break;
        }
    }
    report.changed_defaults = defaults::changed(&old.knowledge, &survey.knowledge, &mut survey.prober);
    report
}

/// Whether two charts have the same defaults and templates, and so nothing to report.
pub fn are_alike(old: &Chart, new: &Chart) -> bool {
    let files = |chart| Chart::template_files(chart).chain(&chart.files).map(|file| (&file.path, &file.data));
    old.values_text == new.values_text
        && old.metadata.dependencies == new.metadata.dependencies
        && files(old).eq(files(new))
        && old.subcharts.len() == new.subcharts.len()
        && old.subcharts.iter().zip(&new.subcharts).all(|(old, new)| are_alike(old, new))
}
