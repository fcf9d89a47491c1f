//! Gives each call of a random function its own seed.

use charthouse_value::Outcome;
use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};

use super::Engine;
use crate::Tracer;
use crate::function::Function;

type Seed = [u8; 32];

#[derive(Default)]
pub struct Seeds {
    /// Real entropy, asked for once in a render that has no seed.
    entropy: Option<Seed>,
    /// How often each place has drawn.
    draws: FxHashMap<Seed, u64>,
}

impl<'a, T: Tracer<'a>> Engine<'a, T> {
    /// In a seeded render the seed depends on the file, the names on the include stack, the function and how often
    /// it was called there. No line number takes part, so an unrelated edit changes no value.
    pub(super) fn seed_call(&mut self, function: &Function) -> Outcome<()> {
        let place = match (self.runtime.settings.seed, self.seeds.entropy) {
            (Some(seed), _) => self.digest_of_place(seed, function)?,
            (None, Some(entropy)) => entropy,
            (None, None) => {
                let mut entropy = Seed::default();
                self.runtime.settings.host.fill_random(&mut entropy)?;
                *self.seeds.entropy.insert(entropy)
            }
        };
        self.runtime.heap.spend(20)?;
        let draws = self.seeds.draws.entry(place).or_insert_with(|| {
            self.runtime.heap.account(2 * size_of::<(Seed, u64)>());
            0
        });
        *draws += 1;
        self.runtime
            .call_seed
            .set(Sha256::new().chain_update(place).chain_update(draws.to_le_bytes()).finalize().into());
        Ok(())
    }

    fn digest_of_place(&self, seed: u64, function: &Function) -> Outcome<Seed> {
        let mut digest = Sha256::new().chain_update(seed.to_le_bytes());
        let stack = self.frames.iter().map(|frame| frame.name);
        for name in [function.name.as_bytes(), self.file.as_bytes()].into_iter().chain(stack) {
            self.runtime.heap.spend_bytes(name.len())?;
            digest.update((name.len() as u64).to_le_bytes());
            digest.update(name);
        }
        Ok(digest.finalize().into())
    }
}
