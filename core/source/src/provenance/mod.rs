//! Provenance files: a chart's metadata and digest, as text that is signed with OpenPGP.

mod holder;
mod keyring;
mod sign;
mod verify;

use std::path::Path;

use charthouse_model::source::{Archive, Keyring, Signer, Signing};
use charthouse_model::{Error, ErrorCode, Result};
use serde_json::json;

use crate::{archive, files, folders, invalid, yaml};

/// Between the metadata and the digests.
const SEPARATOR: &str = "\n...\n";

/// Who signed a provenance file, and its text. The inner error says why no key of the keyring counts as the signer.
pub fn read_provenance(provenance: &str, keyring: &[u8]) -> Result<Result<(Signer, String), String>> {
    Ok(verify::verify(provenance, &keyring::read(keyring)?))
}

/// Signs archives, and finds who signed them.
#[derive(Clone, Copy)]
pub struct Provenance {
    /// Whether the user's default keyring is out of bounds.
    pub in_memory: bool,
}

impl Provenance {
    fn read_keyring(&self, keyring: &Keyring) -> Result<Vec<u8>> {
        match keyring {
            Keyring::Text(text) => Ok(text.clone().into_bytes()),
            Keyring::Path(path) => files::read(Path::new(path)),
            _ if self.in_memory => Err(invalid("in memory there is no default keyring: name one")),
            _ => files::read(&folders::default_keyring()),
        }
    }

    pub fn signer_of(&self, archive: &Archive, keyring: &Keyring) -> Result<Signer> {
        let Archive { file_name, digest, .. } = archive;
        let failed = |why: &str| Error::new(ErrorCode::VerificationFailed, format!("cannot verify {file_name}: {why}"));
        let provenance = archive.provenance.as_deref().ok_or_else(|| failed("it has no provenance file"))?;
        let (signer, message) =
            read_provenance(provenance, &self.read_keyring(keyring)?)?.map_err(|why| failed(&why))?;
        let sums: serde_json::Value = message
            .split(SEPARATOR)
            .nth(1)
            .and_then(|sums| crate::typed_yaml::read(sums.as_bytes()).ok())
            .unwrap_or_default();
        // A chart that is pulled by its digest does not have the name under which it was signed.
        let signed_name = if archive.oci.is_some() { &archive::file_name(&archive.metadata) } else { file_name };
        match sums["files"][signed_name].as_str() {
            Some(signed) if signed == digest => Ok(signer),
            Some(signed) => Err(failed(&format!("its digest is {digest}, but {signed} was signed"))),
            None => Err(failed("its provenance file is for an archive of another name")),
        }
    }

    /// The text of an archive's provenance file.
    pub fn sign(&self, archive: &Archive, signing: &Signing) -> Result<String> {
        let holders = keyring::read(&self.read_keyring(&signing.keyring)?)?;
        let sums = json!({"files": {&archive.file_name: archive.digest}});
        let message = [yaml::write(&json!(archive.metadata))?, yaml::write(&sums)?].join(SEPARATOR.as_bytes());
        sign::sign(&String::from_utf8_lossy(&message), &holders, signing)
    }
}
