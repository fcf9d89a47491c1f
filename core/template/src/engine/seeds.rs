//! Gives each call of a random function its own seed.

use charthouse_value::Outcome;
use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};

use super::{Cursor, Engine};
use crate::Tracer;
use crate::function::Function;
use crate::program::Place;

type Seed = [u8; 32];

#[derive(Default)]
pub struct Seeds<'a> {
    /// Real entropy, asked for once in a render that has no seed.
    entropy: Option<Seed>,
    /// How often each place has drawn.
    draws: FxHashMap<Seed, u64>,
    /// Where a template of another language has called the engine.
    pub guest: Option<Place<'a>>,
}

impl<'a, T: Tracer<'a>> Engine<'a, T> {
    /// In a seeded render the seed depends on the function, the file, the site of each call on the way, and how often
    /// the function was called there. So neither an unrelated edit nor a call that is skipped changes a value.
    #[inline(never)]
    pub(super) fn seed_call(&mut self, function: &Function, cursor: Option<Cursor<'a>>) -> Outcome<()> {
        let place = match (self.runtime.settings.seed, self.seeds.entropy) {
            (Some(seed), _) => self.digest_of_place(seed, function, cursor)?,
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

    fn digest_of_place(&self, seed: u64, function: &Function, cursor: Option<Cursor<'a>>) -> Outcome<Seed> {
        let mut digest = Sha256::new().chain_update(seed.to_le_bytes());
        self.digest_name(&mut digest, function.name.as_bytes())?;
        self.digest_name(&mut digest, self.file.as_bytes())?;
        if let Some(place) = self.seeds.guest {
            let callee = self.frames.first().map_or(function.name.as_bytes(), |frame| frame.name);
            self.digest_guest_site(&mut digest, place, callee)?;
        }
        for frame in &self.frames {
            self.digest_site(&mut digest, frame.caller)?;
            self.digest_name(&mut digest, frame.name)?;
        }
        if let Some(cursor) = cursor {
            self.digest_site(&mut digest, cursor)?;
        }
        Ok(digest.finalize().into())
    }
}
