//! What `charthouse template` needs a runtime for: a cluster, and a post-renderer.

use charthouse::{Chart, RenderRequest, Rendered, Result, release};
use clap::ArgMatches;

use super::runner::runtime;
use super::session::Session;
use crate::host::CommandHost;
use crate::shaping;

/// None if the arguments ask for neither.
pub fn render(
    arguments: &ArgMatches,
    chart: &Chart,
    request: &RenderRequest,
    host: &CommandHost,
) -> Result<Option<Rendered>> {
    let (is_live, program) = (shaping::asks_cluster(arguments), shaping::post_renderer(arguments));
    if !is_live && program.is_empty() {
        return Ok(None);
    }
    // As in Helm, the post-renderer sees every document, whichever are shown.
    let mut whole = request.clone();
    whole.show_only.retain(|_| program.is_empty());
    let rendered = if is_live {
        let session = Session::open(arguments)?;
        whole.namespace = session.cluster.namespace().to_owned();
        session.run(session.cluster.render(chart, &whole, &session.control))?
    } else {
        chart.render_with(&whole, host)?
    };
    runtime()?.block_on(release::post_render(rendered, &program, request)).map(Some)
}
