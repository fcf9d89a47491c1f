//! Fermat's test on AWS-LC's arithmetic, which is twice as fast as portable code, and more so on two numbers at once.
//! aws-lc-rs has no safe way to it.

#![allow(unsafe_code)]

use std::ptr::null_mut;

use aws_lc_sys as lc;
use crypto_bigint::BoxedUint;

/// False only for a number that is no prime, as -2 to its power is not -2 modulo it. The time does not depend on them.
pub fn may_be_prime(odd: &[BoxedUint; 2]) -> [bool; 2] {
    // SAFETY: each pointer is checked before it is used, and freed once; the functions that free take null.
    unsafe {
        let convert = |number: &BoxedUint| {
            let bytes = number.to_be_bytes();
            lc::BN_bin2bn(bytes.as_ptr(), bytes.len(), null_mut())
        };
        let (numbers, powers, context) = (odd.each_ref().map(convert), [lc::BN_new(), lc::BN_new()], lc::BN_CTX_new());
        // Unlike 2, this is as long as the number, which the code for AVX-512 demands.
        let bases = odd.each_ref().map(|number| convert(&number.wrapping_sub(BoxedUint::from(2_u8))));
        let all = [numbers, powers, bases].concat();
        let is_made = !context.is_null() && all.iter().all(|own| !own.is_null());
        let moduli = numbers.map(|it| if is_made { lc::BN_MONT_CTX_new_consttime(it, context) } else { null_mut() });
        let is_computed = moduli.iter().all(|modulus| !modulus.is_null())
            && lc::BN_mod_exp_mont_consttime_x2(
                powers[0], bases[0], numbers[0], numbers[0], moduli[0], powers[1], bases[1], numbers[1], numbers[1],
                moduli[1], context,
            ) == 1;
        let verdicts = [0, 1].map(|index| !is_computed || lc::BN_cmp(powers[index], bases[index]) == 0);
        lc::BN_CTX_free(context);
        moduli.into_iter().for_each(|modulus| lc::BN_MONT_CTX_free(modulus));
        all.into_iter().for_each(|own| lc::BN_clear_free(own));
        verdicts
    }
}

#[cfg(test)]
mod tests {
    use crypto_primes::{Flavor, is_prime};

    use super::*;

    #[test]
    fn it_rules_out_composites_and_never_a_prime() {
        // The last two are lengths that have code of their own, each with the largest prime that it holds.
        for (bits, distances) in [(128, 1..2000_u32), (1024, 101..110), (2048, 1555..1560)] {
            let below_power = |distance| BoxedUint::zero_with_precision(bits).wrapping_sub(BoxedUint::from(distance));
            let numbers: Vec<_> = distances.step_by(2).map(below_power).collect();
            let expected: Vec<_> = numbers.iter().map(|number| is_prime(Flavor::Any, number)).collect();
            assert!(expected.contains(&true));
            for (pair, expected) in numbers.windows(2).zip(expected.windows(2)) {
                assert_eq!(may_be_prime(pair.try_into().unwrap()), expected);
            }
        }
    }
}
