//! Makes private keys. Each depends on its seed alone.

use charthouse_model::Host;
use charthouse_value::Outcome;
use crypto_bigint::modular::{BoxedMontyForm, BoxedMontyParams};
use crypto_bigint::{BoxedUint, NonZero, RandomBits, RandomMod, Resize};
use crypto_primes::Flavor;
use crypto_primes::fips::{self, FipsOptions};
use der::Encode;

use super::curve::P256;
use super::key::{ED25519_STEPS, Key};
use super::pkcs1::integer;
use super::{pem, prime, too_long};
use crate::library::random::Stream;

const SERIAL_NUMBER_SIZE: usize = 16;
const EXPONENT: u32 = 65_537;

/// The keys that templates can ask for.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Rsa2048,
    Rsa4096,
    Dsa,
    Ecdsa,
    Ed25519,
}

impl Kind {
    /// The work charged for a key. The default limit allows a hundred RSA-2048 keys with their certificates.
    pub fn steps(self) -> usize {
        match self {
            Self::Rsa2048 => 800_000,
            Self::Rsa4096 => 8_000_000,
            Self::Dsa => 4_000_000,
            Self::Ecdsa => P256.steps,
            Self::Ed25519 => ED25519_STEPS,
        }
    }
}

/// Random bytes that are safe to publish: they come before those of the seed's key.
pub fn serial_number(seed: [u8; 32]) -> [u8; SERIAL_NUMBER_SIZE] {
    Stream::new(seed).array()
}

/// A new key, as PEM.
pub fn key(kind: Kind, seed: [u8; 32], host: &dyn Host) -> Outcome<Vec<u8>> {
    let stream = &mut Stream::new(seed);
    stream.array::<SERIAL_NUMBER_SIZE>();
    loop {
        let key = match kind {
            Kind::Rsa2048 => rsa(2048, stream, host),
            Kind::Rsa4096 => rsa(4096, stream, host),
            Kind::Dsa => return dsa(stream, host),
            Kind::Ecdsa => Key::on_curve(&P256, &stream.array::<32>()),
            Kind::Ed25519 => Some(Key::Ed25519(stream.array())),
        };
        if let Some(key) = key {
            return key.to_pem();
        }
    }
}

fn rsa(bits: u32, stream: &mut Stream, host: &dyn Host) -> Option<Key> {
    let [p, q] = prime::find(bits / 2, stream, host);
    rsa_of(p, q)
}

/// None for the rare prime that is one more than a multiple of the exponent. Unlike `PrivateKey::new`, this gives the
/// smallest private exponent, as Go does and FIPS 186 demands.
pub fn rsa_of(p: BoxedUint, q: BoxedUint) -> Option<Key> {
    rsa::PrivateKey::from_p_q(p, q, EXPONENT.into()).ok().map(|key| Key::Rsa(Box::new(key)))
}

fn dsa(stream: &mut Stream, host: &dyn Host) -> Outcome<Vec<u8>> {
    const BITS: u32 = 2048;
    // The tests that FIPS 186-4 asks of this size.
    const TESTS: FipsOptions = FipsOptions::with_mr_iterations(3).with_lucas_test().with_trial_division_test();
    let [q] = prime::find(256, stream, host);
    let q = NonZero::new(q).expect("a prime is positive");
    let step = NonZero::new(q.as_ref().resize(BITS).shl(1)).expect("a prime is positive");
    let generator = stream.generator();
    loop {
        let random = BoxedUint::random_bits(generator, BITS);
        let p = random.wrapping_sub(random.rem(&step)).wrapping_add(BoxedUint::one());
        if p.bit_vartime(BITS - 1) && fips::is_prime(generator, Flavor::Any, &p, TESTS) {
            let x = BoxedUint::random_mod_vartime(generator, &q);
            if x.is_nonzero().to_bool() {
                return dsa_of(&p, &q, &x);
            }
        }
    }
}

/// The PEM of the secret `x`, in the group of order `q` modulo `p`.
pub fn dsa_of(p: &BoxedUint, q: &BoxedUint, x: &BoxedUint) -> Outcome<Vec<u8>> {
    let modulus = BoxedMontyParams::new(p.to_odd().expect("a large prime is odd"));
    let cofactor = p.wrapping_div(&NonZero::new(q.clone()).expect("a prime is positive"));
    let g = BoxedMontyForm::one(&modulus).double().pow(&cofactor);
    let numbers = [&BoxedUint::zero(), p, q, &g.retrieve(), &g.pow(x).retrieve(), x].map(integer);
    Ok(pem::encode("DSA PRIVATE KEY", numbers.to_der().map_err(too_long)?))
}
