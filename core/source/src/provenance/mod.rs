//! Provenance files: a chart's metadata and digest, as text that is signed with OpenPGP.

mod key;
mod keyring;
mod packet;
mod sign;

use std::path::Path;

use charthouse_model::source::{Archive, Keyring, Signer, Signing};
use charthouse_model::{Error, ErrorCode, Result};
use serde_json::json;

use self::key::{Signature, field};
use self::keyring::Holder;
use crate::digest::hex;
use crate::{archive, files, folders, invalid, yaml};

const MESSAGE_START: &str = "-----BEGIN PGP SIGNED MESSAGE-----";
const SIGNATURE_START: &str = "-----BEGIN PGP SIGNATURE-----";
/// Between the metadata and the digests.
const SEPARATOR: &str = "\n...\n";

/// The signed lines and the signatures' packets.
fn split(provenance: &str) -> Option<(Vec<&str>, Vec<u8>)> {
    let lines = provenance.lines().map(|line| line.trim_end_matches([' ', '\t', '\r']));
    let mut lines = lines.skip_while(|line| *line != MESSAGE_START).skip_while(|line| !line.is_empty()).skip(1);
    let signed = lines.by_ref().take_while(|line| *line != SIGNATURE_START);
    let signed = signed.map(|line| line.strip_prefix("- ").unwrap_or(line)).collect();
    let armour: Vec<&str> = [SIGNATURE_START].into_iter().chain(lines).collect();
    Some((signed, packet::unarmour(&armour.join("\n")).filter(|data| !data.is_empty())?))
}

fn read_holders(data: &[u8]) -> Result<Vec<Holder<'_>>> {
    keyring::holders(data).ok_or_else(|| {
        let is_keybox = data.get(8..12) == Some(b"KBXf");
        let what = if is_keybox { "is a keybox" } else { "holds no OpenPGP keys" };
        invalid(format!("the keyring {what}: make one with `gpg --export`, or `gpg --export-secret-keys` to sign"))
    })
}

fn signer_of(holders: &[Holder<'_>], signatures: &[u8], text: &[u8]) -> Result<Signer, String> {
    let packets = packet::packets(signatures).unwrap_or_default().into_iter();
    let signatures = packets.filter(|(tag, _)| *tag == packet::SIGNATURE).filter_map(|(_, it)| Signature::read(it));
    let mut problem = "its signature is damaged, or not of version 4".to_owned();
    for signature in signatures.filter(|signature| signature.kind <= 1) {
        let id = hex(signature.issuer).to_uppercase();
        problem = format!("the key {id} that signed it is not among the keyring's RSA, ECDSA and Ed25519 keys");
        for (holder, standing) in holders.iter().flat_map(|holder| holder.keys_with(signature.issuer)) {
            problem = if signature.hash == key::SHA1 || key::hash_algorithm(signature.hash).is_none() {
                "its signature uses a weak or unknown hash".to_owned()
            } else if !standing.key.made(&signature, text) {
                "its provenance file was changed after it was signed".to_owned()
            } else if let Some(flaw) = standing.flaw {
                format!("the key {id} that signed it {flaw}")
            } else if keyring::has_ended(signature.seconds(field::CREATED), signature.seconds(field::LIFETIME)) {
                "its signature has expired".to_owned()
            } else {
                let mut signer = Signer::default();
                signer.identities = holder.identities();
                signer.fingerprint = hex(&holder.primary.fingerprint()).to_uppercase();
                return Ok(signer);
            };
        }
    }
    Err(problem)
}

/// Who signed a provenance file, and its text. The inner error says why no key of the keyring counts as the signer.
pub fn read_provenance(provenance: &str, keyring: &[u8]) -> Result<Result<(Signer, String), String>> {
    let Some((lines, signatures)) = split(provenance) else {
        return Ok(Err("its provenance file has no signature".to_owned()));
    };
    let signer = signer_of(&read_holders(keyring)?, &signatures, lines.join("\r\n").as_bytes());
    Ok(signer.map(|signer| (signer, lines.join("\n"))))
}

/// Signs archives, and finds who signed them.
#[derive(Clone, Copy)]
pub struct Provenance {
    /// Whether the user's default keyring is out of bounds.
    pub in_memory: bool,
}

impl Provenance {
    fn read_keyring(&self, keyring: &Keyring) -> Result<Vec<u8>> {
        let bytes = match keyring {
            Keyring::Text(text) => text.clone().into_bytes(),
            Keyring::Path(path) => files::read(Path::new(path))?,
            _ if self.in_memory => {
                return Err(invalid("in memory there is no default keyring: name one"));
            }
            _ => files::read(&folders::default_keyring())?,
        };
        let armoured = str::from_utf8(&bytes).ok().filter(|text| text.contains("-----BEGIN PGP "));
        Ok(armoured.and_then(packet::unarmour).unwrap_or(bytes))
    }

    pub fn signer_of(&self, archive: &Archive, keyring: &Keyring) -> Result<Signer> {
        let Archive { file_name, digest, .. } = archive;
        let failed = |why: &str| Error::new(ErrorCode::VerificationFailed, format!("cannot verify {file_name}: {why}"));
        let provenance = archive.provenance.as_deref().ok_or_else(|| failed("it has no provenance file"))?;
        let (signer, message) =
            read_provenance(provenance, &self.read_keyring(keyring)?)?.map_err(|why| failed(&why))?;
        let sums =
            message.split(SEPARATOR).nth(1).and_then(|sums| yaml::read(sums.as_bytes()).ok()).unwrap_or_default();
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
        let (name, keys) = (&signing.key, self.read_keyring(&signing.keyring)?);
        let holders = read_holders(&keys)?;
        let mut named: Vec<_> =
            holders.iter().filter(|it| it.identities().iter().any(|id| id.contains(name))).collect();
        if let Some(&same) = named.iter().find(|holder| holder.identities().contains(name)) {
            named = vec![same];
        }
        let [holder] = named[..] else {
            return Err(invalid(format!("the keyring has {} keys with {name:?} in their name, not one", named.len())));
        };
        let usable =
            holder.keys().into_iter().find(|standing| standing.flaw.is_none() && !standing.key.secret.is_empty());
        let key = usable.ok_or_else(|| invalid(format!("the keyring has no valid secret key of {name:?}")))?.key;

        let sums = json!({"files": {&archive.file_name: archive.digest}});
        let message = [yaml::write(&json!(archive.metadata))?, yaml::write(&sums)?].join(SEPARATOR.as_bytes());
        let message = String::from_utf8_lossy(&message);
        let lines: Vec<&str> = message.lines().map(|line| line.trim_end_matches([' ', '\t'])).collect();
        let signature = sign::sign(&key, signing.passphrase.as_deref(), lines.join("\r\n").as_bytes());
        let signature = signature.map_err(|refusal| match refusal {
            sign::Refusal::Passphrase => {
                Error::new(ErrorCode::Forbidden, format!("the passphrase of {name:?} is missing or wrong"))
            }
            sign::Refusal::Unusable => {
                invalid(format!("the secret key of {name:?} is damaged, or not protected with AES"))
            }
        })?;
        let escaped: String =
            lines.iter().flat_map(|line| [if line.starts_with('-') { "- " } else { "" }, line, "\n"]).collect();
        Ok(format!("{MESSAGE_START}\nHash: SHA512\n\n{escaped}{}", packet::armour_signature(&signature)))
    }
}
