//! Signing and verifying.

use std::fmt;

use serde::{Deserialize, Serialize};

/// OpenPGP keys, as `gpg --export` or `gpg --export-secret-keys` writes them.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Keyring {
    /// `pubring.gpg`, else `pubring.kbx`, in `GNUPGHOME` or `~/.gnupg`.
    #[default]
    Default,
    /// A file: binary, armoured or a keybox.
    Path(String),
    /// Armoured text.
    Text(String),
}

/// Shows no key.
impl fmt::Debug for Keyring {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Default => f.write_str("Default"),
            Self::Path(path) => f.debug_tuple("Path").field(path).finish(),
            Self::Text(_) => f.debug_tuple("Text").finish_non_exhaustive(),
        }
    }
}

/// Which key signs a chart.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[cfg_attr(feature = "schema", schemars(extend("required" = ["key"])))]
#[non_exhaustive]
pub struct Signing {
    /// A part of the key's user ID.
    pub key: String,
    /// The secret keys.
    pub keyring: Keyring,
    /// What unlocks the key.
    pub passphrase: Option<String>,
}

/// Shows no passphrase.
impl fmt::Debug for Signing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Signing").field("key", &self.key).finish_non_exhaustive()
    }
}

/// Which archive on disk to check.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[cfg_attr(feature = "schema", schemars(extend("required" = ["path"])))]
#[non_exhaustive]
pub struct VerifyRequest {
    /// The path of a `.tgz`, beside which is its `.prov`.
    pub path: String,
    /// The public keys to trust.
    pub keyring: Keyring,
}

/// Who signed a chart.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Signer {
    /// The key's user IDs.
    pub identities: Vec<String>,
    /// The primary key's fingerprint, in upper-case hexadecimal.
    pub fingerprint: String,
}
