//! Whom a connection trusts, and who it says it is.

mod authorities;
mod authority_as_server;
mod p521;
mod verifier;

use std::sync::Arc;

use charthouse_model::{Result, without_byte_order_mark};
use rustls::ClientConfig;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use x509_cert::certificate::{CertificateInner, Raw};
use x509_cert::der::{Decode, Encode};

use self::authorities::Authorities;
use self::verifier::Verifier;
use crate::invalid;

/// Read as leniently as Go reads one.
type Certificate = CertificateInner<Raw>;

/// The settings of TLS, as PEM text.
#[derive(Clone, Default, PartialEq)]
pub struct Tls {
    /// In place of the system's.
    pub authorities: Option<Vec<u8>>,
    pub certificate: Option<Vec<u8>>,
    pub key: Option<Vec<u8>>,
    pub is_insecure: bool,
}

impl Tls {
    pub fn config(&self) -> Result<ClientConfig> {
        let mut provider = rustls::crypto::aws_lc_rs::default_provider();
        provider.kx_groups.push(&p521::P521);
        let provider = Arc::new(provider);
        let verifier = match &self.authorities {
            _ if self.is_insecure => Verifier::of_anyone(&provider),
            Some(text) => Verifier::of(Authorities::new(certificates(text, "the certificate authority")?), &provider),
            None => Verifier::of_system(&provider),
        };
        let identity = self.identity(&provider)?;
        let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
        let builder = builder.map_err(|error| invalid(error.to_string()))?;
        let builder = builder.dangerous().with_custom_certificate_verifier(Arc::new(verifier));
        Ok(match identity {
            // Not `with_client_auth_cert`, which refuses the version 1 certificates that `openssl x509 -req` makes.
            Some(identity) => builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(identity))),
            None => builder.with_no_client_auth(),
        })
    }

    fn identity(&self, provider: &CryptoProvider) -> Result<Option<CertifiedKey>> {
        let (chain, key) = match (&self.certificate, &self.key) {
            (None, None) => return Ok(None),
            (Some(certificate), Some(key)) => (certificates(certificate, "the client certificate")?, key),
            _ => return Err(invalid("a client certificate needs both its certificate and its key")),
        };
        let key = PrivateKeyDer::from_pem_slice(without_byte_order_mark(key));
        let key = key.map_err(|_| invalid("the client's key is not an unencrypted private key in PEM form"))?;
        let key = provider.key_provider.load_private_key(key);
        let key = key.map_err(|error| invalid(format!("the client's key cannot be used: {error}")))?;
        let certified =
            Certificate::from_der(&chain[0]).and_then(|own| own.tbs_certificate().subject_public_key_info().to_der());
        if certified.ok().zip(key.public_key()).is_some_and(|(certified, held)| certified != *held) {
            return Err(invalid("the client's key does not belong to its certificate"));
        }
        Ok(Some(CertifiedKey::new(chain, key)))
    }
}

fn certificates(text: &[u8], role: &str) -> Result<Vec<CertificateDer<'static>>> {
    let found: Vec<_> = CertificateDer::pem_slice_iter(without_byte_order_mark(text)).flatten().collect();
    if found.is_empty() { Err(invalid(format!("{role} holds no certificate in PEM form"))) } else { Ok(found) }
}
