//! The exact decimal arithmetic of `addf` and its kin, which is why `addf 0.1 0.2` is 0.3.
//!
//! One operand is always a float's shortest decimal, which fits 64 bits, so each operation is one pass over digits.

use charthouse_value::Outcome;
use charthouse_value::format::shortest_decimal;

/// A quotient is rounded to this many decimal places.
const QUOTIENT_PLACES: i64 = 16;

#[derive(Default)]
pub struct Decimal {
    is_negative: bool,
    /// The least significant first, with no zeros at the top.
    digits: Vec<u8>,
    /// The power of ten of the first digit.
    exponent: i64,
}

impl Decimal {
    fn new(number: f64) -> Self {
        let (integer, exponent) = shortest_decimal(number);
        let mut decimal = Self { is_negative: number < 0.0, digits: Vec::new(), exponent: exponent.into() };
        decimal.push_carry(integer);
        decimal
    }

    pub fn length(&self) -> usize {
        self.digits.len()
    }

    pub fn to_float(&self) -> f64 {
        let digits: String = self.digits.iter().rev().map(|digit| char::from(b'0' + digit)).collect();
        let sign = if self.is_negative && !digits.is_empty() { "-" } else { "" };
        format!("{sign}0{digits}e{}", self.exponent).parse().expect("digits and an exponent are a float")
    }

    pub fn add(&mut self, number: f64) -> Outcome<()> {
        let mut other = Self::new(number);
        other.extend_down_to(self.exponent);
        self.extend_down_to(other.exponent);
        if self
            .length()
            .cmp(&other.length())
            .then_with(|| self.digits.iter().rev().cmp(other.digits.iter().rev()))
            .is_lt()
        {
            std::mem::swap(self, &mut other);
        }
        let direction = if self.is_negative == other.is_negative { 1 } else { -1 };
        let mut carry = 0;
        for (at, digit) in self.digits.iter_mut().enumerate() {
            let sum = *digit as i8 + direction * other.digits.get(at).map_or(0, |&digit| digit as i8) + carry;
            (*digit, carry) = (sum.rem_euclid(10) as u8, sum.div_euclid(10));
        }
        self.push_carry(carry as u64);
        Ok(())
    }

    pub fn multiply(&mut self, number: f64) -> Outcome<()> {
        let (factor, exponent) = shortest_decimal(number);
        self.is_negative ^= number < 0.0;
        self.exponent += i64::from(exponent);
        self.scale(factor, 0);
        Ok(())
    }

    /// Rounds half away from zero.
    pub fn divide(&mut self, number: f64) -> Outcome<()> {
        let (divisor, exponent) = shortest_decimal(number);
        if divisor == 0 {
            return Err(super::division_by_zero());
        }
        self.is_negative ^= number < 0.0;
        self.exponent -= i64::from(exponent);
        self.extend_down_to(-QUOTIENT_PLACES - 1);
        let mut remainder = 0;
        for digit in self.digits.iter_mut().rev() {
            let dividend = remainder * 10 + u64::from(*digit);
            (*digit, remainder) = ((dividend / divisor) as u8, dividend % divisor);
        }
        let surplus = (-QUOTIENT_PLACES - self.exponent) as usize;
        let rounds_up = self.digits.get(surplus - 1).is_some_and(|&digit| digit >= 5);
        self.digits.drain(..surplus.min(self.length()));
        self.exponent = -QUOTIENT_PLACES;
        self.scale(1, rounds_up.into());
        Ok(())
    }

    /// Appends zeros until the last digit's power of ten is at most `exponent`.
    fn extend_down_to(&mut self, exponent: i64) {
        if exponent < self.exponent && !self.digits.is_empty() {
            self.digits.splice(..0, std::iter::repeat_n(0, (self.exponent - exponent) as usize));
        }
        self.exponent = self.exponent.min(exponent);
    }

    /// Multiplies the digits by `factor` and adds `carry`.
    fn scale(&mut self, factor: u64, mut carry: u64) {
        for digit in &mut self.digits {
            let product = u64::from(*digit) * factor + carry;
            (*digit, carry) = ((product % 10) as u8, product / 10);
        }
        self.push_carry(carry);
    }

    fn push_carry(&mut self, mut carry: u64) {
        while carry > 0 {
            self.digits.push((carry % 10) as u8);
            carry /= 10;
        }
        while self.digits.pop_if(|top| *top == 0).is_some() {}
    }
}
