//! The exact decimal arithmetic of `addf` and its kin, which is why `addf 0.1 0.2` is 0.3.
//!
//! One operand is always a float's shortest decimal, which fits 64 bits, so each operation is linear in the other.

use charthouse_value::Outcome;
use charthouse_value::format::shortest_decimal;
use num_bigint::{BigInt, Sign};

/// A quotient is rounded to this many decimal places.
const QUOTIENT_PLACES: i64 = 16;

#[derive(Default)]
pub struct Decimal {
    digits: BigInt,
    /// The power of ten of the last digit.
    exponent: i64,
}

impl Decimal {
    fn new(number: f64) -> Self {
        let (digits, exponent) = shortest_decimal(number);
        let digits = BigInt::from(digits);
        Self { digits: if number < 0.0 { -digits } else { digits }, exponent: exponent.into() }
    }

    /// About how many digits it has.
    pub fn length(&self) -> usize {
        (self.digits.bits() * 3 / 10) as usize
    }

    pub fn to_float(&self) -> f64 {
        format!("{}e{}", self.digits, self.exponent).parse().expect("digits and an exponent are a float")
    }

    pub fn add(&mut self, number: f64) -> Outcome<()> {
        let other = Self::new(number);
        let exponent = self.exponent.min(other.exponent);
        *self = Self { digits: self.digits_down_to(exponent) + other.digits_down_to(exponent), exponent };
        Ok(())
    }

    pub fn multiply(&mut self, number: f64) -> Outcome<()> {
        let other = Self::new(number);
        self.digits *= other.digits;
        self.exponent += other.exponent;
        Ok(())
    }

    /// Rounds half away from zero.
    pub fn divide(&mut self, number: f64) -> Outcome<()> {
        if number == 0.0 {
            return Err(super::division_by_zero());
        }
        let divisor = Self::new(number);
        let with_spare_digit = self.digits_down_to(divisor.exponent - QUOTIENT_PLACES - 1) / divisor.digits;
        let half = if with_spare_digit.sign() == Sign::Minus { -5 } else { 5 };
        *self = Self { digits: (with_spare_digit + half) / 10, exponent: -QUOTIENT_PLACES };
        Ok(())
    }

    /// Appends zeros or cuts digits off, until the last one has this power of ten.
    fn digits_down_to(&self, exponent: i64) -> BigInt {
        let factor = BigInt::from(10).pow(self.exponent.abs_diff(exponent) as u32);
        if exponent <= self.exponent { &self.digits * factor } else { &self.digits / factor }
    }
}
