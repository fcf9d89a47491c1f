//! ECDSA on the NIST curves, over plain bytes.

use der::oid::ObjectIdentifier;
use der::oid::db::rfc5912;
use p256::ecdsa::signature::Signer;

pub struct Curve {
    pub oid: ObjectIdentifier,
    /// ECDSA with the hash that Go pairs with this curve.
    pub signature_oid: ObjectIdentifier,
    /// The bytes of a private key.
    pub size: usize,
    /// The work of one multiplication of a point.
    pub steps: usize,
    /// The uncompressed point of a private key, if that is in range.
    pub public_key: fn(secret: &[u8]) -> Option<Vec<u8>>,
    pub sign: fn(secret: &[u8], message: &[u8]) -> Option<Vec<u8>>,
}

macro_rules! curve {
    ($name:ident, $oid:ident, $signature_oid:ident, size: $size:expr, steps: $steps:expr) => {
        Curve {
            oid: rfc5912::$oid,
            signature_oid: rfc5912::$signature_oid,
            size: $size,
            steps: $steps,
            public_key: |secret| {
                let key = $name::ecdsa::SigningKey::from_slice(secret).ok()?;
                Some(key.verifying_key().to_sec1_point(false).as_bytes().to_vec())
            },
            sign: |secret, message| {
                let key = $name::ecdsa::SigningKey::from_slice(secret).ok()?;
                let signature: $name::ecdsa::Signature = key.try_sign(message).ok()?;
                Some(signature.to_der().as_bytes().to_vec())
            },
        }
    };
}

pub static P256: Curve = curve!(p256, SECP_256_R_1, ECDSA_WITH_SHA_256, size: 32, steps: 10_000);
static P384: Curve = curve!(p384, SECP_384_R_1, ECDSA_WITH_SHA_384, size: 48, steps: 30_000);
static P521: Curve = curve!(p521, SECP_521_R_1, ECDSA_WITH_SHA_512, size: 66, steps: 50_000);

pub fn by_oid(oid: ObjectIdentifier) -> Option<&'static Curve> {
    [&P256, &P384, &P521].into_iter().find(|curve| curve.oid == oid)
}
