//! One person's keys, and which of them may sign. `pgp` checks the arithmetic, and leaves these rules to its caller.

use std::cmp::Reverse;

use pgp::packet::{
    Packet, PublicKey, PublicSubkey, RevocationCode, SecretKey, SecretSubkey, Signature, SignatureType, SubpacketData,
    UserId,
};
use pgp::types::{ExpirationDuration, KeyDetails, KeyVersion, SecretParams, SigningKey, Tag, Timestamp};

/// A primary key with its names and subkeys.
pub struct Holder {
    pub primary: PublicKey,
    secret: Option<SecretKey>,
    /// The primary key's first.
    parts: Vec<Part>,
}

struct Part {
    subject: Subject,
    /// Those that follow it in the keyring, none of them checked yet.
    signatures: Vec<Signature>,
}

enum Subject {
    Primary,
    Name(UserId),
    Subkey(Box<(PublicSubkey, Option<SecretSubkey>)>),
}

/// What the primary key has really said of a part.
struct Statements<'h> {
    /// The newest.
    binding: Option<&'h Signature>,
    is_revoked: bool,
}

/// The primary key or a subkey.
#[derive(Clone, Copy)]
pub struct Key<'h> {
    pub holder: &'h Holder,
    part: &'h Part,
}

impl Holder {
    pub fn new(primary: PublicKey, secret: Option<SecretKey>) -> Self {
        Self { primary, secret, parts: vec![Part { subject: Subject::Primary, signatures: Vec::new() }] }
    }

    pub fn add(&mut self, packet: Packet) {
        let subject = match packet {
            Packet::UserId(name) => Subject::Name(name),
            Packet::PublicSubkey(key) => Subject::Subkey(Box::new((key, None))),
            Packet::SecretSubkey(key) => Subject::Subkey(Box::new((key.public_key().clone(), Some(key)))),
            Packet::Signature(signature) => {
                // A key's revocation counts wherever it stands, as when its file is appended to the key's.
                let at = if signature.typ() == Some(SignatureType::KeyRevocation) { 0 } else { self.parts.len() - 1 };
                return self.parts[at].signatures.push(signature);
            }
            _ => return,
        };
        self.parts.push(Part { subject, signatures: Vec::new() });
    }

    /// The primary key, then the subkeys.
    pub fn keys(&self) -> impl Iterator<Item = Key<'_>> {
        let keys = self.parts.iter().filter(|part| !matches!(part.subject, Subject::Name(_)));
        keys.map(|part| Key { holder: self, part })
    }

    /// Its names, but not those that are revoked.
    pub fn identities(&self) -> Vec<String> {
        let current = self.names().filter(|(_, said)| !said.is_revoked);
        current.map(|(name, _)| String::from_utf8_lossy(name.id()).into_owned()).collect()
    }

    fn names(&self) -> impl Iterator<Item = (&UserId, Statements<'_>)> {
        let names = self.parts.iter().filter_map(|part| match &part.subject {
            Subject::Name(name) => Some((name, self.statements(part))),
            _ => None,
        });
        names.filter(|(_, said)| said.binding.is_some() || said.is_revoked)
    }

    fn statements<'h>(&self, part: &'h Part) -> Statements<'h> {
        let primary = &self.primary;
        let is_own = |signature: &&Signature| match &part.subject {
            Subject::Primary => signature.verify_key(primary).is_ok(),
            Subject::Name(name) => signature.verify_certification(primary, Tag::UserId, name).is_ok(),
            Subject::Subkey(subkey) => signature.verify_subkey_binding(primary, &subkey.0).is_ok(),
        };
        let (revocations, bindings): (Vec<_>, Vec<_>) =
            part.signatures.iter().filter(is_own).partition(|signature| is_revocation(signature));
        // A revocation can expire, unless the key was stolen.
        let is_in_force = |revocation: &Signature| {
            revocation.revocation_reason_code() == Some(&RevocationCode::KeyCompromised)
                || !has_ended(created(revocation), revocation.signature_expiration_time())
        };
        Statements {
            binding: bindings.into_iter().min_by_key(|binding| Reverse(created(binding))),
            is_revoked: revocations.into_iter().any(is_in_force),
        }
    }

    /// Before version 6, a key's uses and lifetime stand in the signature of its main name.
    fn statements_of_primary(&self) -> Statements<'_> {
        let direct = self.statements(&self.parts[0]);
        // Helm cannot check a revocation by another key, whom the owner may have appointed, and so drops the holder.
        let is_foreign = |it: &Signature| is_revocation(it) && it.verify_key(&self.primary).is_err();
        let is_revoked = direct.is_revoked || self.parts[0].signatures.iter().any(is_foreign);
        let main_name = self.names().map(|(_, said)| said).max_by_key(|said| {
            (!said.is_revoked, said.binding.map(|binding| (binding.is_primary(), created(binding))))
        });
        match main_name {
            _ if self.primary.version() == KeyVersion::V6 => Statements { is_revoked, ..direct },
            Some(name) => Statements { is_revoked: is_revoked || name.is_revoked, ..name },
            None => Statements { is_revoked, binding: None },
        }
    }
}

impl<'h> Key<'h> {
    fn subkey(self) -> Option<&'h (PublicSubkey, Option<SecretSubkey>)> {
        if let Subject::Subkey(subkey) = &self.part.subject { Some(subkey) } else { None }
    }

    pub fn details(self) -> &'h dyn KeyDetails {
        self.subkey().map_or(&self.holder.primary, |(public, _)| public)
    }

    pub fn secret(self) -> Option<(&'h dyn SigningKey, &'h SecretParams)> {
        match self.subkey() {
            Some((_, secret)) => secret.as_ref().map(|key| (key as _, key.secret_params())),
            None => self.holder.secret.as_ref().map(|key| (key as _, key.secret_params())),
        }
    }

    pub fn made(self, signature: &Signature, text: &[u8]) -> bool {
        match self.subkey() {
            Some((public, _)) => signature.verify(public, text).is_ok(),
            None => signature.verify(&self.holder.primary, text).is_ok(),
        }
    }

    /// The error completes "the key ...".
    pub fn may_sign(self) -> Result<(), &'static str> {
        let primary = &self.holder.primary;
        let mut binding = self.holder.statements_of_primary().current_binding(primary)?;
        if let Some((subkey, _)) = self.subkey() {
            binding = self.holder.statements(self.part).current_binding(subkey)?;
            // Without this, anyone could bind another's subkey, and be named as the signer of what it signs.
            let consents = binding.embedded_signature().is_some_and(|consent| {
                consent.verify_primary_key_binding(subkey, primary).is_ok() && is_valid_now(consent).is_ok()
            });
            if binding.key_flags().sign() && !consents {
                return Err("is a subkey that has not signed its primary key");
            }
        }
        binding.key_flags().sign().then_some(()).ok_or("is not for signing")
    }
}

impl<'h> Statements<'h> {
    fn current_binding(self, key: &impl KeyDetails) -> Result<&'h Signature, &'static str> {
        if self.is_revoked {
            return Err("is revoked");
        }
        let binding = self.binding.ok_or("is not signed by its owner")?;
        is_current(key.created_at().as_secs(), binding.key_expiration_time())?;
        is_valid_now(binding).map(|()| binding)
    }
}

/// Apart from who made it. The error completes "the signature ...".
pub fn is_valid_now(signature: &Signature) -> Result<(), &'static str> {
    // A signer marks a condition as critical so that those who do not know it refuse. `pgp` lets these two kinds pass.
    let mut signed = signature.config().into_iter().flat_map(|config| config.hashed_subpackets());
    if signed
        .any(|it| it.is_critical && matches!(it.data, SubpacketData::Notation(_) | SubpacketData::Experimental(..)))
    {
        return Err("has an unknown critical notation");
    }
    is_current(created(signature), signature.signature_expiration_time())
}

fn is_current(start: u32, lifetime: Option<ExpirationDuration>) -> Result<(), &'static str> {
    if start > Timestamp::now().as_secs() {
        return Err("is dated in the future");
    }
    if has_ended(start, lifetime) { Err("has expired") } else { Ok(()) }
}

fn has_ended(start: u32, lifetime: Option<ExpirationDuration>) -> bool {
    let seconds = lifetime.and_then(ExpirationDuration::as_secs);
    seconds.is_some_and(|seconds| start.saturating_add(seconds) < Timestamp::now().as_secs())
}

fn created(signature: &Signature) -> u32 {
    signature.created().map_or(0, Timestamp::as_secs)
}

fn is_revocation(signature: &Signature) -> bool {
    use SignatureType::{CertRevocation, KeyRevocation, SubkeyRevocation};
    matches!(signature.typ(), Some(KeyRevocation | SubkeyRevocation | CertRevocation))
}
