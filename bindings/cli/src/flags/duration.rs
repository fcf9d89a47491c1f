//! Durations as Go's flags take them.

use std::time::Duration;

const UNITS: [(&str, f64); 7] =
    [("ns", 1e-9), ("us", 1e-6), ("µs", 1e-6), ("ms", 1e-3), ("s", 1.0), ("m", 60.0), ("h", 3600.0)];
/// Go's longest, about 292 years.
const LONGEST: f64 = i64::MAX as f64 / 1e9;

pub fn parse(text: &str) -> Result<Duration, &'static str> {
    seconds(text).map(Duration::from_secs_f64).ok_or("write a duration with its unit, such as 90s, 5m or 1h30m")
}

fn seconds(mut text: &str) -> Option<f64> {
    if text == "0" {
        return Some(0.0);
    }
    let mut total = None;
    while !text.is_empty() {
        let (number, rest) = text.split_at(text.find(|letter: char| !letter.is_ascii_digit() && letter != '.')?);
        let (unit, factor) = UNITS.iter().find(|(unit, _)| rest.starts_with(unit))?;
        total = Some(total.unwrap_or(0.0) + number.parse::<f64>().ok()? * factor);
        text = &rest[unit.len()..];
    }
    total.filter(|&total| total <= LONGEST)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_duration_is_numbers_with_units() {
        for (text, seconds) in [("0", 0.0), ("90s", 90.0), ("1h30m", 5400.0), ("1.5m", 90.0), ("250ms", 0.25)] {
            assert_eq!(super::seconds(text), Some(seconds), "{text}");
        }
        for text in ["", "300", "s", "-1s", "1d", "1m5", "1.2.3s", "9999999999999h"] {
            assert_eq!(super::seconds(text), None, "{text}");
        }
    }
}
