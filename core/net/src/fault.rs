//! Why a request got no answer.

use std::error::Error;
use std::{fmt, io, iter};

use charthouse_model::ErrorCode;
use rustls::AlertDescription as Alert;

/// The innermost cause of a failed request. The outer ones only name the step, and may show the whole URL.
pub struct Fault<'e>(&'e (dyn Error + 'static));

/// Why TLS failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handshake {
    UntrustedServer,
    /// The server wants a client certificate, or another one.
    UntrustedClient,
    NotTls,
    Other,
}

impl<'e> Fault<'e> {
    pub fn of(error: &'e (dyn Error + 'static)) -> Self {
        let inner = |error: &&'e (dyn Error + 'static)| match error.downcast_ref::<io::Error>() {
            // `io::Error::source` skips the error that it wraps.
            Some(error) => error.get_ref().map(|inner| inner as &(dyn Error + 'static)),
            None => (*error).source(),
        };
        Self(iter::successors(Some(error), inner).last().unwrap_or(error))
    }

    /// None if TLS is not at fault.
    pub fn handshake(&self) -> Option<Handshake> {
        Some(match self.0.downcast_ref()? {
            rustls::Error::InvalidCertificate(_) => Handshake::UntrustedServer,
            rustls::Error::AlertReceived(
                Alert::BadCertificate
                | Alert::CertificateExpired
                | Alert::CertificateRequired
                | Alert::CertificateUnknown
                | Alert::HandshakeFailure
                | Alert::UnknownCA,
            ) => Handshake::UntrustedClient,
            rustls::Error::InvalidMessage(_) => Handshake::NotTls,
            _ => Handshake::Other,
        })
    }
}

impl fmt::Display for Fault<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self.0, f)
    }
}

/// An error after which the same request may succeed.
pub fn retryable(code: ErrorCode, message: impl Into<String>) -> charthouse_model::Error {
    let mut error = charthouse_model::Error::new(code, message);
    error.retryable = true;
    error
}
