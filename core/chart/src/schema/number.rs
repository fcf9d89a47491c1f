//! Numbers as Helm's validator sees them: exact decimals. A float stands for its shortest digits.

use std::cmp::Ordering;
use std::fmt;

use charthouse_value::Value;

/// More than any value has. A longer number keeps one further digit, which tells it from these digits alone.
const MOST_DIGITS: u32 = 30;
/// Past the range of floats, so that no value is written with an exponent.
const LONGEST_PLAIN: i64 = 400;

/// `digits`, which do not end in a zero, times ten to the `exponent`.
#[derive(Clone, Copy)]
pub struct Number {
    pub nearest: f64,
    is_negative: bool,
    digits: u128,
    exponent: i64,
}

impl Number {
    /// In a schema, bytes are the text of a number that a float may not hold.
    pub fn of(value: Value<'_>) -> Option<Self> {
        match value {
            Value::Int(number, _) => Self::parse(&number.to_string()),
            Value::Float(number) if number.is_finite() => Self::parse(&format!("{number:e}")),
            Value::Bytes(text) => Self::parse(str::from_utf8(text).ok()?),
            _ => None,
        }
    }

    fn parse(text: &str) -> Option<Self> {
        let nearest = text.parse().ok()?;
        let (mantissa, power) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let power = power.parse().unwrap_or(if power.starts_with('-') { i32::MIN } else { i32::MAX });
        let (mut digits, mut exponent, mut is_cut) = (0_u128, i64::from(power) - fraction.len() as i64, false);
        for digit in whole.chars().chain(fraction.chars()).filter_map(|letter| letter.to_digit(10)) {
            if digits < 10_u128.pow(MOST_DIGITS - 1) {
                digits = digits * 10 + u128::from(digit);
            } else {
                exponent += 1;
                is_cut |= digit != 0;
            }
        }
        (digits, exponent) = (digits * 10 + u128::from(is_cut), exponent - 1);
        while digits != 0 && digits % 10 == 0 {
            (digits, exponent) = (digits / 10, exponent + 1);
        }
        let exponent = if digits == 0 { 0 } else { exponent };
        Some(Self { nearest, is_negative: digits != 0 && text.starts_with('-'), digits, exponent })
    }

    pub fn is_positive(self) -> bool {
        self.digits != 0 && !self.is_negative
    }

    /// How a value stands to this number, if it is a number.
    pub fn order_of(self, value: Value<'_>) -> Option<Ordering> {
        let nearest = match value {
            Value::Float(number) => number,
            Value::Int(number, _) => number as f64,
            _ => return None,
        };
        // Rounding keeps the order, so only a tie needs the digits.
        let exactly = || Self::of(value).map_or(Ordering::Equal, |value| value.rank().cmp(&self.rank()));
        Some(nearest.partial_cmp(&self.nearest)?.then_with(exactly))
    }

    /// The sign, the place of the first digit, and the digits at one length. These sort as the numbers do.
    fn rank(self) -> (i8, i64, i128) {
        let Some(place) = self.digits.checked_ilog10() else { return (0, 0, 0) };
        let (size, digits) =
            (self.exponent + i64::from(place), (self.digits * 10_u128.pow(MOST_DIGITS - place)) as i128);
        if self.is_negative { (-1, -size, -digits) } else { (1, size, digits) }
    }

    /// 0.3 is a multiple of 0.1. Anything but a number passes.
    pub fn divides(self, value: Value<'_>) -> bool {
        let Some(Self { digits, exponent, .. }) = Self::of(value).filter(|value| value.digits != 0) else {
            return true;
        };
        // Its digits end in no zero, so a value with a smaller exponent has a place that the unit lacks.
        if self.digits == 0 || exponent < self.exponent {
            return false;
        }
        // Powers of ten bring only twos and fives, and 128 of each are more than the unit can hold.
        (0..(exponent - self.exponent).min(128)).fold(digits % self.digits, |rest, _| rest * 10 % self.digits) == 0
    }
}

/// As Rust prints a float.
impl fmt::Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (sign, digits) = (if self.is_negative { "-" } else { "" }, self.digits.to_string());
        let places = self.exponent.unsigned_abs() as usize;
        match self.exponent {
            exponent if exponent.abs() > LONGEST_PLAIN => write!(out, "{sign}{digits}e{exponent}"),
            0.. => write!(out, "{sign}{digits}{}", "0".repeat(places)),
            _ => {
                let padded = format!("{digits:0>width$}", width = places + 1);
                let (whole, fraction) = padded.split_at(padded.len() - places);
                write!(out, "{sign}{whole}.{fraction}")
            }
        }
    }
}
