//! Runs `--post-renderer`: a plugin if one has that name, and else a program.

use charthouse::{RenderRequest, Rendered, Result, release};
use clap::ArgMatches;

use crate::flags::post_renderer;
use crate::plugin;
use crate::session::cluster::ClusterSession;
use crate::session::runner::runtime;

pub fn post_render(arguments: &ArgMatches, rendered: Rendered, request: &RenderRequest) -> Result<Rendered> {
    match plugin::run::post_renderer(arguments)? {
        Some(plugin) => release::post_render_with(rendered, plugin, request),
        None => runtime()?.block_on(release::post_render(rendered, &post_renderer::words(arguments), request)),
    }
}

/// For an operation on a release: the request's program, or else a plugin in the control.
pub fn set_post_renderer(
    arguments: &ArgMatches,
    session: &mut ClusterSession,
    program: &mut Vec<String>,
) -> Result<()> {
    match plugin::run::post_renderer(arguments)? {
        Some(plugin) => session.control = session.control.clone().post_renderer(plugin),
        None => *program = post_renderer::words(arguments),
    }
    Ok(())
}
