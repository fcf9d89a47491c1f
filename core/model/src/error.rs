use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Diagnostic, Severity};

/// The result of any Charthouse operation.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What kind of thing went wrong. Codes are stable; messages are not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorCode {
    /// An option is malformed, such as a release name or a Kubernetes version.
    InvalidRequest,
    /// A file or folder could not be read or written.
    Io,
    /// The bytes are not a sound chart archive.
    InvalidArchive,
    /// The chart's layout or metadata is wrong.
    InvalidChart,
    /// `Chart.yaml` names a dependency that `charts/` lacks.
    MissingDependency,
    /// The chart does not support the Kubernetes version.
    IncompatibleKubeVersion,
    /// A values file or `--set` string cannot be read or merged.
    InvalidValues,
    /// A schema is malformed, or one of its references cannot be resolved.
    InvalidSchema,
    /// The values do not meet a schema.
    SchemaViolation,
    /// A template does not parse.
    TemplateSyntax,
    /// A template failed as it ran.
    TemplateExecution,
    /// The chart refused its values through `fail` or `required`.
    ChartRefused,
    /// A template wrote something that is not a YAML map.
    InvalidManifest,
    /// One of the [`Limits`](crate::Limits) was reached.
    LimitExceeded,
    // Only clusters and sources give the codes from here to `Internal`, so the npm package leaves them out.
    /// The kubeconfig cannot be read, or its credentials cannot be had.
    InvalidKubeconfig,
    /// A server gave no answer: a refused or dropped connection, or a failed TLS handshake.
    Unreachable,
    /// A server answered that it is overloaded or failing.
    Unavailable,
    /// A server does not know the user, or the user lacks a right.
    Forbidden,
    /// An object, a namespace or a kind is not in the cluster, or a URL or a repository does not exist.
    NotFound,
    /// The API server refused an object as invalid.
    Rejected,
    /// Another field manager owns a field, or an object changed while it was written.
    Conflict,
    /// An object exists and does not belong to the release.
    NotOwned,
    /// There is no such release or revision.
    ReleaseNotFound,
    /// The release's name is in use.
    ReleaseExists,
    /// Another operation holds the release.
    ReleaseBusy,
    /// The release's record would be larger than 1 MiB, the most that a Secret holds.
    ReleaseTooLarge,
    /// A stored record cannot be read, or its state does not allow the operation.
    InvalidRelease,
    /// Another operation took the release over while this one ran.
    Superseded,
    /// Updating a CRD would drop a version in which objects are stored.
    UnsafeCrdUpdate,
    /// The post-renderer failed, or printed nothing.
    PostRendererFailed,
    /// A hook or a test failed.
    HookFailed,
    /// An object failed while it was awaited.
    NotReady,
    /// A repository or a registry has no such chart or version.
    ChartNotFound,
    /// An index, a registry's answer or a file of repositories or credentials is malformed.
    InvalidRepository,
    /// A download does not have the digest that was promised.
    DigestMismatch,
    /// A chart's provenance file is missing, or no trusted key signed the chart.
    VerificationFailed,
    /// `Chart.lock` was made for other dependencies than `Chart.yaml` has.
    StaleLock,
    /// A request or a wait ran out of time.
    Timeout,
    /// The caller cancelled the operation.
    Cancelled,
    /// A fault in Charthouse itself.
    Internal,
}

impl ErrorCode {
    /// The code as it appears in JSON, such as `invalid_values`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::InvalidRequest => "invalid_request",
            Self::Io => "io",
            Self::InvalidArchive => "invalid_archive",
            Self::InvalidChart => "invalid_chart",
            Self::MissingDependency => "missing_dependency",
            Self::IncompatibleKubeVersion => "incompatible_kube_version",
            Self::InvalidValues => "invalid_values",
            Self::InvalidSchema => "invalid_schema",
            Self::SchemaViolation => "schema_violation",
            Self::TemplateSyntax => "template_syntax",
            Self::TemplateExecution => "template_execution",
            Self::ChartRefused => "chart_refused",
            Self::InvalidManifest => "invalid_manifest",
            Self::LimitExceeded => "limit_exceeded",
            Self::InvalidKubeconfig => "invalid_kubeconfig",
            Self::Unreachable => "unreachable",
            Self::Unavailable => "unavailable",
            Self::Forbidden => "forbidden",
            Self::NotFound => "not_found",
            Self::Rejected => "rejected",
            Self::Conflict => "conflict",
            Self::NotOwned => "not_owned",
            Self::ReleaseNotFound => "release_not_found",
            Self::ReleaseExists => "release_exists",
            Self::ReleaseBusy => "release_busy",
            Self::ReleaseTooLarge => "release_too_large",
            Self::InvalidRelease => "invalid_release",
            Self::Superseded => "superseded",
            Self::UnsafeCrdUpdate => "unsafe_crd_update",
            Self::PostRendererFailed => "post_renderer_failed",
            Self::HookFailed => "hook_failed",
            Self::NotReady => "not_ready",
            Self::ChartNotFound => "chart_not_found",
            Self::InvalidRepository => "invalid_repository",
            Self::DigestMismatch => "digest_mismatch",
            Self::VerificationFailed => "verification_failed",
            Self::StaleLock => "stale_lock",
            Self::Timeout => "timeout",
            Self::Cancelled => "cancelled",
            Self::Internal => "internal",
        }
    }
}

impl fmt::Display for ErrorCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// The one error type of every surface.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Error {
    /// What kind of thing went wrong.
    pub code: ErrorCode,
    /// The cause and, where there is one, the place.
    pub message: String,
    /// Whether the same call may succeed later.
    pub retryable: bool,
    /// The places in the chart or the values that are at fault.
    pub diagnostics: Vec<Diagnostic>,
    /// What an operation on a release had done when it failed.
    #[cfg(feature = "release")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Box<crate::release::Outcome>>,
    /// What an operation on a release steers by, where the code is too coarse.
    #[cfg(feature = "release")]
    #[doc(hidden)]
    #[serde(skip)]
    pub cause: Option<crate::release::Cause>,
}

impl Error {
    /// An error that has no place in a file.
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
            retryable: false,
            diagnostics: Vec::new(),
            #[cfg(feature = "release")]
            outcome: None,
            #[cfg(feature = "release")]
            cause: None,
        }
    }

    #[cfg(feature = "release")]
    #[doc(hidden)]
    #[must_use]
    pub fn caused_by(self, cause: crate::release::Cause) -> Self {
        Self { cause: Some(cause), ..self }
    }

    /// An error whose message is that of its first error-level diagnostic, with its place.
    #[doc(hidden)]
    pub fn from_diagnostics(code: ErrorCode, diagnostics: Vec<Diagnostic>) -> Self {
        let mut errors = diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error);
        let first = errors.next().map_or_else(|| code.to_string(), Diagnostic::to_string);
        let message = match errors.count() {
            0 => first,
            more => format!("{first} (and {more} more)"),
        };
        Self { diagnostics, ..Self::new(code, message) }
    }

    /// An error with one diagnostic of the same code, which `place` completes.
    #[doc(hidden)]
    pub fn located(code: ErrorCode, message: impl Into<String>, place: impl FnOnce(Diagnostic) -> Diagnostic) -> Self {
        Self::from_diagnostics(code, vec![place(Diagnostic::error(code.as_str(), message))])
    }

    /// Its diagnostics, or else one that has its code and message.
    #[doc(hidden)]
    pub fn into_diagnostics(self) -> Vec<Diagnostic> {
        if self.diagnostics.is_empty() {
            vec![Diagnostic::error(self.code.as_str(), self.message)]
        } else {
            self.diagnostics
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
