//! A server whose certificate is marked as an authority's, as `openssl req -x509 -CA` marks all that it makes.
//!
//! Go accepts one. webpki does not, and has no option for it. So webpki is shown a copy without the mark, and the
//! issuer's signature is checked against the certificate as it is. No other check changes.

use memchr::memmem;
use rustls::pki_types::{AlgorithmIdentifier, CertificateDer, InvalidSignature, SignatureVerificationAlgorithm};
use x509_cert::der::oid::AssociatedOid;
use x509_cert::der::{Decode, Encode};
use x509_cert::ext::pkix::BasicConstraints;

use super::Certificate;

pub type Algorithms<'a> = &'a [&'a dyn SignatureVerificationAlgorithm];

/// Calls `verify` with the certificate and the algorithms that webpki needs to accept `server`.
pub fn tolerated<T>(
    server: &CertificateDer<'_>,
    algorithms: Algorithms<'_>,
    verify: impl FnOnce(&CertificateDer<'_>, Algorithms<'_>) -> T,
) -> T {
    let Some(copy) = Unmarked::of(server) else { return verify(server, algorithms) };
    let restoring: Vec<_> = algorithms.iter().map(|&algorithm| Restoring { algorithm, copy: &copy }).collect();
    let restoring: Vec<_> = restoring.iter().map(|each| each as &dyn SignatureVerificationAlgorithm).collect();
    verify(&CertificateDer::from(&copy.whole[..]), &restoring)
}

/// A certificate with `cA` set to false.
#[derive(Debug)]
struct Unmarked {
    whole: Vec<u8>,
    signed_part: Vec<u8>,
    original_signed_part: Vec<u8>,
}

impl Unmarked {
    /// None if it has no mark.
    fn of(der: &[u8]) -> Option<Self> {
        let certificate = Certificate::from_der(der).ok()?;
        let mut extensions = certificate.tbs_certificate().extensions()?.iter();
        let constraints = extensions.find(|extension| extension.extn_id == BasicConstraints::OID)?;
        // A sequence whose first item is the boolean true.
        let [0x30, _, 0x01, 0x01, 0xFF, rest @ ..] = constraints.extn_value.as_bytes() else { return None };
        let encoded = constraints.to_der().ok()?;
        let unmarked = |bytes: &[u8]| {
            let mut copy = bytes.to_vec();
            copy[memmem::find(bytes, &encoded)? + encoded.len() - rest.len() - 1] = 0;
            Some(copy)
        };
        let original_signed_part = certificate.tbs_certificate().to_der().ok()?;
        Some(Self { whole: unmarked(der)?, signed_part: unmarked(&original_signed_part)?, original_signed_part })
    }
}

#[derive(Debug)]
struct Restoring<'a> {
    algorithm: &'a dyn SignatureVerificationAlgorithm,
    copy: &'a Unmarked,
}

impl SignatureVerificationAlgorithm for Restoring<'_> {
    fn verify_signature(&self, key: &[u8], message: &[u8], signature: &[u8]) -> Result<(), InvalidSignature> {
        let signed = if message == self.copy.signed_part { &self.copy.original_signed_part } else { message };
        self.algorithm.verify_signature(key, signed, signature)
    }

    fn public_key_alg_id(&self) -> AlgorithmIdentifier {
        self.algorithm.public_key_alg_id()
    }

    fn signature_alg_id(&self) -> AlgorithmIdentifier {
        self.algorithm.signature_alg_id()
    }
}
