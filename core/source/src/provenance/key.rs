//! One version 4 key, and the signatures that it can check. The arithmetic is that of `ring` and RustCrypto.

use p256::ecdsa::signature::hazmat::PrehashVerifier;
use ring::{digest, signature as ring_signature};

use super::packet::{Reader, padded};

pub enum Material<'d> {
    Rsa { modulus: &'d [u8], exponent: &'d [u8] },
    Ecdsa { curve: Curve, point: &'d [u8] },
    Ed25519(&'d [u8]),
}

#[derive(Clone, Copy)]
pub enum Curve {
    P256,
    P384,
    P521,
}

/// Runs an expression with `$name` as the curve's crate, and `$size` as the bytes of its numbers.
macro_rules! on_curve {
    ($curve:expr, $name:ident, $size:ident, $work:expr) => {
        match $curve {
            Curve::P256 => on_curve!(@ p256, 32, $name, $size, $work),
            Curve::P384 => on_curve!(@ p384, 48, $name, $size, $work),
            Curve::P521 => on_curve!(@ p521, 66, $name, $size, $work),
        }
    };
    (@ $library:ident, $bytes:expr, $name:ident, $size:ident, $work:expr) => {{
        use $library::ecdsa as $name;
        let $size = $bytes;
        $work
    }};
}
pub(super) use on_curve;

pub struct Key<'d> {
    /// The public part of its packet.
    public: &'d [u8],
    /// In seconds since 1970.
    pub created: usize,
    pub algorithm: u8,
    pub material: Material<'d>,
    /// What follows in the packet of a secret key.
    pub secret: &'d [u8],
}

impl<'d> Key<'d> {
    /// None also for a key of a kind that cannot sign, or is not supported.
    pub fn read(packet: &'d [u8]) -> Option<Self> {
        let mut reader = Reader(packet);
        reader.byte().filter(|&version| version == 4)?;
        let (created, algorithm) = (reader.number(4)?, reader.byte()?);
        let material = match algorithm {
            1 | 3 => Material::Rsa { modulus: reader.integer()?, exponent: reader.integer()? },
            19 | 22 => match (reader.counted(1)?, reader.integer()?) {
                (b"\x2A\x86\x48\xCE\x3D\x03\x01\x07", point) => Material::Ecdsa { curve: Curve::P256, point },
                (b"\x2B\x81\x04\x00\x22", point) => Material::Ecdsa { curve: Curve::P384, point },
                (b"\x2B\x81\x04\x00\x23", point) => Material::Ecdsa { curve: Curve::P521, point },
                (b"\x2B\x06\x01\x04\x01\xDA\x47\x0F\x01", [0x40, point @ ..]) => Material::Ed25519(point),
                _ => return None,
            },
            _ => return None,
        };
        Some(Self { public: reader.since(Reader(packet)), created, algorithm, material, secret: reader.0 })
    }

    /// The key as a signature covers it.
    pub fn framed(&self) -> Vec<u8> {
        [&[0x99][..], &(self.public.len() as u16).to_be_bytes(), self.public].concat()
    }

    pub fn fingerprint(&self) -> Vec<u8> {
        digest::digest(&digest::SHA1_FOR_LEGACY_USE_ONLY, &self.framed()).as_ref().to_vec()
    }

    pub fn made(&self, signature: &Signature<'_>, data: &[u8]) -> bool {
        signature.algorithm == self.algorithm && self.check(signature, &covered(data, signature.head)).is_some()
    }

    fn check(&self, signature: &Signature<'_>, message: &[u8]) -> Option<()> {
        let (hashed, mut numbers) =
            (digest::digest(hash_algorithm(signature.hash)?, message), Reader(signature.numbers));
        let mut pair = |size| Some([padded(numbers.integer()?, size)?, padded(numbers.integer()?, size)?].concat());
        match self.material {
            Material::Rsa { modulus, exponent } => {
                let parameters = match signature.hash {
                    2 => &ring_signature::RSA_PKCS1_1024_8192_SHA1_FOR_LEGACY_USE_ONLY,
                    8 => &ring_signature::RSA_PKCS1_1024_8192_SHA256_FOR_LEGACY_USE_ONLY,
                    9 => &ring_signature::RSA_PKCS1_2048_8192_SHA384,
                    _ => &ring_signature::RSA_PKCS1_1024_8192_SHA512_FOR_LEGACY_USE_ONLY,
                };
                let number = padded(numbers.integer()?, modulus.len())?;
                ring_signature::RsaPublicKeyComponents { n: modulus, e: exponent }
                    .verify(parameters, message, &number)
                    .ok()
            }
            Material::Ecdsa { curve, point } => on_curve!(curve, ecdsa, size, {
                let pair = ecdsa::Signature::from_slice(&pair(size)?).ok()?;
                ecdsa::VerifyingKey::from_sec1_bytes(point).ok()?.verify_prehash(hashed.as_ref(), &pair).ok()
            }),
            Material::Ed25519(point) => {
                let key = ring_signature::UnparsedPublicKey::new(&ring_signature::ED25519, point);
                key.verify(hashed.as_ref(), &pair(32)?).ok()
            }
        }
    }
}

pub const SHA1: u8 = 2;
pub const SHA512: u8 = 10;

pub fn hash_algorithm(id: u8) -> Option<&'static digest::Algorithm> {
    match id {
        SHA1 => Some(&digest::SHA1_FOR_LEGACY_USE_ONLY),
        8 => Some(&digest::SHA256),
        9 => Some(&digest::SHA384),
        SHA512 => Some(&digest::SHA512),
        _ => None,
    }
}

/// All that is hashed for a signature.
pub fn covered(data: &[u8], head: &[u8]) -> Vec<u8> {
    [data, head, &[4, 0xFF], &(head.len() as u32).to_be_bytes()].concat()
}

/// The types of subpackets.
pub mod field {
    pub const CREATED: u8 = 2;
    pub const LIFETIME: u8 = 3;
    pub const KEY_LIFETIME: u8 = 9;
    pub const ISSUER: u8 = 16;
    pub const KEY_FLAGS: u8 = 27;
    pub const EMBEDDED_SIGNATURE: u8 = 32;
    pub const ISSUER_FINGERPRINT: u8 = 33;
}

/// A version 4 signature.
pub struct Signature<'d> {
    pub kind: u8,
    algorithm: u8,
    pub hash: u8,
    /// The part of the packet that is signed too.
    head: &'d [u8],
    /// The subpackets in it, by type.
    fields: Vec<(u8, &'d [u8])>,
    /// The ID of the key that it claims to be from.
    pub issuer: &'d [u8],
    /// The packet of a signature within it, by which a subkey agrees to be bound.
    pub embedded: &'d [u8],
    numbers: &'d [u8],
}

impl<'d> Signature<'d> {
    pub fn read(packet: &'d [u8]) -> Option<Self> {
        let mut reader = Reader(packet);
        let &[4, kind, algorithm, hash] = reader.take(4)? else { return None };
        let (fields, head) = (subpackets(reader.counted(2)?)?, reader.since(Reader(packet)));
        let unsigned = subpackets(reader.counted(2)?)?;
        let mut issuers =
            fields.iter().chain(&unsigned).filter(|(id, _)| matches!(*id, field::ISSUER | field::ISSUER_FINGERPRINT));
        let issuer = issuers.find_map(|(_, value)| value.last_chunk::<8>()).map_or(&[][..], |id| id);
        let embedded = fields.iter().chain(&unsigned).find(|(id, _)| *id == field::EMBEDDED_SIGNATURE);
        let embedded = embedded.map_or(&[][..], |&(_, packet)| packet);
        reader.take(2)?;
        Some(Self { kind, algorithm, hash, head, fields, issuer, embedded, numbers: reader.0 })
    }

    pub fn field(&self, wanted: u8) -> Option<&'d [u8]> {
        self.fields.iter().rfind(|(id, _)| *id == wanted).map(|&(_, value)| value)
    }

    /// A time or a span in seconds; zero if it is not stated.
    pub fn seconds(&self, wanted: u8) -> usize {
        self.field(wanted).and_then(|value| Reader(value).number(4)).unwrap_or(0)
    }
}

fn subpackets(data: &[u8]) -> Option<Vec<(u8, &[u8])>> {
    let (mut reader, mut all) = (Reader(data), Vec::new());
    while !reader.0.is_empty() {
        let (id, value) = reader.sized()?.split_first()?;
        all.push((id & 0x7F, value));
    }
    Some(all)
}
