//! Prints the seconds of one batch through Rust. Usage: batch CHART COUNT

use std::error::Error;
use std::time::Instant;

use charthouse::{BatchControl, Chart, RenderRequest, Values};

fn main() -> Result<(), Box<dyn Error>> {
    let [_, path, count] = &Vec::from_iter(std::env::args())[..] else { return Err("give CHART and COUNT".into()) };
    let request = |number: usize| {
        let mut request = RenderRequest::new(format!("r{number}"));
        request.values.push(Values::Set(format!("nameOverride=n{number}")));
        request
    };
    let chart = Chart::load(path)?;
    let requests = Vec::from_iter((0..count.parse()?).map(request));
    // Templates are compiled on first use.
    chart.render(&request(0))?;
    let start = Instant::now();
    let results = chart.render_many(&requests, &BatchControl::new());
    println!("{}", start.elapsed().as_secs_f64());
    results.into_iter().try_for_each(|result| result.map(drop))?;
    Ok(())
}
