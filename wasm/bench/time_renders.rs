//! The native side of `against-native.js`: prints the median milliseconds of a loaded chart's seeded render.

use std::error::Error;
use std::time::Instant;

use charthouse::{Chart, RenderRequest};

const ROUNDS: usize = 51;

fn main() -> Result<(), Box<dyn Error>> {
    let chart = Chart::load(std::env::args().nth(1).ok_or("usage: time_renders CHART")?)?;
    let mut request = RenderRequest::new("r");
    request.kube_version = Some("1.34.0".into());
    request.seed = Some(1);
    let mut times = Vec::new();
    for _ in 0..ROUNDS {
        let start = Instant::now();
        std::hint::black_box(chart.render(&request)?.manifest());
        times.push(start.elapsed());
    }
    times.sort();
    println!("{}", times[ROUNDS / 2].as_secs_f64() * 1000.0);
    Ok(())
}
