//! What rustls asks about a server.

use std::sync::{Arc, OnceLock};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{CryptoProvider, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{DigitallySignedStruct, Error, SignatureScheme};

use super::authorities::Authorities;

#[derive(Debug)]
pub struct Verifier {
    trust: Trust,
    provider: Arc<CryptoProvider>,
}

/// What the system trusts is read at the first handshake, which plain HTTP never has.
#[derive(Debug)]
enum Trust {
    Anyone,
    Authorities(OnceLock<Authorities>),
    /// macOS and Windows decide for themselves, for Go too.
    Platform(OnceLock<Result<rustls_platform_verifier::Verifier, Error>>),
}

impl Verifier {
    pub fn of(authorities: Authorities, provider: &Arc<CryptoProvider>) -> Self {
        Self { trust: Trust::Authorities(authorities.into()), provider: provider.clone() }
    }

    pub fn of_anyone(provider: &Arc<CryptoProvider>) -> Self {
        Self { trust: Trust::Anyone, provider: provider.clone() }
    }

    pub fn of_system(provider: &Arc<CryptoProvider>) -> Self {
        let trust = match cfg!(any(target_vendor = "apple", windows)) {
            true => Trust::Platform(OnceLock::new()),
            false => Trust::Authorities(OnceLock::new()),
        };
        Self { trust, provider: provider.clone() }
    }

    /// Accepting any certificate includes those that webpki cannot even read.
    fn unless_insecure(
        &self,
        verdict: Result<HandshakeSignatureValid, Error>,
    ) -> Result<HandshakeSignatureValid, Error> {
        if matches!(self.trust, Trust::Anyone) { Ok(HandshakeSignatureValid::assertion()) } else { verdict }
    }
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
            Trust::Authorities(authorities) => {
                let algorithms = self.provider.signature_verification_algorithms.all;
                authorities.get_or_init(Authorities::of_system).verify(server, chain, name, now, algorithms)?;
                Ok(ServerCertVerified::assertion())
            }
            Trust::Platform(verifier) => {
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
        let algorithms = &self.provider.signature_verification_algorithms;
        self.unless_insecure(verify_tls12_signature(message, certificate, signature, algorithms))
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let algorithms = &self.provider.signature_verification_algorithms;
        self.unless_insecure(verify_tls13_signature(message, certificate, signature, algorithms))
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.provider.signature_verification_algorithms.supported_schemes()
    }
}
