//! The settings of tests that would take the branches that none takes.

use std::cell::Cell;

use charthouse_chart::{API_VERSIONS, Chart, Environment, Mapped, Trial};
use charthouse_model::unittest::UnitTestRequest;
use charthouse_model::{Coverage, Host, RenderRequest, Result, Scenario, Values};
use charthouse_template::Counts;
use memchr::memmem;

use crate::run::DEFAULT_KUBE_VERSION;

/// Lint's search renders for a recent cluster, and a test for an old one without any API. So each scenario is tried as
/// a test, gets the capabilities that it turns out to need, and is dropped if it still misses its branch.
pub fn add(chart: &Chart, given: &UnitTestRequest, host: &dyn Host, coverage: &mut Coverage) -> Result<()> {
    let mut request = RenderRequest::default();
    request.values.clone_from(&given.values);
    request.helm_version = given.helm_version;
    request.skip_schema_validation = given.skip_schema_validation;
    request.limits = given.limits;
    request.seed = Some(0);
    let keys = Default::default();
    let environment = Environment { host, keys: Some(&keys) };
    charthouse_check::reach(chart, &request, environment, coverage)?;

    let templates = Mapped::all_within(chart, &chart.metadata.name);
    let is_asked_for = |version: &&str| {
        let quoted = ["\"", version, "\""].concat();
        templates.iter().any(|template| memmem::find(template.source, quoted.as_bytes()).is_some())
    };
    let asked_for: Vec<String> = API_VERSIONS.split(' ').filter(is_asked_for).map(str::to_owned).collect();
    let recent = format!("1.{}", given.helm_version.dialect().kube_minor_version);
    for file in &mut coverage.files {
        let Some(template) = templates.iter().find(|template| template.path == file.file) else { continue };
        for (index, branch) in file.branches.iter_mut().enumerate() {
            let Some(found) = branch.reached_with.take() else { continue };
            let mut on_recent = found.clone();
            on_recent.kube_version.get_or_insert_with(|| recent.clone());
            let mut with_apis = on_recent.clone();
            with_apis.api_versions.extend_from_slice(&asked_for);
            branch.reached_with = [found, on_recent, with_apis].into_iter().find(|scenario| {
                template.report(&try_as_test(chart, &request, environment, template, scenario)).branches[index].count
                    > 0
            });
        }
    }
    Ok(())
}

fn try_as_test(
    chart: &Chart,
    base: &RenderRequest,
    environment: Environment<'_>,
    template: &Mapped<'_>,
    scenario: &Scenario,
) -> Counts {
    let mut request = base.clone();
    request.name = "RELEASE-NAME".into();
    request.namespace = "NAMESPACE".into();
    request.values.push(Values::yaml(&scenario.values));
    request.api_versions.clone_from(&scenario.api_versions);
    request.is_upgrade = scenario.is_upgrade;
    let mut numbers = scenario.kube_version.iter().flat_map(|version| version.trim_start_matches('v').split('.'));
    let mut counts = Counts::default();
    let is_alone = Cell::new(!template.is_partial());
    let trial = Trial {
        chart,
        request: &request,
        environment,
        kube_version: DEFAULT_KUBE_VERSION.map(|default| numbers.next().unwrap_or(default)),
        has_built_in_apis: false,
        revision: 0,
        is_install: !scenario.is_upgrade,
        versions: ["", ""],
        selects: |path: &str| !is_alone.get() || path == template.path,
    };
    // The template may need another that it includes. What ran counts even if the chart then fails.
    if trial.render(Some(&mut counts)).is_err() && is_alone.replace(false) {
        let _ = trial.render(Some(&mut counts));
    }
    counts
}
