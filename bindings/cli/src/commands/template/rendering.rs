//! One render: with the cluster and through the post-renderer, if the flags ask for those.

use charthouse::{Chart, Host, RenderRequest, Rendered, Result};
use clap::{Arg, ArgMatches};

use crate::flags::{Flags, optional, post_renderer, switch};

pub fn flags() -> [Arg; 2] {
    [
        optional("dry-run", "client")
            .value_name("MODE")
            .help("With server, render with the cluster's version, APIs and objects")
            .value_parser(["client", "server", "true"])
            .hide_possible_values(true),
        switch("validate", "The old name of --dry-run=server").hide(true),
    ]
}

pub fn asks_cluster(arguments: &ArgMatches) -> bool {
    arguments.is_on("validate") || arguments.text("dry-run") == Some("server")
}

pub fn has_post_renderer(arguments: &ArgMatches) -> bool {
    !post_renderer::words(arguments).is_empty()
}

pub fn render(arguments: &ArgMatches, chart: &Chart, request: &RenderRequest, host: &dyn Host) -> Result<Rendered> {
    if !asks_cluster(arguments) && !has_post_renderer(arguments) {
        return chart.render_with(request, host);
    }
    #[cfg(feature = "native")]
    return render_natively(arguments, chart, request, host);
    #[cfg(not(feature = "native"))]
    Err(crate::flags::usage("this build has no cluster support and no post-renderers"))
}

#[cfg(feature = "native")]
fn render_natively(
    arguments: &ArgMatches,
    chart: &Chart,
    request: &RenderRequest,
    host: &dyn Host,
) -> Result<Rendered> {
    let mut whole = request.clone();
    // As in Helm, the post-renderer sees every document, whichever are shown.
    if has_post_renderer(arguments) {
        whole.show_only.clear();
    }
    let rendered = if asks_cluster(arguments) {
        let session = crate::session::cluster::ClusterSession::open(arguments)?;
        whole.namespace = session.cluster.namespace().to_owned();
        session.run(session.cluster.render(chart, &whole, &session.control))?
    } else {
        chart.render_with(&whole, host)?
    };
    crate::post_render::post_render(arguments, rendered, request)
}
