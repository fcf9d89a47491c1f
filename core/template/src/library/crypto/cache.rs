//! Where new private keys come from.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use charthouse_model::Host;
use charthouse_value::{Heap, Outcome};
use sha2::{Digest, Sha256};

use super::generate::{self, Kind};
use super::stand_in;
use crate::Runtime;

/// At most 3.3 KB each.
const CAPACITY: usize = 256;

/// A call's seed, and what it asked for.
type Identity = ([u8; 32], Kind);

/// A bounded store of seeded private keys, which are slow to make. It is `Send + Sync`.
#[derive(Default)]
pub struct KeyCache {
    /// The most recently used key is last.
    entries: Mutex<VecDeque<(Identity, Vec<u8>)>>,
    supply: Supply,
}

#[derive(Default)]
enum Supply {
    #[default]
    Real,
    OnePerKind,
    /// With a digest of each salt and password that was hashed, in the order of their first use.
    Imitations(Mutex<Vec<String>>),
}

impl KeyCache {
    /// Gives every call the same key of its kind. Records hold digests of such renders, so they must never change.
    pub fn one_per_kind() -> Self {
        Self { supply: Supply::OnePerKind, ..Self::default() }
    }

    /// Keys, RSA signatures and bcrypt hashes that take almost no time, for renders that are only checked or compared.
    /// They have the real ones' form, and differ where those would, but protect nothing.
    pub fn imitating() -> Self {
        Self::imitating_after(Vec::new())
    }

    /// Goes on from another cache's [`Self::hashed_passwords`], so that the renders of the two can be compared.
    pub fn imitating_after(hashed_passwords: Vec<String>) -> Self {
        Self { supply: Supply::Imitations(Mutex::new(hashed_passwords)), ..Self::default() }
    }

    /// As secret as the passwords themselves.
    pub fn hashed_passwords(&self) -> Vec<String> {
        match &self.supply {
            Supply::Imitations(passwords) => locked(passwords).clone(),
            _ => Vec::new(),
        }
    }

    /// Holds no lock while a key is made: two threads may both make it, and get the same.
    fn get_or_make(&self, identity: Identity, make: impl FnOnce() -> Outcome<Vec<u8>>) -> Outcome<Vec<u8>> {
        let known = locked(&self.entries).iter().find(|entry| entry.0 == identity).map(|entry| entry.1.clone());
        let pem = known.map_or_else(make, Ok)?;
        let mut entries = locked(&self.entries);
        entries.retain(|entry| entry.0 != identity);
        if entries.len() == CAPACITY {
            entries.pop_front();
        }
        entries.push_back((identity, pem.clone()));
        Ok(pem)
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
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

    pub fn is_imitating(self) -> bool {
        self.cache.is_some_and(|cache| matches!(cache.supply, Supply::Imitations(_)))
    }

    /// What stands for a slow hash where that is imitated. A diff may show it, and a quick hash of the password could
    /// be searched, so it is made only of the password's number among those that the cache has seen.
    pub fn imitate_hash(self, password: &[u8]) -> Option<[u8; 32]> {
        let Supply::Imitations(seen) = &self.cache?.supply else { return None };
        let digest = STANDARD.encode(Sha256::new().chain_update(self.seed).chain_update(password).finalize());
        let mut seen = locked(seen);
        let number = seen.iter().position(|known| *known == digest).unwrap_or_else(|| {
            seen.push(digest);
            seen.len() - 1
        });
        Some(Sha256::digest((number as u64).to_le_bytes()).into())
    }

    pub fn pem(self, kind: Kind) -> Outcome<&'a [u8]> {
        // A cached key costs the same, so that the cache never decides whether a render succeeds.
        self.heap.spend(kind.steps())?;
        let make = || generate::key(kind, self.seed, self.host);
        let pem = match self.cache.map(|cache| (cache, &cache.supply)) {
            None => make(),
            Some((cache, Supply::Real)) => cache.get_or_make((self.seed, kind), make),
            Some((cache, Supply::OnePerKind)) => cache.get_or_make(([0; 32], kind), || stand_in::key(kind, self.host)),
            Some((cache, Supply::Imitations(_))) => {
                cache.get_or_make((self.seed, kind), || stand_in::key_of_seed(kind, self.seed, self.host))
            }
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
        assert_eq!(locked(&cache.entries).len(), CAPACITY);
    }
}
