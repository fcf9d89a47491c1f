//! Shares the search for a prime among the host's threads. crypto-primes gives the candidates and tests them.

use std::sync::{Mutex, PoisonError};

use charthouse_model::Host;
use crypto_bigint::BoxedUint;
use crypto_primes::hazmat::{SetBits, SieveFactory, SmallFactorsSieveFactory};
use crypto_primes::{Flavor, is_prime};

use crate::library::random::Stream;

/// The first prime after a random number. Its two highest bits are set, so that the product of two has twice as many.
pub fn find(bits: u32, stream: &mut Stream, host: &dyn Host) -> BoxedUint {
    let mut sieves =
        SmallFactorsSieveFactory::<BoxedUint>::new(Flavor::Any, bits, SetBits::TwoMsb).expect("such primes exist");
    loop {
        let candidates = sieves.make_sieve(stream.generator(), None).ok().flatten().expect("the sieves never run out");
        let search = Mutex::new((candidates, Vec::new()));
        let lock = || search.lock().unwrap_or_else(PoisonError::into_inner);
        let next = || {
            let (candidates, primes) = &mut *lock();
            if primes.is_empty() { candidates.next() } else { None }
        };
        host.share_work(&|| {
            let prime = std::iter::from_fn(next).find(passes);
            lock().1.extend(prime);
        });
        // Candidates come in order, and each that was taken has been tested, so the least is the first.
        if let Some(prime) = lock().1.drain(..).min() {
            return prime;
        }
    }
}

fn passes(candidate: &BoxedUint) -> bool {
    // Nearly all the time goes to candidates that fail, so the faster test comes first. It changes no verdict.
    #[cfg(feature = "aws-lc")]
    if super::fermat::is_composite(candidate) {
        return false;
    }
    is_prime(Flavor::Any, candidate)
}

#[cfg(test)]
mod tests {
    use charthouse_model::Result;

    use super::*;

    struct Threads(usize);

    impl Host for Threads {
        fn now(&self) -> i128 {
            0
        }

        fn fill_random(&self, _: &mut [u8]) -> Result<()> {
            Ok(())
        }

        fn share_work(&self, work: &(dyn Fn() + Sync)) {
            std::thread::scope(|scope| (0..self.0).for_each(|_| drop(scope.spawn(work))));
        }
    }

    #[test]
    fn any_number_of_threads_finds_the_same_prime() {
        for seed in 0..50 {
            let [alone, shared] = [1, 8].map(|count| find(128, &mut Stream::new([seed; 32]), &Threads(count)));
            assert_eq!((alone.bit_width(), &alone), (128, &shared));
        }
    }
}
