//! A render under the caller's tracer, for the search of branches. Each template runs until it fails.

use charthouse_model::{Error, RenderRequest, Result};
use charthouse_template::Tracer;
use charthouse_value::{Dict, Heap};
use serde_json::Value as Json;

use super::pass::{self, Pass};
use super::{Environment, Job, context};
use crate::chart::Chart;
use crate::values::violated_paths;

pub enum Probe<'a, T> {
    /// The paths of the values that a schema refuses. No template ran.
    Refused(Vec<Vec<String>>),
    Ran {
        /// The output of the templates that ran to their end.
        pass: Pass<'a>,
        tracer: T,
        /// The others, by their paths.
        failures: Vec<(&'a str, Error)>,
    },
}

/// Renders the template at the path `only`, or all. `tracer` is given the values that they will see.
pub fn probe<'a, T: Tracer<'a>>(
    heap: &'a Heap,
    chart: &'a Chart,
    request: &'a RenderRequest,
    only: Option<&str>,
    environment: Environment<'a>,
    tracer: impl FnOnce(&'a Dict<'a>) -> T,
) -> Result<Probe<'a, T>> {
    let job = Job::prepare_if(heap, chart, request, environment, |_| Ok(()))?;
    let values = job.values()?.0;
    if !request.skip_schema_validation {
        let paths = violated_paths(heap, &job.root, values, environment.host)?;
        if !paths.is_empty() {
            return Ok(Probe::Refused(paths));
        }
    }
    let (mut templates, mut failures) =
        (context::templates(heap, &job.root, values, request, job.kube_version)?, vec![]);
    context::leave_out_all_but(&mut templates, only);
    let (pass, tracer) = pass::run(heap, job.settings, templates, tracer(values), &job.root, &mut |path, error| {
        heap.spend(0)?;
        failures.push((path, error));
        Ok(())
    })?;
    Ok(Probe::Ran { pass, tracer, failures })
}

/// The request's values over the defaults of the chart and its enabled subcharts.
pub fn merged_values(chart: &Chart, request: &RenderRequest, environment: Environment<'_>) -> Result<Json> {
    let heap = Heap::new(request.limits);
    let job = Job::prepare_if(&heap, chart, request, environment, |_| Ok(()))?;
    Ok(charthouse_value::Value::from(job.values()?.0).to_json(&heap)?)
}
