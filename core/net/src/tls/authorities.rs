//! The certificates that are trusted, and what each vouches for.
//!
//! webpki takes any trusted certificate for an issuer, whatever its dates and its purpose, and none for a server's own.
//! Go does the reverse on each count, and so does this.

use std::env;

use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, Error, RootCertStore};
use rustls_native_certs::load_certs_from_paths;
use x509_cert::Version;
use x509_cert::der::Decode;
use x509_cert::der::oid::db::rfc5280::{ANY_EXTENDED_KEY_USAGE, ID_KP_SERVER_AUTH};
use x509_cert::ext::pkix::{BasicConstraints, ExtendedKeyUsage, KeyUsage};

use super::Certificate;
use super::authority_as_server::{self, Algorithms};

#[derive(Debug)]
pub struct Authorities(Vec<Trusted>);

#[derive(Debug)]
struct Trusted {
    der: CertificateDer<'static>,
    not_before: UnixTime,
    not_after: UnixTime,
    may_issue: bool,
    may_serve: bool,
}

impl Authorities {
    /// As in Go, a certificate that cannot be read is left out.
    pub fn new(certificates: Vec<CertificateDer<'static>>) -> Self {
        Self(certificates.into_iter().filter_map(Trusted::read).collect())
    }

    /// Those of one file and of the folders. As in Go, `SSL_CERT_FILE` replaces only the file, and `SSL_CERT_DIR` only
    /// the folders.
    pub fn of_system() -> Self {
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
        let file = variable("SSL_CERT_FILE").map(Into::into).or_else(|| openssl_probe::probe().cert_file);
        let folders: Vec<_> = match variable("SSL_CERT_DIR") {
            Some(list) => env::split_paths(&list).collect(),
            None => openssl_probe::candidate_cert_dirs().map(Into::into).collect(),
        };
        let mut certificates = load_certs_from_paths(file.as_deref(), None).certs;
        certificates.extend(folders.iter().flat_map(|folder| load_certs_from_paths(None, Some(folder)).certs));
        certificates.sort_unstable_by(|one, other| one.cmp(other));
        certificates.dedup();
        Self::new(certificates)
    }

    pub fn verify(
        &self,
        server: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        now: UnixTime,
        algorithms: Algorithms<'_>,
    ) -> Result<(), Error> {
        match self.0.iter().find(|trusted| trusted.der == *server) {
            Some(own) if !own.may_serve => return Err(CertificateError::InvalidPurpose.into()),
            Some(own) => own.check_dates(now)?,
            None => authority_as_server::tolerated(server, algorithms, |server, algorithms| {
                self.verify_chain(&ParsedCertificate::try_from(server)?, chain, now, algorithms)
            })?,
        }
        verify_server_name(&ParsedCertificate::try_from(server)?, name)
    }

    fn verify_chain(
        &self,
        server: &ParsedCertificate<'_>,
        chain: &[CertificateDer<'_>],
        now: UnixTime,
        algorithms: Algorithms<'_>,
    ) -> Result<(), Error> {
        let signed_by = |issuers: &[&Trusted]| {
            let mut roots = RootCertStore::empty();
            roots.add_parsable_certificates(issuers.iter().map(|issuer| issuer.der.clone()));
            verify_server_cert_signed_by_trust_anchor(server, &roots, chain, now, algorithms)
        };
        let issuers = self.0.iter().filter(|trusted| trusted.may_issue && trusted.may_serve);
        let (current, lapsed): (Vec<_>, Vec<_>) = issuers.partition(|issuer| issuer.check_dates(now).is_ok());
        // The dates of an authority say more than that the issuer is unknown.
        signed_by(&current).or_else(|error| match lapsed.iter().find(|issuer| signed_by(&[issuer]).is_ok()) {
            Some(issuer) => issuer.check_dates(now),
            None => Err(error),
        })
    }
}

impl Trusted {
    fn read(der: CertificateDer<'static>) -> Option<Self> {
        let certificate = Certificate::from_der(&der).ok()?;
        let fields = certificate.tbs_certificate();
        let is_authority = match fields.get_extension::<BasicConstraints>().ok()? {
            Some((_, constraints)) => constraints.ca,
            None => fields.version() != Version::V3,
        };
        let may_sign = fields.get_extension::<KeyUsage>().ok()?.is_none_or(|(_, usage)| usage.key_cert_sign());
        let may_serve = fields.get_extension::<ExtendedKeyUsage>().ok()?.is_none_or(|(_, purposes)| {
            purposes.0.iter().any(|purpose| [ID_KP_SERVER_AUTH, ANY_EXTENDED_KEY_USAGE].contains(purpose))
        });
        let not_before = UnixTime::since_unix_epoch(fields.validity().not_before.to_unix_duration());
        let not_after = UnixTime::since_unix_epoch(fields.validity().not_after.to_unix_duration());
        Some(Self { der, not_before, not_after, may_issue: is_authority && may_sign, may_serve })
    }

    fn check_dates(&self, time: UnixTime) -> Result<(), Error> {
        let Self { not_before, not_after, .. } = *self;
        if time < not_before {
            return Err(CertificateError::NotValidYetContext { time, not_before }.into());
        }
        if time > not_after {
            return Err(CertificateError::ExpiredContext { time, not_after }.into());
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_authority_of_the_system_is_read() {
        let file = openssl_probe::probe().cert_file.expect("the system has a file of authorities");
        let certificates = load_certs_from_paths(Some(&file), None).certs;
        assert!(!certificates.is_empty());
        assert_eq!(Authorities::new(certificates.clone()).0.len(), certificates.len());
    }
}
