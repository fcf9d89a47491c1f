//! What `charthouse template` needs a runtime for: a cluster, and a post-renderer.

use charthouse::{Chart, RenderRequest, Rendered, Result, release};
use clap::ArgMatches;

use super::runner::runtime;
use super::session::Session;
use crate::host::CommandHost;
use crate::{plugin, shaping};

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
    post_render(arguments, rendered, request).map(Some)
}

pub fn post_render(arguments: &ArgMatches, rendered: Rendered, request: &RenderRequest) -> Result<Rendered> {
    match plugin::run::post_renderer(arguments)? {
        Some(plugin) => release::post_render_with(rendered, plugin, request),
        None => runtime()?.block_on(release::post_render(rendered, &shaping::post_renderer(arguments), request)),
    }
}

/// For an operation on a release: the request's program, or else a plugin in the control.
pub fn set_post_renderer(arguments: &ArgMatches, session: &mut Session, program: &mut Vec<String>) -> Result<()> {
    match plugin::run::post_renderer(arguments)? {
        Some(plugin) => session.control = session.control.clone().post_renderer(plugin),
        None => *program = shaping::post_renderer(arguments),
    }
    Ok(())
}
