//! Signs a text with a secret key.

use charthouse_model::source::Signing;
use charthouse_model::{Error, ErrorCode, Result};
use pgp::composed::{ArmorOptions, CleartextSignedMessage};
use pgp::crypto::hash::HashAlgorithm::Sha512;
use pgp::packet::{SignatureConfig, SignatureType, Subpacket, SubpacketData};
use pgp::types::{KeyVersion, Password, S2kParams, SecretParams, SigningKey, StringToKey, Timestamp};

use super::holder::Holder;
use crate::invalid;

pub fn sign(text: &str, holders: &[Holder], signing: &Signing) -> Result<String> {
    let name = &signing.key;
    let keys = named(holders, name)?.keys().filter(|key| key.may_sign().is_ok());
    let (key, secret) = (keys.filter_map(|key| key.secret()).find(|(_, secret)| !is_stub(secret)))
        .ok_or_else(|| invalid(format!("the keyring has no valid secret key of {name:?}")))?;
    let passphrase = signing.passphrase.as_deref().unwrap_or_default().into();
    clear_sign(text, key, &passphrase).map_err(|_| {
        if secret.is_encrypted() {
            Error::new(ErrorCode::Forbidden, format!("the passphrase of {name:?} is missing or wrong"))
        } else {
            invalid(format!("the secret key of {name:?} is damaged, or its algorithm is not supported"))
        }
    })
}

/// The holder that has this very name, or else the only one with it as a part of a name.
fn named<'h>(holders: &'h [Holder], name: &String) -> Result<&'h Holder> {
    let named: Vec<_> = holders.iter().filter(|it| it.identities().iter().any(|id| id.contains(name))).collect();
    match (named.iter().find(|holder| holder.identities().contains(name)), &named[..]) {
        (Some(holder), _) | (None, [holder]) => Ok(holder),
        _ => Err(invalid(format!("the keyring has {} keys with {name:?} in their name, not one", named.len()))),
    }
}

/// GnuPG writes a stub for a secret that is kept offline or on a card.
fn is_stub(secret: &SecretParams) -> bool {
    let SecretParams::Encrypted(secret) = secret else { return false };
    let (S2kParams::Cfb { s2k, .. } | S2kParams::MalleableCfb { s2k, .. }) = secret.string_to_key_params() else {
        return false;
    };
    matches!(s2k, StringToKey::Private { .. })
}

fn clear_sign(text: &str, key: &dyn SigningKey, passphrase: &Password) -> pgp::errors::Result<String> {
    let mut fields = vec![
        SubpacketData::SignatureCreationTime(Timestamp::now()),
        SubpacketData::IssuerFingerprint(key.fingerprint()),
    ];
    let mut config = if key.version() == KeyVersion::V6 {
        SignatureConfig::v6(rand::rngs::OsRng, SignatureType::Text, key.algorithm(), Sha512)?
    } else {
        fields.push(SubpacketData::IssuerKeyId(key.legacy_key_id()));
        SignatureConfig::v4(SignatureType::Text, key.algorithm(), Sha512)
    };
    config.hashed_subpackets = fields.into_iter().map(Subpacket::regular).collect::<Result<_, _>>()?;
    // `pgp` would sign spaces at the end of a line, which no reader counts.
    let lines: Vec<&str> = text.lines().map(|line| line.trim_end_matches([' ', '\t'])).collect();
    let message = CleartextSignedMessage::new(&lines.join("\n"), config, &Box::new(key), passphrase)?;
    message.to_armored_string(ArmorOptions::default())
}
