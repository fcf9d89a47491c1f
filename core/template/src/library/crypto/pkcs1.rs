//! RSA keys to and from PKCS #1. The `rsa` crate's own conversion takes no key of three primes or more, and Go does.

use crypto_bigint::{BoxedUint, ConcatenatingMul};
use der::asn1::{Uint, UintRef};
use der::{Decode, Encode};
use pkcs1::{OtherPrimeInfo, RsaPrivateKey, RsaPrivateKeyRef, RsaPublicKey};
use rsa::traits::{PrivateKeyParts, PublicKeyParts};

use super::key::Key;

/// Go refuses to sign with a shorter key.
const FEWEST_BITS: u32 = 1024;
const TOO_SHORT: Key = Key::Unusable("RSA under 1024 bits");
pub const MOST_BYTES: usize = 16_384 / 8;
const MOST_PRIMES: usize = 8;

pub fn integer(number: &BoxedUint) -> Uint {
    Uint::new(&number.to_be_bytes()).expect("no number of a key has 4 GB")
}

pub fn read(der: &[u8]) -> Option<Key> {
    let fields = RsaPrivateKeyRef::from_der(der).ok()?;
    let number = |integer: UintRef<'_>| {
        (integer.as_bytes().len() <= MOST_BYTES).then(|| BoxedUint::from_be_slice_vartime(integer.as_bytes()))
    };
    let (n, e, d) = (number(fields.modulus)?, number(fields.public_exponent)?, number(fields.private_exponent)?);
    let other_primes = fields.other_prime_infos.iter().flatten().map(|other| other.prime);
    let primes = [fields.prime1, fields.prime2].into_iter().chain(other_primes).take(MOST_PRIMES);
    let primes: Vec<BoxedUint> = primes.map(number).collect::<Option<_>>()?;
    if n.bit_width_vartime() < FEWEST_BITS {
        return Some(TOO_SHORT);
    }
    let key = if primes.iter().any(|prime| prime.bit_width_vartime() > n.bit_width_vartime().div_ceil(2)) {
        rsa::PrivateKey::from_components_with_wide_primes(n, e, d, primes)
    } else {
        rsa::PrivateKey::from_components(n, e, d, primes)
    };
    Some(Key::Rsa(Box::new(key.ok()?)))
}

pub fn imitate(der: &[u8]) -> Option<Key> {
    let fields = RsaPrivateKeyRef::from_der(der).ok()?;
    let modulus = fields.modulus.as_bytes();
    if BoxedUint::from_be_slice_vartime(modulus).bit_width_vartime() < FEWEST_BITS {
        return Some(TOO_SHORT);
    }
    Some(Key::ImitatedRsa { public: fields.public_key().to_der().ok()?, size: modulus.len() })
}

pub fn write(key: &rsa::PrivateKey) -> Option<Vec<u8>> {
    let [p, q, other_primes @ ..] = key.primes() else { return None };
    let mut product = p.as_ref().concatenating_mul(q.as_ref());
    let mut others = Vec::new();
    for prime in other_primes {
        let exponent = key.d().rem(&prime.wrapping_sub(BoxedUint::one()).into_nz().into_option()?);
        let coefficient = product.rem(prime.as_nz_ref()).invert_odd_mod(prime).into_option()?;
        others.push(OtherPrimeInfo {
            prime: integer(prime),
            exponent: integer(&exponent),
            coefficient: integer(&coefficient),
        });
        product = product.concatenating_mul(prime.as_ref());
    }
    let fields = RsaPrivateKey {
        modulus: integer(key.n()),
        public_exponent: integer(key.e()),
        private_exponent: integer(key.d()),
        prime1: integer(p),
        prime2: integer(q),
        exponent1: integer(key.dp()?),
        exponent2: integer(key.dq()?),
        coefficient: integer(&key.qinv()?.retrieve()),
        other_prime_infos: (!others.is_empty()).then_some(others),
    };
    fields.to_der().ok()
}

pub fn write_public(key: &rsa::PrivateKey) -> der::Result<Vec<u8>> {
    RsaPublicKey { modulus: integer(key.n()), public_exponent: integer(key.e()) }.to_der()
}
