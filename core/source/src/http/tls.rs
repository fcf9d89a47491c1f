//! Whom a connection trusts, and who it says it is.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use charthouse_model::Result;
use charthouse_model::source::Access;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_name};
use rustls::crypto::{CryptoProvider, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};

use crate::{files, invalid};

/// The TLS settings of an [`Access`], with its files read.
#[derive(Clone, PartialEq)]
pub struct Tls {
    authorities: Option<Vec<u8>>,
    certificate: Option<Vec<u8>>,
    key: Option<Vec<u8>>,
    is_insecure: bool,
}

impl Tls {
    pub fn of(access: &Access) -> Result<Self> {
        let read = |text: &Option<String>, path: &Option<String>| match text {
            Some(text) => Ok(Some(text.clone().into_bytes())),
            None => path.as_ref().filter(|path| !path.is_empty()).map(|path| files::read(Path::new(path))).transpose(),
        };
        Ok(Self {
            authorities: read(&access.ca_pem, &access.ca_file)?,
            certificate: read(&access.cert_pem, &access.cert_file)?,
            key: read(&access.key_pem, &access.key_file)?,
            is_insecure: access.insecure_skip_tls_verify,
        })
    }

    pub fn config(&self) -> Result<ClientConfig> {
        #[allow(
            deprecated,
            reason = "ring has no post-quantum key exchange, but it is what the cluster's client links"
        )]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let trust = match &self.authorities {
            _ if self.is_insecure => Trust::Anyone,
            Some(text) => Trust::given(certificates(text, "the certificate authority's file")?, &provider)?,
            None => Trust::System(OnceLock::new()),
        };
        let builder = ClientConfig::builder_with_provider(provider.clone()).with_safe_default_protocol_versions();
        let builder = builder.map_err(|error| invalid(error.to_string()))?.dangerous();
        let builder =
            builder.with_custom_certificate_verifier(Arc::new(Verifier { trust, provider: provider.clone() }));
        let (certificate, key) = match (&self.certificate, &self.key) {
            (None, None) => return Ok(builder.with_no_client_auth()),
            (Some(certificate), Some(key)) => (certificates(certificate, "the client's certificate file")?, key),
            _ => return Err(invalid("a client certificate needs both its certificate and its key")),
        };
        let key = PrivateKeyDer::from_pem_slice(key).map_err(|_| invalid("the client's key file holds no PEM key"))?;
        let key = provider.key_provider.load_private_key(key);
        let key = key.map_err(|error| invalid(format!("the client's key cannot be used: {error}")))?;
        // Not `with_client_auth_cert`, which refuses the version 1 certificates that `openssl x509 -req` makes.
        Ok(builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(CertifiedKey::new(certificate, key)))))
    }
}

fn certificates(text: &[u8], name: &str) -> Result<Vec<CertificateDer<'static>>> {
    let found: Vec<_> = CertificateDer::pem_slice_iter(text).flatten().collect();
    if found.is_empty() { Err(invalid(format!("{name} holds no PEM certificate"))) } else { Ok(found) }
}

#[derive(Debug)]
enum Trust {
    Anyone,
    Given(Vec<CertificateDer<'static>>, Arc<WebPkiServerVerifier>),
    /// Read at the first handshake, which plain HTTP never has.
    System(OnceLock<Result<rustls_platform_verifier::Verifier, Error>>),
}

impl Trust {
    fn given(certificates: Vec<CertificateDer<'static>>, provider: &Arc<CryptoProvider>) -> Result<Self> {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(certificates.iter().cloned());
        let verifier = WebPkiServerVerifier::builder_with_provider(roots.into(), provider.clone()).build();
        Ok(Self::Given(certificates, verifier.map_err(|_| invalid("the certificate authority's file is damaged"))?))
    }
}

#[derive(Debug)]
struct Verifier {
    trust: Trust,
    provider: Arc<CryptoProvider>,
}

/// webpki says this only of a certificate whose dates it has accepted.
fn is_authority_as_server(error: &Error) -> bool {
    let Error::InvalidCertificate(CertificateError::Other(other)) = error else { return false };
    matches!(other.0.downcast_ref(), Some(webpki::Error::CaUsedAsEndEntity))
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        server: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        match &self.trust {
            Trust::Anyone => Ok(ServerCertVerified::assertion()),
            Trust::Given(given, verifier) => match verifier.verify_server_cert(server, chain, name, ocsp, now) {
                // Go accepts a server that shows the trusted certificate itself, as `openssl req -x509` makes it.
                Err(error) if is_authority_as_server(&error) && given.iter().any(|known| known == server) => {
                    verify_server_name(&ParsedCertificate::try_from(server)?, name)?;
                    Ok(ServerCertVerified::assertion())
                }
                outcome => outcome,
            },
            Trust::System(verifier) => {
                let verifier = verifier.get_or_init(|| rustls_platform_verifier::Verifier::new(self.provider.clone()));
                verifier.as_ref().map_err(Error::clone)?.verify_server_cert(server, chain, name, ocsp, now)
            }
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.unless_insecure(verify_tls12_signature(message, certificate, signature, self.algorithms()))
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.unless_insecure(verify_tls13_signature(message, certificate, signature, self.algorithms()))
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms().supported_schemes()
    }
}

impl Verifier {
    fn algorithms(&self) -> &rustls::crypto::WebPkiSupportedAlgorithms {
        &self.provider.signature_verification_algorithms
    }

    /// Accepting any certificate includes those that webpki cannot even read.
    fn unless_insecure(
        &self,
        verdict: Result<HandshakeSignatureValid, Error>,
    ) -> Result<HandshakeSignatureValid, Error> {
        if matches!(self.trust, Trust::Anyone) { Ok(HandshakeSignatureValid::assertion()) } else { verdict }
    }
}
