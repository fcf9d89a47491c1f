//! Shares the search for primes among the host's threads. crypto-primes gives the candidates and tests them.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use charthouse_model::Host;
use crypto_bigint::BoxedUint;
use crypto_primes::hazmat::{SetBits, SieveFactory, SmallFactorsSieve, SmallFactorsSieveFactory};
use crypto_primes::{Flavor, is_prime};

#[cfg(feature = "aws-lc")]
use super::fermat::may_be_prime;
use crate::library::random::Stream;

/// The first prime after each of some random numbers. Its two highest bits are set, so that the product of two has
/// twice as many.
pub fn find<const COUNT: usize>(bits: u32, stream: &mut Stream, host: &dyn Host) -> [BoxedUint; COUNT] {
    loop {
        if let Ok(primes) = search_together(COUNT, bits, stream, host).try_into() {
            return primes;
        }
    }
}

/// It gives fewer if no prime follows a number.
fn search_together(count: usize, bits: u32, stream: &mut Stream, host: &dyn Host) -> Vec<BoxedUint> {
    let mut sieves = SmallFactorsSieveFactory::new(Flavor::Any, bits, SetBits::TwoMsb).expect("such primes exist");
    let start = |_| {
        let candidates = sieves.make_sieve(stream.generator(), None).ok().flatten().expect("the sieves never run out");
        Search(Mutex::new(Progress { candidates, likely: 0, primes: Vec::new() }))
    };
    let (searches, threads): (Vec<_>, _) = ((0..count).map(start).collect(), AtomicUsize::new(0));
    // Each thread begins with another search, and then helps with the rest.
    host.share_work(&|| {
        let first = threads.fetch_add(1, Ordering::Relaxed);
        (first..first + count).for_each(|index| searches[index % count].take_part());
    });
    // Candidates come in order, and each that was taken has been tested, so the least is the first.
    searches.iter().filter_map(|search| search.progress().primes.drain(..).min()).collect()
}

struct Search(Mutex<Progress>);

struct Progress {
    candidates: SmallFactorsSieve<BoxedUint>,
    /// How many candidates have passed the quick test, and have not failed the full one.
    likely: usize,
    primes: Vec<BoxedUint>,
}

impl Search {
    fn progress(&self) -> MutexGuard<'_, Progress> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Ends once a candidate is likely. If that one then fails, the thread that tested it goes on.
    fn take_part(&self) {
        while let Some(pair) = self.next_pair() {
            // Nearly all the time goes to candidates that fail, so the faster test comes first. It changes no verdict.
            for (_, candidate) in may_be_prime(&pair).into_iter().zip(pair).filter(|(may_be, _)| *may_be) {
                self.progress().likely += 1;
                if is_prime(Flavor::Any, &candidate) {
                    return self.progress().primes.push(candidate);
                }
                self.progress().likely -= 1;
            }
        }
    }

    fn next_pair(&self) -> Option<[BoxedUint; 2]> {
        let Progress { candidates, likely: 0, .. } = &mut *self.progress() else { return None };
        Some([candidates.next()?, candidates.next()?])
    }
}

#[cfg(not(feature = "aws-lc"))]
fn may_be_prime(odd: &[BoxedUint; 2]) -> [bool; 2] {
    odd.each_ref().map(|number| {
        let odd = number.to_odd().expect("a sieve gives odd numbers");
        crypto_primes::hazmat::MillerRabin::new(odd).test_base_two().is_probably_prime()
    })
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
    fn any_number_of_threads_finds_the_first_prime_after_each_number() {
        let mut sieves = SmallFactorsSieveFactory::<BoxedUint>::new(Flavor::Any, 128, SetBits::TwoMsb).unwrap();
        for seed in 0..50 {
            let mut stream = Stream::new([seed; 32]);
            let expected = [(); 2].map(|()| {
                let mut candidates = sieves.make_sieve(stream.generator(), None).unwrap().unwrap();
                candidates.find(|candidate| is_prime(Flavor::Any, candidate)).unwrap()
            });
            for count in [1, 2, 8] {
                assert_eq!(find(128, &mut Stream::new([seed; 32]), &Threads(count)), expected);
            }
        }
    }
}
