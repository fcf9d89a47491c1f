//! Renders a chart and lists its objects. Usage: `cargo run --example render CHART`

use charthouse::{Chart, RenderRequest, Values};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let chart = Chart::load(std::env::args_os().nth(1).ok_or("usage: render CHART")?)?;

    let mut request = RenderRequest::new("web");
    request.namespace = "demo".into();
    request.values.push(Values::yaml("replicaCount: 3"));
    request.kube_version = Some("1.34.0".into());
    let rendered = chart.render(&request)?;

    print!("{}", rendered.manifest());
    for object in rendered.objects()? {
        eprintln!("{} {} comes from {}", object.kind, object.name, object.source);
    }
    Ok(())
}
