//! Where new private keys come from.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use charthouse_model::Host;
use charthouse_value::{Heap, Outcome};

use super::generate::{self, Kind};
use super::stand_in;
use crate::Runtime;

/// At most 3.3 KB each.
const CAPACITY: usize = 256;

/// A call's seed, and what it asked for.
type Identity = ([u8; 32], Kind);

type StandIn = fn(Kind, &dyn Host) -> Outcome<Vec<u8>>;

/// A bounded store of seeded private keys, which are slow to make. It is `Send + Sync`.
#[derive(Default)]
pub struct KeyCache {
    /// The most recently used key is last.
    entries: Mutex<VecDeque<(Identity, Vec<u8>)>>,
    /// A pointer, so that a build which makes no stand-ins does not hold their keys.
    stand_in: Option<StandIn>,
}

impl KeyCache {
    /// Gives every call the same key of its kind, for renders that are only compared.
    pub const fn one_per_kind() -> Self {
        Self { entries: Mutex::new(VecDeque::new()), stand_in: Some(stand_in::key) }
    }

    /// Holds no lock while a key is made: two threads may both make it, and get the same.
    fn get_or_make(&self, identity: Identity, make: impl FnOnce() -> Outcome<Vec<u8>>) -> Outcome<Vec<u8>> {
        let known = self.lock().iter().find(|entry| entry.0 == identity).map(|entry| entry.1.clone());
        let pem = known.map_or_else(make, Ok)?;
        let mut entries = self.lock();
        entries.retain(|entry| entry.0 != identity);
        if entries.len() == CAPACITY {
            entries.pop_front();
        }
        entries.push_back((identity, pem.clone()));
        Ok(pem)
    }

    fn lock(&self) -> MutexGuard<'_, VecDeque<(Identity, Vec<u8>)>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// All it takes to make the key of one call, at once or later.
#[derive(Clone, Copy)]
pub struct KeySource<'a> {
    heap: &'a Heap,
    host: &'a dyn Host,
    seed: [u8; 32],
    cache: Option<&'a KeyCache>,
}

impl<'a> KeySource<'a> {
    pub fn of_call(runtime: &Runtime<'a>) -> Self {
        // A key made from real entropy is a secret, and is never asked for again.
        let cache = runtime.settings.keys.filter(|_| runtime.settings.seed.is_some());
        Self { heap: runtime.heap, host: runtime.settings.host, seed: runtime.call_seed.get(), cache }
    }

    pub fn serial_number(self) -> [u8; 16] {
        generate::serial_number(self.seed)
    }

    pub fn pem(self, kind: Kind) -> Outcome<&'a [u8]> {
        // A cached key costs the same, so that the cache never decides whether a render succeeds.
        self.heap.spend(kind.steps())?;
        let make = || generate::key(kind, self.seed, self.host);
        let pem = match self.cache {
            Some(cache @ KeyCache { stand_in: Some(stand_in), .. }) => {
                cache.get_or_make(([0; 32], kind), || stand_in(kind, self.host))
            }
            Some(cache) => cache.get_or_make((self.seed, kind), make),
            None => make(),
        };
        Ok(self.heap.bytes(&pem?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_the_keys_used_last() {
        let cache = KeyCache::default();
        let get = |seed, kind, fresh| cache.get_or_make(([seed; 32], kind), || Ok(vec![fresh])).unwrap()[0];
        (0..=255).for_each(|seed| assert_eq!(get(seed, Kind::Rsa2048, 1), 1));
        assert_eq!(get(0, Kind::Rsa2048, 2), 1);
        assert_eq!(get(0, Kind::Dsa, 3), 3);
        assert_eq!(get(0, Kind::Rsa2048, 4), 1);
        assert_eq!(get(1, Kind::Rsa2048, 5), 5);
        assert_eq!(cache.lock().len(), CAPACITY);
    }
}
