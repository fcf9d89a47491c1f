//! Private keys: reading and writing them, and signing with them.

use charthouse_value::{Fault, Heap, Outcome};
use der::asn1::{Any, BitString, IntRef, OctetStringRef};
use der::oid::ObjectIdentifier;
use der::oid::db::rfc5912::{ID_EC_PUBLIC_KEY, RSA_ENCRYPTION, SHA_256_WITH_RSA_ENCRYPTION};
use der::oid::db::rfc8410::{ID_ED_25519, ID_X_25519};
use der::{Decode, Encode};
use ed25519_dalek::Signer;
use pkcs8::{AlgorithmIdentifierRef, PrivateKeyInfoRef};
use rsa::traits::PublicKeyParts;
use sec1::EcPrivateKey;
use sha2::{Digest, Sha256};
use x509_cert::{AlgorithmIdentifier, SubjectPublicKeyInfo};

use super::curve::{self, Curve, P256};
use super::{pem, pkcs1, too_long};

pub const ED25519_STEPS: usize = 3000;

type RsaReader = fn(&[u8]) -> Option<Key>;

pub enum Key {
    Rsa(Box<rsa::PrivateKey>),
    /// The public half of an RSA key, whose signatures have only the length of real ones.
    ImitatedRsa {
        public: Vec<u8>,
        size: usize,
    },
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
        Self::read(heap, text, pkcs1::read)
    }

    /// Reads a key that is known to be valid. Checking an RSA key, and signing with it, would be slow.
    pub fn imitating(heap: &Heap, text: &[u8]) -> Outcome<Self> {
        Self::read(heap, text, pkcs1::imitate)
    }

    fn read(heap: &Heap, text: &[u8], read_rsa: RsaReader) -> Outcome<Self> {
        heap.spend(text.len())?;
        let block = pem::decode(text).ok_or_else(|| Fault::new("the private key is not PEM"))?;
        let der = block.contents();
        // Reading a key works out a point on its curve, or inverts a number as long as an RSA prime.
        heap.spend(P256.steps * 4 + der.len().min(8 * pkcs1::MOST_BYTES).pow(2) / 64)?;
        let (form, key) = match block.tag() {
            "PRIVATE KEY" => ("PKCS #8", Self::from_pkcs8(der, read_rsa)),
            "RSA PRIVATE KEY" => ("RSA", read_rsa(der)),
            "EC PRIVATE KEY" => ("P-256, P-384 or P-521", Self::from_sec1(der, None)),
            "DSA PRIVATE KEY" => ("DSA", Self::from_dsa(der)),
            _ => return Err(Fault::new("the first PEM block is not an unencrypted private key")),
        };
        key.ok_or_else(|| Fault::new(format!("the private key is not a valid {form} key")))
    }

    fn from_pkcs8(der: &[u8], read_rsa: RsaReader) -> Option<Self> {
        let PrivateKeyInfoRef { algorithm, private_key, .. } = first(der)?;
        let inner = private_key.as_bytes();
        let seed = || <[u8; 32]>::try_from(first::<&OctetStringRef>(inner)?.as_bytes()).ok();
        match (algorithm.oid, algorithm.parameters) {
            (RSA_ENCRYPTION, _) => read_rsa(inner),
            (ID_EC_PUBLIC_KEY, _) => Self::from_sec1(inner, algorithm.parameters_oid().ok()),
            (ID_ED_25519, None) => seed().map(Self::Ed25519),
            (ID_X_25519, None) => seed().map(|_| Self::Unusable("X25519")),
            _ => None,
        }
    }

    fn from_sec1(der: &[u8], curve: Option<ObjectIdentifier>) -> Option<Self> {
        let fields: EcPrivateKey<'_> = first(der)?;
        Self::on_curve(curve::by_oid(curve.or_else(|| fields.parameters?.named_curve())?)?, fields.private_key)
    }

    fn from_dsa(der: &[u8]) -> Option<Self> {
        (first::<Vec<IntRef<'_>>>(der)?.len() >= 6).then_some(Self::Unusable("DSA"))
    }

    /// Go takes a secret with too few or too many leading zeros.
    pub fn on_curve(curve: &'static Curve, secret: &[u8]) -> Option<Self> {
        let digits = &secret[secret.iter().take_while(|&&byte| byte == 0).count()..];
        let mut secret = vec![0; curve.size.checked_sub(digits.len())?];
        secret.extend(digits);
        Some(Self::Ecdsa { curve, point: (curve.public_key)(&secret)?, secret })
    }

    /// The form that Helm writes for each algorithm, whichever form it read.
    pub fn to_pem(&self) -> Outcome<Vec<u8>> {
        let (label, der) = match self {
            Self::Rsa(key) => ("RSA PRIVATE KEY", pkcs1::write(key)),
            Self::ImitatedRsa { .. } => ("RSA PRIVATE KEY", None),
            Self::Ecdsa { curve, secret, point } => {
                let parameters = Some(curve.oid.into());
                let fields = EcPrivateKey { private_key: secret, parameters, public_key: Some(point) };
                ("EC PRIVATE KEY", fields.to_der().ok())
            }
            Self::Ed25519(seed) => ("PRIVATE KEY", ed25519_pkcs8(seed).ok()),
            Self::Unusable(name) => return Err(unusable(name)),
        };
        Ok(pem::encode(label, der.ok_or_else(|| Fault::new("the private key is not valid"))?))
    }

    pub fn public(&self) -> Outcome<SubjectPublicKeyInfo> {
        let (oid, parameters, bytes) = match self {
            Self::Rsa(key) => (RSA_ENCRYPTION, Some(Any::null()), pkcs1::write_public(key).map_err(too_long)?),
            Self::ImitatedRsa { public, .. } => (RSA_ENCRYPTION, Some(Any::null()), public.clone()),
            Self::Ecdsa { curve, point, .. } => (ID_EC_PUBLIC_KEY, Some(Any::from(&curve.oid)), point.clone()),
            Self::Ed25519(seed) => {
                (ID_ED_25519, None, ed25519_dalek::SigningKey::from_bytes(seed).verifying_key().to_bytes().to_vec())
            }
            Self::Unusable(name) => return Err(unusable(name)),
        };
        let subject_public_key = BitString::new(0, bytes).map_err(too_long)?;
        Ok(SubjectPublicKeyInfo { algorithm: AlgorithmIdentifier { oid, parameters }, subject_public_key })
    }

    pub fn signature_algorithm(&self) -> Outcome<AlgorithmIdentifier> {
        let (oid, parameters) = match self {
            Self::Rsa(_) | Self::ImitatedRsa { .. } => (SHA_256_WITH_RSA_ENCRYPTION, Some(Any::null())),
            Self::Ecdsa { curve, .. } => (curve.signature_oid, None),
            Self::Ed25519(_) => (ID_ED_25519, None),
            Self::Unusable(name) => return Err(unusable(name)),
        };
        Ok(AlgorithmIdentifier { oid, parameters })
    }

    pub fn sign(&self, heap: &Heap, message: &[u8]) -> Outcome<Vec<u8>> {
        heap.spend_bytes(message.len() * 4)?;
        let spend_on_rsa = |size: usize| heap.spend(size.div_ceil(8).pow(3) * 2);
        let signature = match self {
            Self::Rsa(key) => {
                spend_on_rsa(key.size())?;
                key.sign(rsa::Pkcs1v15Sign::new::<Sha256>(), &Sha256::digest(message)).ok()
            }
            Self::ImitatedRsa { size, .. } => {
                spend_on_rsa(*size)?;
                Some(Sha256::digest(message).into_iter().cycle().take(*size).collect())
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

/// Go ignores what follows a key that is not PKCS #1.
fn first<'d, T: Decode<'d>>(der: &'d [u8]) -> Option<T> {
    T::from_der_partial(der).ok().map(|(value, _)| value)
}

fn ed25519_pkcs8(seed: &[u8]) -> der::Result<Vec<u8>> {
    let algorithm = AlgorithmIdentifierRef { oid: ID_ED_25519, parameters: None };
    PrivateKeyInfoRef::new(algorithm, OctetStringRef::new(&OctetStringRef::new(seed)?.to_der()?)?).to_der()
}
