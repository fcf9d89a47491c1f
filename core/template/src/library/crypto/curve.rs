//! ECDSA on the NIST curves, over plain bytes.

use p256::ecdsa::signature::Signer;

use super::der;

pub struct Curve {
    pub oid: &'static [u8],
    /// ECDSA with the hash that Go pairs with this curve.
    pub signature_oid: &'static [u8],
    /// The bytes of a private key.
    pub size: usize,
    /// The work of one multiplication of a point.
    pub steps: usize,
    /// The uncompressed point of a private key, if that is in range.
    pub public_key: fn(secret: &[u8]) -> Option<Vec<u8>>,
    pub sign: fn(secret: &[u8], message: &[u8]) -> Option<Vec<u8>>,
}

macro_rules! curve {
    ($name:ident, $oid:expr, hash: $hash:expr, size: $size:expr, steps: $steps:expr) => {
        Curve {
            oid: $oid,
            signature_oid: &[0x2a, 0x86, 0x48, 0xce, 0x3d, 4, 3, $hash],
            size: $size,
            steps: $steps,
            public_key: |secret| {
                let key = $name::ecdsa::SigningKey::from_slice(secret).ok()?;
                Some(key.verifying_key().to_sec1_point(false).as_bytes().to_vec())
            },
            sign: |secret, message| {
                let key = $name::ecdsa::SigningKey::from_slice(secret).ok()?;
                let signature: $name::ecdsa::Signature = key.try_sign(message).ok()?;
                let (r, s) = signature.split_bytes();
                Some(der::sequence(&[&der::integer(&r), &der::integer(&s)]))
            },
        }
    };
}

pub static P256: Curve = curve!(p256, &[0x2a, 0x86, 0x48, 0xce, 0x3d, 3, 1, 7], hash: 2, size: 32, steps: 10_000);
static P384: Curve = curve!(p384, &[0x2b, 0x81, 4, 0, 0x22], hash: 3, size: 48, steps: 30_000);
static P521: Curve = curve!(p521, &[0x2b, 0x81, 4, 0, 0x23], hash: 4, size: 66, steps: 50_000);

pub fn by_oid(oid: &[u8]) -> Option<&'static Curve> {
    [&P256, &P384, &P521].into_iter().find(|curve| curve.oid == oid)
}
