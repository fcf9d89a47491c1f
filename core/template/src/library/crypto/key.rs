//! Private keys: making, reading and writing them, and signing with them.

use charthouse_value::{Fault, Heap, Outcome};
use crypto_bigint::modular::BoxedMontyParams;
use crypto_bigint::{BoxedUint, ConcatenatingMul, NonZero};
use ed25519_dalek::Signer;
use rsa::traits::{PrivateKeyParts, PublicKeyParts};
use sha2::{Digest, Sha256};

use super::curve::{self, Curve, P256};
use super::der::{self, EXPLICIT, Reader, SEQUENCE};
use super::pem;
use super::prime::{self, Search};
use crate::library::random::Stream;

const RSA_OID: &[u8] = &[0x2a, 0x86, 0x48, 0x86, 0xf7, 0x0d, 1, 1, 1];
const RSA_SHA256_OID: &[u8] = &[0x2a, 0x86, 0x48, 0x86, 0xf7, 0x0d, 1, 1, 11];
const EC_OID: &[u8] = &[0x2a, 0x86, 0x48, 0xce, 0x3d, 2, 1];
const ED25519_OID: &[u8] = &[0x2b, 0x65, 0x70];
const X25519_OID: &[u8] = &[0x2b, 0x65, 0x6e];

const ED25519_STEPS: usize = 3000;
/// Go refuses to sign with a shorter RSA key.
const FEWEST_RSA_BITS: u32 = 1024;
const MOST_RSA_BYTES: usize = 16_384 / 8;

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

/// A new key, as PEM.
pub fn generate(kind: Kind, stream: &mut Stream) -> Outcome<Vec<u8>> {
    let key = match kind {
        Kind::Rsa2048 => generate_rsa(2048, stream),
        Kind::Rsa4096 => generate_rsa(4096, stream),
        Kind::Dsa => return Ok(generate_dsa(stream)),
        Kind::Ecdsa => loop {
            if let Some(key) = Key::on_curve(&P256, &stream.array::<32>()) {
                break key;
            }
        },
        Kind::Ed25519 => Key::Ed25519(stream.array()),
    };
    key.to_pem()
}

fn generate_rsa(bits: u32, stream: &mut Stream) -> Key {
    let search = Search::new(bits / 2);
    loop {
        let [p, q] = [(); 2].map(|()| search.find(stream, &BoxedUint::one()));
        // This fails for the rare prime that is one more than a multiple of the exponent.
        if let Ok(key) = rsa::PrivateKey::from_p_q(p, q, 65_537_u32.into()) {
            return Key::Rsa(Box::new(key));
        }
    }
}

fn generate_dsa(stream: &mut Stream) -> Vec<u8> {
    let q = Search::new(256).find(stream, &BoxedUint::one());
    let p = Search::new(2048).find(stream, &q);
    let params = BoxedMontyParams::new(p.to_odd().expect("a large prime is odd"));
    let cofactor = p.wrapping_div(&NonZero::new(q.clone()).expect("a prime is positive"));
    let g = prime::power_of_two(&cofactor, &params);
    let x = loop {
        let x = prime::random_number(stream, 256, 256);
        if x < q && x.is_nonzero().to_bool() {
            break x;
        }
    };
    let numbers = [&BoxedUint::zero(), &p, &q, &g.retrieve(), &g.pow(&x).retrieve(), &x].map(integer);
    pem::encode("DSA PRIVATE KEY", &der::sequence(&[&numbers.concat()]))
}

fn integer(number: &BoxedUint) -> Vec<u8> {
    der::integer(&number.to_be_bytes())
}

pub enum Key {
    Rsa(Box<rsa::PrivateKey>),
    Ecdsa {
        curve: &'static Curve,
        secret: Vec<u8>,
        point: Vec<u8>,
    },
    Ed25519([u8; 32]),
    /// A key that Go reads but cannot use in a certificate, by the name of its algorithm.
    Unusable(&'static str),
}

impl Key {
    pub fn from_pem(heap: &Heap, text: &[u8]) -> Outcome<Self> {
        heap.spend(text.len())?;
        let (label, der) = pem::decode(text).ok_or_else(|| Fault::new("the private key is not PEM"))?;
        // Reading a key works out a point on its curve, or inverts a number as long as an RSA prime.
        heap.spend(P256.steps * 4 + der.len().min(8 * MOST_RSA_BYTES).pow(2) / 64)?;
        let (form, key) = match label {
            b"PRIVATE KEY" => ("PKCS #8", Self::from_pkcs8(&der)),
            b"RSA PRIVATE KEY" => ("RSA", Self::from_pkcs1(&der)),
            b"EC PRIVATE KEY" => ("P-256, P-384 or P-521", Self::from_sec1(&der, None)),
            b"DSA PRIVATE KEY" => ("DSA", Self::from_dsa(&der)),
            _ => return Err(Fault::new("the first PEM block is not an unencrypted private key")),
        };
        key.ok_or_else(|| Fault::new(format!("the private key is not a valid {form} key")))
    }

    fn from_pkcs8(der: &[u8]) -> Option<Self> {
        let mut fields = Reader(der).enter(SEQUENCE)?;
        fields.unsigned()?;
        let mut algorithm = fields.enter(SEQUENCE)?;
        let inner = fields.content(der::OCTET_STRING)?;
        let seed = || <[u8; 32]>::try_from(Reader(inner).content(der::OCTET_STRING)?).ok();
        match algorithm.content(der::OID)? {
            RSA_OID => Self::from_pkcs1(inner),
            EC_OID => Self::from_sec1(inner, algorithm.content(der::OID)),
            ED25519_OID if algorithm.is_empty() => seed().map(Self::Ed25519),
            X25519_OID if algorithm.is_empty() => seed().map(|_| Self::Unusable("X25519")),
            _ => None,
        }
    }

    fn from_pkcs1(der: &[u8]) -> Option<Self> {
        let mut outer = Reader(der);
        let mut fields = outer.enter(SEQUENCE).filter(|_| outer.is_empty())?;
        let number = |reader: &mut Reader<'_>| {
            let bytes = reader.unsigned().filter(|bytes| (1..=MOST_RSA_BYTES).contains(&bytes.len()))?;
            Some(BoxedUint::from_be_slice_vartime(bytes))
        };
        fields.unsigned().filter(|version| matches!(version, [] | [1]))?;
        let (n, e, d) = (number(&mut fields)?, number(&mut fields)?, number(&mut fields)?);
        let mut primes = vec![number(&mut fields)?, number(&mut fields)?];
        while fields.content(der::INTEGER).is_some() {}
        if let Some(mut others) = fields.enter(SEQUENCE) {
            while let Some(mut other) = others.enter(SEQUENCE).filter(|_| primes.len() < 8) {
                primes.push(number(&mut other)?);
            }
        }
        if n.bit_width_vartime() < FEWEST_RSA_BITS {
            return Some(Self::Unusable("RSA under 1024 bits"));
        }
        let key = if primes.iter().any(|prime| prime.bit_width_vartime() > n.bit_width_vartime().div_ceil(2)) {
            rsa::PrivateKey::from_components_with_wide_primes(n, e, d, primes)
        } else {
            rsa::PrivateKey::from_components(n, e, d, primes)
        };
        Some(Self::Rsa(Box::new(key.ok()?)))
    }

    fn from_sec1(der: &[u8], curve_oid: Option<&[u8]>) -> Option<Self> {
        let mut fields = Reader(der).enter(SEQUENCE)?;
        fields.unsigned().filter(|version| version == &[1])?;
        let secret = fields.content(der::OCTET_STRING)?;
        Self::on_curve(curve::by_oid(curve_oid.or_else(|| fields.enter(EXPLICIT)?.content(der::OID))?)?, secret)
    }

    fn from_dsa(der: &[u8]) -> Option<Self> {
        let mut fields = Reader(der).enter(SEQUENCE)?;
        (0..6).all(|_| fields.content(der::INTEGER).is_some()).then_some(Self::Unusable("DSA"))
    }

    fn on_curve(curve: &'static Curve, secret: &[u8]) -> Option<Self> {
        let digits = der::trim_zeros(secret);
        let mut secret = vec![0; curve.size.checked_sub(digits.len())?];
        secret.extend(digits);
        Some(Self::Ecdsa { curve, point: (curve.public_key)(&secret)?, secret })
    }

    /// The form that Helm writes for each algorithm, whichever form it read.
    pub fn to_pem(&self) -> Outcome<Vec<u8>> {
        let (label, fields) = match self {
            Self::Rsa(key) => ("RSA PRIVATE KEY", pkcs1_fields(key).ok_or_else(|| Fault::new("invalid RSA key"))?),
            Self::Ecdsa { curve, secret, point } => {
                let curve = der::element(EXPLICIT, &[&der::oid(curve.oid)]);
                let point = der::element(EXPLICIT + 1, &[&der::bits(point)]);
                ("EC PRIVATE KEY", [der::integer(&[1]), der::octets(secret), curve, point].concat())
            }
            Self::Ed25519(seed) => {
                let algorithm = der::sequence(&[&der::oid(ED25519_OID)]);
                ("PRIVATE KEY", [der::integer(&[]), algorithm, der::octets(&der::octets(seed))].concat())
            }
            Self::Unusable(name) => return Err(unusable(name)),
        };
        Ok(pem::encode(label, &der::sequence(&[&fields])))
    }

    /// The content of its algorithm identifier, and the public key's bytes.
    pub fn public(&self) -> Outcome<(Vec<u8>, Vec<u8>)> {
        Ok(match self {
            Self::Rsa(key) => {
                ([&der::oid(RSA_OID), der::NULL].concat(), der::sequence(&[&integer(key.n()), &integer(key.e())]))
            }
            Self::Ecdsa { curve, point, .. } => ([der::oid(EC_OID), der::oid(curve.oid)].concat(), point.clone()),
            Self::Ed25519(seed) => {
                let public = ed25519_dalek::SigningKey::from_bytes(seed).verifying_key();
                (der::oid(ED25519_OID), public.to_bytes().to_vec())
            }
            Self::Unusable(name) => return Err(unusable(name)),
        })
    }

    pub fn signature_algorithm(&self) -> Outcome<Vec<u8>> {
        Ok(match self {
            Self::Rsa(_) => der::sequence(&[&der::oid(RSA_SHA256_OID), der::NULL]),
            Self::Ecdsa { curve, .. } => der::sequence(&[&der::oid(curve.signature_oid)]),
            Self::Ed25519(_) => der::sequence(&[&der::oid(ED25519_OID)]),
            Self::Unusable(name) => return Err(unusable(name)),
        })
    }

    pub fn sign(&self, heap: &Heap, message: &[u8]) -> Outcome<Vec<u8>> {
        heap.spend_bytes(message.len() * 4)?;
        let signature = match self {
            Self::Rsa(key) => {
                heap.spend(key.size().div_ceil(8).pow(3) * 2)?;
                key.sign(rsa::Pkcs1v15Sign::new::<Sha256>(), &Sha256::digest(message)).ok()
            }
            Self::Ecdsa { curve, secret, .. } => {
                heap.spend(curve.steps * 2)?;
                (curve.sign)(secret, message)
            }
            Self::Ed25519(seed) => {
                heap.spend(ED25519_STEPS * 2)?;
                Some(ed25519_dalek::SigningKey::from_bytes(seed).sign(message).to_bytes().to_vec())
            }
            Self::Unusable(name) => return Err(unusable(name)),
        };
        signature.ok_or_else(|| Fault::new("the private key cannot sign"))
    }
}

fn unusable(name: &str) -> Fault {
    Fault::new(format!("a certificate cannot be made with this kind of key ({name})"))
}

fn pkcs1_fields(key: &rsa::PrivateKey) -> Option<Vec<u8>> {
    let [p, q, others @ ..] = key.primes() else { return None };
    let version = BoxedUint::from(u32::from(!others.is_empty()));
    let coefficient = key.qinv()?.retrieve();
    let mut fields =
        [&version, key.n(), key.e(), key.d(), p, q, key.dp()?, key.dq()?, &coefficient].map(integer).concat();
    let mut product = p.as_ref().concatenating_mul(q.as_ref());
    let mut extra = Vec::new();
    for prime in others {
        let exponent = key.d().rem(&prime.wrapping_sub(BoxedUint::one()).into_nz().into_option()?);
        let coefficient = product.rem(prime.as_nz_ref()).invert_odd_mod(prime).into_option()?;
        extra.extend(der::sequence(&[&integer(prime), &integer(&exponent), &integer(&coefficient)]));
        product = product.concatenating_mul(prime.as_ref());
    }
    if !extra.is_empty() {
        fields.extend(der::sequence(&[&extra]));
    }
    Some(fields)
}
