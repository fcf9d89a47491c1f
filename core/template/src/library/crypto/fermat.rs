//! Fermat's test on AWS-LC's arithmetic, which is twice as fast as portable code. aws-lc-rs has no safe way to it.

#![allow(unsafe_code)]

use std::ptr::{null, null_mut};

use aws_lc_sys as lc;
use crypto_bigint::BoxedUint;

/// True only for a number that is no prime, as 2 to its own power is not 2 modulo it. The time does not depend on it.
pub fn is_composite(odd: &BoxedUint) -> bool {
    let bytes = odd.to_be_bytes();
    // SAFETY: each pointer is checked before it is used, and freed once; the functions that free take null.
    unsafe {
        let number = lc::BN_bin2bn(bytes.as_ptr(), bytes.len(), null_mut());
        let (base, power, context) = (lc::BN_new(), lc::BN_new(), lc::BN_CTX_new());
        let is_composite = !(number.is_null() || base.is_null() || power.is_null() || context.is_null())
            && lc::BN_set_word(base, 2) == 1
            && lc::BN_mod_exp_mont_consttime(power, base, number, number, context, null()) == 1
            && lc::BN_cmp(power, base) != 0;
        lc::BN_CTX_free(context);
        for own in [number, base, power] {
            lc::BN_clear_free(own);
        }
        is_composite
    }
}

#[cfg(test)]
mod tests {
    use crypto_primes::{Flavor, is_prime};

    use super::*;

    #[test]
    fn it_rules_out_composites_and_never_a_prime() {
        let odd_numbers = (0..2000).map(|step| BoxedUint::from(u128::MAX - 2 * step));
        let (primes, composites): (Vec<_>, Vec<_>) = odd_numbers.partition(|number| is_prime(Flavor::Any, number));
        assert!(primes.len() > 20 && !primes.iter().any(is_composite));
        assert!(composites.iter().all(is_composite));
    }
}
