//! Finds who signed the text of a provenance file.

use std::collections::HashMap;

use charthouse_model::source::Signer;
use charthouse_value::format::hex;
use pgp::composed::CleartextSignedMessage;
use pgp::crypto::hash::HashAlgorithm::{Md5, Ripemd160, Sha1};
use pgp::packet::{Signature, SignatureVersion};
use pgp::types::{KeyDetails, KeyId};

use super::holder::{Holder, Key, is_valid_now};

const MESSAGE_START: &str = "-----BEGIN PGP SIGNED MESSAGE-----";
const SIGNATURE_START: &str = "-----BEGIN PGP SIGNATURE-----";
const SIGNATURE_END: &str = "-----END PGP SIGNATURE-----";

/// The signer and the signed text. The error says why no key counts as the signer.
pub fn verify(provenance: &str, holders: &[Holder]) -> Result<(Signer, String), String> {
    let lines = signed_block(provenance).ok_or("its provenance file has no signature")?;
    let message = parse(&lines).ok_or("its provenance file is damaged, or has a line that is not signed")?;
    let text = message.signed_text();
    let mut keys: HashMap<KeyId, Vec<Key<'_>>> = HashMap::new();
    for key in holders.iter().flat_map(Holder::keys) {
        keys.entry(key.details().legacy_key_id()).or_default().push(key);
    }
    let mut signatures = message.signatures().iter().filter_map(|signature| Some((signature, issuer(signature)?)));
    // As in Helm, the first signature by a key of the keyring decides.
    let (signature, id) = (signatures.clone().find(|(_, id)| keys.contains_key(id)).or_else(|| signatures.next()))
        .ok_or("its signature names no key, or is not of version 4 or 6")?;
    let of_key = |flaw: &str| format!("the key {} that signed it {flaw}", hex(id.as_ref()).to_uppercase());
    let copies = keys.get(&id).ok_or_else(|| of_key("is not among the keyring's keys"))?;
    if matches!(signature.hash_alg(), Some(Md5 | Sha1 | Ripemd160)) {
        return Err("its signature uses a weak hash".to_owned());
    }
    let key = copies.iter().find(|key| key.made(signature, text.as_bytes()));
    let key = key.ok_or("its provenance file was changed after it was signed, or its algorithm is not supported")?;
    key.may_sign().map_err(of_key)?;
    is_valid_now(signature).map_err(|flaw| format!("its signature {flaw}"))?;
    let mut signer = Signer::default();
    signer.identities = key.holder.identities();
    signer.fingerprint = hex(key.holder.primary.fingerprint().as_bytes()).to_uppercase();
    Ok((signer, text.replace("\r\n", "\n")))
}

/// Helm ignores the text around the block. Spaces at the end of a line are never signed.
fn signed_block(provenance: &str) -> Option<Vec<&str>> {
    let lines = provenance.trim_start_matches('\u{feff}').lines().map(|line| line.trim_end_matches([' ', '\t', '\r']));
    let mut lines: Vec<&str> = lines.skip_while(|line| *line != MESSAGE_START).collect();
    lines.truncate(lines.iter().position(|line| *line == SIGNATURE_END)? + 1);
    Some(lines)
}

fn parse(lines: &[&str]) -> Option<CleartextSignedMessage> {
    // `pgp` ends the text at any line of dashes, and skips what stands between that and the signature.
    lines[1..].iter().find(|line| line.starts_with("-----")).filter(|line| **line == SIGNATURE_START)?;
    CleartextSignedMessage::from_string(&(lines.join("\n") + "\n")).ok().map(|(message, _)| message)
}

/// A key's ID is the end of its fingerprint, and since version 6 the start.
fn issuer(signature: &Signature) -> Option<KeyId> {
    let fingerprint = signature.issuer_fingerprint().first().map(|fingerprint| fingerprint.as_bytes());
    let id = match signature.version() {
        SignatureVersion::V4 => fingerprint.and_then(<[u8]>::last_chunk::<8>),
        SignatureVersion::V6 => fingerprint.and_then(<[u8]>::first_chunk::<8>),
        _ => return None,
    };
    id.map(|&id| id.into()).or_else(|| signature.issuer_key_id().first().map(|&&id| id))
}
