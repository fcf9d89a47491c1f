//! The `String` methods of Go's durations, months and weekdays.

use super::write_uint;
use crate::IntType;

pub const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

pub const WEEKDAYS: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

const SECOND: u64 = 1_000_000_000;
const MINUTE: u64 = 60 * SECOND;
const HOUR: u64 = 60 * MINUTE;

/// Appends what an integer's `String` method returns, and tells whether its type has one.
pub fn write_named_int(out: &mut Vec<u8>, number: i64, ty: IntType) -> bool {
    let (names, first, label): (&[&str], _, _) = match ty {
        IntType::Month => (&MONTHS, 1, "Month"),
        IntType::Weekday => (&WEEKDAYS, 0, "Weekday"),
        IntType::Duration => {
            write_duration(out, number);
            return true;
        }
        _ => return false,
    };
    match usize::try_from(number.wrapping_sub(first)).ok().and_then(|index| names.get(index)) {
        Some(name) => out.extend_from_slice(name.as_bytes()),
        None => out.extend_from_slice(format!("%!{label}({})", number as u64).as_bytes()),
    }
    true
}

/// Appends what `time.Duration.String` returns, such as `1h2m0.5s`.
pub fn write_duration(out: &mut Vec<u8>, nanoseconds: i64) {
    if nanoseconds < 0 {
        out.push(b'-');
    }
    let total = nanoseconds.unsigned_abs();
    if total >= HOUR {
        write_amount(out, total / HOUR, 1, "h");
    }
    if total >= MINUTE {
        write_amount(out, total % HOUR / MINUTE, 1, "m");
    }
    match total {
        1..1_000 => write_amount(out, total, 1, "ns"),
        1_000..1_000_000 => write_amount(out, total, 1_000, "µs"),
        1_000_000..SECOND => write_amount(out, total, 1_000_000, "ms"),
        _ => write_amount(out, total % MINUTE, SECOND, "s"),
    }
}

/// Appends `amount / scale` exactly, where `scale` is a power of ten, and the unit.
fn write_amount(out: &mut Vec<u8>, amount: u64, mut scale: u64, unit: &str) {
    write_uint(out, amount / scale);
    let mut fraction = amount % scale;
    if fraction > 0 {
        out.push(b'.');
    }
    while fraction > 0 {
        scale /= 10;
        out.push(b'0' + (fraction / scale) as u8);
        fraction %= scale;
    }
    out.extend_from_slice(unit.as_bytes());
}
