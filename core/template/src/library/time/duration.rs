//! Go's `time.Duration`, a number of nanoseconds.

use super::instant::SECOND;
use super::parse::count_digits;

pub const MINUTE: i64 = 60 * SECOND;
pub const HOUR: i64 = 60 * MINUTE;

/// The size of the most negative duration.
const LARGEST: u64 = 1 << 63;

/// `time.ParseDuration`: a sign, then numbers with units, such as `-1h30.5m`.
pub fn parse(text: &[u8]) -> Option<i64> {
    let (is_negative, mut rest) = match text {
        [sign @ (b'-' | b'+'), rest @ ..] => (*sign == b'-', rest),
        _ => (false, text),
    };
    if rest == b"0" {
        return Some(0);
    }
    let mut total = read_term(&mut rest)?;
    while !rest.is_empty() {
        total = total.wrapping_add(read_term(&mut rest)?);
        (total <= LARGEST).then_some(())?;
    }
    if is_negative { Some(total.wrapping_neg() as i64) } else { total.try_into().ok() }
}

fn read_term(rest: &mut &[u8]) -> Option<u64> {
    let whole = rest.split_off(..count_digits(rest))?;
    let mut fraction: &[u8] = &[];
    if let [b'.', after @ ..] = *rest {
        (fraction, *rest) = after.split_at(count_digits(after));
    }
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }
    let length = rest.iter().take_while(|&&byte| byte != b'.' && !byte.is_ascii_digit()).count();
    let unit = match str::from_utf8(rest.split_off(..length)?).ok()? {
        "ns" => 1,
        "us" | "\u{b5}s" | "\u{3bc}s" => 1000,
        "ms" => 1_000_000,
        "s" => SECOND,
        "m" => MINUTE,
        "h" => HOUR,
        _ => return None,
    } as u64;
    let append = |number: u64, digit: &u8| {
        number.checked_mul(10)?.checked_add(u64::from(digit - b'0')).filter(|&number| number <= LARGEST)
    };
    // Go keeps as many digits of the fraction as fit, and scales them as floats.
    let (mut numerator, mut denominator) = (0, 1.0);
    for digit in fraction {
        let Some(longer) = append(numerator, digit) else { break };
        (numerator, denominator) = (longer, denominator * 10.0);
    }
    let part = (numerator as f64 * (unit as f64 / denominator)) as u64;
    whole.iter().try_fold(0, append)?.checked_mul(unit)?.checked_add(part).filter(|&term| term <= LARGEST)
}

/// The nearest multiple of `unit`, with halves away from zero.
pub fn round(duration: i64, unit: i64) -> i64 {
    if unit <= 0 {
        return duration;
    }
    let over = duration % unit;
    let toward_zero = duration - over;
    if over.unsigned_abs() * 2 < unit as u64 { toward_zero } else { toward_zero.saturating_add(unit * over.signum()) }
}

/// The next multiple of `unit` toward zero.
pub fn truncate(duration: i64, unit: i64) -> i64 {
    duration - duration % unit.max(1)
}

/// Go divides the whole units and the rest apart, which shows in the last digit.
pub fn in_units(duration: i64, unit: i64) -> f64 {
    (duration / unit) as f64 + (duration % unit) as f64 / unit as f64
}

/// The whole number of the largest unit that the duration exceeds, so that exactly one hour is `60m`.
pub fn roughly(duration: i64) -> String {
    const DAY: i64 = 24 * HOUR;
    let units = [(365 * DAY, "y"), (30 * DAY, "mo"), (DAY, "d"), (HOUR, "h"), (MINUTE, "m"), (SECOND, "s")];
    let size = duration.unsigned_abs();
    let unit = units.into_iter().find(|&(unit, _)| size > unit as u64);
    unit.map_or_else(|| "0s".into(), |(unit, name)| format!("{}{name}", size / unit as u64))
}
