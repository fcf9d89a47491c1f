//! The parts of an install's render, for those who install nothing.

use charthouse_chart::{Basis, Output};
use charthouse_model::{RenderRequest, Result};

use crate::SharedChart;
use crate::cluster::Client;
use crate::render::{Files, LiveHost, Renderer, post_renderer};

/// Renders with the cluster's version, APIs and objects.
pub async fn render(client: &Client, chart: SharedChart, request: &RenderRequest) -> Result<Output> {
    let host = LiveHost::new(client, &Files::default(), true);
    let mut renderer = Renderer::new(chart, request.clone(), Basis::default(), Vec::new(), host);
    renderer.discover().await?;
    renderer.render().await
}

/// Passes the objects and hooks through a program, and then shows what `request` asks for.
pub async fn post_render(mut output: Output, command: &[String], request: &RenderRequest) -> Result<Output> {
    let [program, arguments @ ..] = command else { return Ok(output) };
    let text = post_renderer::run(program, arguments, output.post_renderer_input()?).await?;
    post_renderer::accept(&mut output, text)?;
    output.write_manifest(request).map(|()| output)
}

/// As [`post_render`], through a function.
pub fn post_render_with(
    mut output: Output,
    renderer: impl FnOnce(&str) -> Result<String>,
    request: &RenderRequest,
) -> Result<Output> {
    let text = renderer(&output.post_renderer_input()?)?;
    post_renderer::accept(&mut output, text)?;
    output.write_manifest(request).map(|()| output)
}
