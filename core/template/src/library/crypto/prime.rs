//! The search for large primes, which is nearly all the cost of an RSA or DSA key.
//!
//! Every candidate is 3 modulo 4, which makes a Miller-Rabin round a single power.

use crypto_bigint::modular::{BoxedMontyForm, BoxedMontyParams};
use crypto_bigint::{BoxedUint, CtAssign, Limb, MontyForm, MontyMultiplier, NonZero, Resize};

use crate::library::random::Stream;

/// Finds primes of one size.
pub struct Search {
    bits: u32,
    small_primes: Vec<u32>,
}

impl Search {
    pub fn new(bits: u32) -> Self {
        // Near this bound, sieving by one more prime costs as much as the tests that it saves.
        let bound = (bits * bits / 8) as usize;
        let mut is_composite = vec![false; bound];
        let mut small_primes = Vec::new();
        for number in (3..bound).step_by(2) {
            if !is_composite[number] {
                small_primes.push(number as u32);
                (number.saturating_mul(number)..bound).step_by(2 * number).for_each(|at| is_composite[at] = true);
            }
        }
        Self { bits, small_primes }
    }

    /// A random prime whose two highest bits are set, and which is one more than a multiple of `factor`: 1, or a prime
    /// that is 3 modulo 4 and too large to be in the sieve.
    pub fn find(&self, stream: &mut Stream, factor: &BoxedUint) -> BoxedUint {
        let factor = factor.resize(self.bits);
        let step = factor.shl(2);
        let divisor = NonZero::new(step.clone()).expect("the factor is positive");
        loop {
            let mut bytes = vec![0; self.bits as usize / 8];
            stream.fill(&mut bytes);
            bytes[0] |= 0xc0;
            let random = BoxedUint::from_be_slice_truncated(&bytes, self.bits);
            let multiple = random.wrapping_sub(random.rem(&divisor));
            let start = multiple.wrapping_add(factor.shl(1)).wrapping_add(BoxedUint::one());
            for index in self.sieve(&start, &step) {
                let candidate = start.wrapping_add(step.wrapping_mul(BoxedUint::from(index)));
                if candidate.bit_vartime(self.bits - 1)
                    && candidate.bit_vartime(self.bits - 2)
                    && is_prime(&candidate, stream)
                {
                    return candidate;
                }
            }
        }
    }

    /// The indices at which `start + index * step` has no small factor. A window holds about six primes.
    fn sieve(&self, start: &BoxedUint, step: &BoxedUint) -> impl Iterator<Item = u32> + use<> {
        let mut is_candidate = vec![true; self.bits as usize * 2];
        let step = step.resize(step.bit_width_vartime());
        for &prime in &self.small_primes {
            let divisor = NonZero::new(Limb::from(prime)).expect("a prime is positive");
            let [start, step] = [start, &step].map(|number| number.rem_limb(divisor).0 as u32);
            let first = u64::from(prime - start) * u64::from(inverse(step, prime)) % u64::from(prime);
            is_candidate.iter_mut().skip(first as usize).step_by(prime as usize).for_each(|flag| *flag = false);
        }
        (0..).zip(is_candidate).filter_map(|(index, is_candidate)| is_candidate.then_some(index))
    }
}

fn inverse(number: u32, prime: u32) -> u32 {
    let (mut larger, mut smaller) = ((prime as i32, 0), (number as i32, 1));
    while smaller.0 != 0 {
        let quotient = larger.0 / smaller.0;
        (larger, smaller) = (smaller, (larger.0 - quotient * smaller.0, larger.1 - quotient * smaller.1));
    }
    larger.1.rem_euclid(prime as i32) as u32
}

/// Miller-Rabin for a random candidate: first to the base 2, which is cheap, then to as many random bases as Go uses.
fn is_prime(candidate: &BoxedUint, stream: &mut Stream) -> bool {
    let Some(modulus) = candidate.to_odd().into_option() else { return false };
    let params = BoxedMontyParams::new(modulus);
    let (half, one) = (candidate.shr(1), BoxedMontyForm::one(&params));
    let passes = |power: BoxedMontyForm| power == one || power == one.neg();
    let bits = candidate.bits_precision();
    let rounds = match bits {
        1345.. => 4,
        476.. => 5,
        _ => 27,
    };
    passes(power_of_two(&half, &params))
        && (0..rounds).all(|_| passes(BoxedMontyForm::new(random_number(stream, bits - 8, bits), &params).pow(&half)))
}

/// Doubling takes the place of the multiplications of a general power. It takes the same time for any exponent.
pub fn power_of_two(exponent: &BoxedUint, params: &BoxedMontyParams) -> BoxedMontyForm {
    let mut multiplier = <BoxedMontyForm as MontyForm>::Multiplier::from(params);
    let mut power = BoxedMontyForm::one(params);
    for index in (0..exponent.bits_precision()).rev() {
        MontyMultiplier::square_assign(&mut multiplier, &mut power);
        let doubled = power.double();
        let bit = u8::from(exponent.bit_vartime(index));
        power.as_montgomery_mut().ct_assign(doubled.as_montgomery(), crypto_bigint::Choice::from_u8_lsb(bit));
    }
    power
}

/// Made from bytes, so that it does not depend on the size of the host's words.
pub fn random_number(stream: &mut Stream, bits: u32, precision: u32) -> BoxedUint {
    let mut bytes = vec![0; bits as usize / 8];
    stream.fill(&mut bytes);
    BoxedUint::from_be_slice_truncated(&bytes, precision)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_strong_pseudoprime_to_base_two_is_not_prime() {
        let mut stream = Stream::new([0; 32]);
        // 2^p - 1 passes the first test for every prime p, and is itself prime for 127 but not for 131.
        let mersenne = |power: u32| BoxedUint::max(256).shr(256 - power);
        assert!(is_prime(&mersenne(127), &mut stream));
        assert!(!is_prime(&mersenne(131), &mut stream));
    }

    #[test]
    fn the_sieve_leaves_exactly_the_numbers_without_small_factors() {
        let search = Search::new(64);
        let (start, step) = (0xc000_0000_0000_0003_u64, 4 * 1019);
        let is_rough =
            |index: &u32| search.small_primes.iter().all(|&p| (start + u64::from(*index) * step) % u64::from(p) != 0);
        assert_eq!(
            Vec::from_iter(search.sieve(&start.into(), &step.into())),
            Vec::from_iter((0..128).filter(is_rough))
        );
    }
}
