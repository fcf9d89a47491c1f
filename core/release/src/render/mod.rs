//! Rendering with a cluster's APIs and objects, on a thread that may block.

mod account;
mod again;
mod fingerprint;
mod host;
mod overlay;
pub(crate) mod post_renderer;
mod regenerated;
mod resumed;
mod stand_ins;
mod stored;
mod subcharts;

use std::sync::Arc;

use charthouse_chart::{Basis, Output, Resolved, StandIns};
use charthouse_model::{Diagnostic, RenderRequest, Result, SchemaSource};
use charthouse_net::blocking;

pub(crate) use self::account::Recorded;
pub(crate) use self::fingerprint::Fingerprint;
pub(crate) use self::host::{Files, LiveHost};
pub(crate) use self::regenerated::StoredAndNew;
pub(crate) use self::resumed::add_install_only;
pub(crate) use self::stored::{hide_secrets, hooks_of, manifest_of, objects_in, objects_of};
use crate::SharedChart;

/// All that a render needs. Clones share what `lookup` has found.
#[derive(Clone)]
pub(crate) struct Renderer {
    pub chart: SharedChart,
    pub request: RenderRequest,
    pub basis: Basis,
    pub program: Vec<String>,
    pub host: LiveHost,
    stand_ins: Arc<StandIns>,
}

impl Renderer {
    pub fn new(chart: SharedChart, request: RenderRequest, basis: Basis, program: Vec<String>, host: LiveHost) -> Self {
        Self { chart, request, basis, program, host, stand_ins: Arc::default() }
    }

    pub async fn resolve(&self) -> Result<Resolved> {
        let Self { chart, request, basis, host, .. } = self.clone();
        blocking(move || charthouse_chart::resolve((*chart).as_ref(), &request, &basis, &host)).await
    }

    /// Refuses values that violate one of the caller's schemas.
    pub async fn check_schemas(&self, schemas: &[SchemaSource]) -> Result<()> {
        let Self { chart, request, basis, host, .. } = self.clone();
        let schemas = schemas.to_vec();
        blocking(move || charthouse_check::check_schemas((*chart).as_ref(), &request, &basis, &host, &schemas)).await
    }

    pub async fn mistyped_values(&self) -> Result<Vec<Diagnostic>> {
        let Self { chart, request, basis, host, .. } = self.clone();
        blocking(move || Ok(charthouse_check::mistyped_values((*chart).as_ref(), &request, &basis, &host))).await
    }

    /// Makes `.Capabilities` the cluster's.
    pub async fn discover(&mut self) -> Result<()> {
        let discovery = self.host.client.discovery().await?;
        self.request.kube_version = Some(discovery.version.git_version.clone());
        self.request.api_versions = discovery.api_versions.iter().cloned().collect();
        for resource in self.host.client.foreseen_resources() {
            let versions = [resource.api_version.clone(), format!("{}/{}", resource.api_version, resource.kind)];
            self.request
                .api_versions
                .extend(versions.into_iter().filter(|each| !discovery.api_versions.contains(each)));
        }
        self.request.api_versions.sort();
        self.request.api_versions.dedup();
        self.basis.discovered = Some([discovery.version.major.clone(), discovery.version.minor.clone()]);
        Ok(())
    }

    pub fn has_post_renderer(&self) -> bool {
        !self.program.is_empty() || self.host.client.control.post_renderer.is_some()
    }

    pub async fn render(&self) -> Result<Output> {
        let Self { chart, request, basis, host, .. } = self.clone();
        let output =
            blocking(move || charthouse_chart::render_release((*chart).as_ref(), &request, &basis, &host)).await?;
        self.post_render(output).await
    }

    async fn post_render(&self, mut output: Output) -> Result<Output> {
        if !self.has_post_renderer() {
            return Ok(output);
        }
        let mut text = output.post_renderer_input()?;
        if let [program, arguments @ ..] = &self.program[..] {
            text = post_renderer::run(program, arguments, text).await?;
        }
        if let Some(callback) = self.host.client.control.post_renderer.clone() {
            text = blocking(move || callback(&text)).await.map_err(|error| post_renderer::failed(&error.message))?;
        }
        post_renderer::accept(&mut output, text).map(|()| output)
    }
}
