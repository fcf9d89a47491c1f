//! The keys of a keyring, with what their own signatures say of them.

use super::key::{Key, Signature, field};
use super::packet::{self, PUBLIC_KEY, PUBLIC_SUBKEY, SECRET_KEY, SECRET_SUBKEY, SIGNATURE, USER_ID};

const CERTIFICATIONS: std::ops::RangeInclusive<u8> = 0x10..=0x13;
const SUBKEY_BINDING: u8 = 0x18;
const PRIMARY_BINDING: u8 = 0x19;
const DIRECT: u8 = 0x1F;
const REVOCATIONS: [u8; 3] = [0x20, 0x28, 0x30];
const MAY_SIGN: u8 = 2;

/// A part of a person's key, with the signatures that follow it.
struct Part<'d> {
    tag: u8,
    content: &'d [u8],
    signatures: Vec<Signature<'d>>,
}

/// A primary key with its names and subkeys.
pub struct Holder<'d> {
    pub primary: Key<'d>,
    /// The primary key's part first.
    parts: Vec<Part<'d>>,
}

/// A key of a holder, and why it may not sign, if so.
pub struct Standing<'d> {
    pub key: Key<'d>,
    pub flaw: Option<&'static str>,
}

pub fn holders(data: &[u8]) -> Option<Vec<Holder<'_>>> {
    let mut groups: Vec<Vec<Part<'_>>> = Vec::new();
    for (tag, content) in packet::packets(data)? {
        let part = Part { tag, content, signatures: Vec::new() };
        match tag {
            PUBLIC_KEY | SECRET_KEY => groups.push(vec![part]),
            SIGNATURE => groups.last_mut()?.last_mut()?.signatures.extend(Signature::read(content)),
            USER_ID | PUBLIC_SUBKEY | SECRET_SUBKEY => groups.last_mut()?.push(part),
            _ => {}
        }
    }
    Some(groups.into_iter().filter_map(|parts| Some(Holder { primary: Key::read(parts[0].content)?, parts })).collect())
}

pub fn has_ended(start: usize, lifetime: usize) -> bool {
    lifetime != 0 && (start as i64 + lifetime as i64) < jiff::Timestamp::now().as_second()
}

impl<'d> Holder<'d> {
    /// The signatures on a part that the primary key really made.
    fn own<'h>(&'h self, part: &'h Part<'d>) -> Vec<&'h Signature<'d>> {
        let subject = match part.tag {
            USER_ID => [&[0xB4][..], &(part.content.len() as u32).to_be_bytes(), part.content].concat(),
            PUBLIC_SUBKEY | SECRET_SUBKEY => Key::read(part.content).map(|key| key.framed()).unwrap_or_default(),
            _ => Vec::new(),
        };
        let (data, fingerprint) = ([self.primary.framed(), subject].concat(), self.primary.fingerprint());
        let claimed = part.signatures.iter().filter(|signature| fingerprint.ends_with(signature.issuer));
        claimed.filter(|signature| self.primary.made(signature, &data)).collect()
    }

    /// Each name that is not revoked, with its signatures.
    fn names(&self) -> impl Iterator<Item = (&'d [u8], Vec<&Signature<'d>>)> {
        let names = self.parts.iter().filter(|part| part.tag == USER_ID).map(|part| (part.content, self.own(part)));
        names.filter(|(_, signatures)| {
            let latest = signatures.iter().max_by_key(|signature| signature.seconds(field::CREATED));
            latest.is_some_and(|signature| CERTIFICATIONS.contains(&signature.kind))
        })
    }

    pub fn identities(&self) -> Vec<String> {
        self.names().map(|(name, _)| String::from_utf8_lossy(name).into_owned()).collect()
    }

    /// The keys that have an ID. No signature is checked for a holder that has none, as a keyring can be large.
    pub fn keys_with(&self, id: &[u8]) -> Vec<(&Self, Standing<'d>)> {
        let has_id = |key: &Key<'_>| key.fingerprint().ends_with(id);
        let is_here = self.parts.iter().filter_map(|part| Key::read(part.content)).any(|key| has_id(&key));
        let keys = if is_here { self.keys() } else { Vec::new() };
        keys.into_iter().filter(|standing| has_id(&standing.key)).map(|standing| (self, standing)).collect()
    }

    /// The primary key, then the subkeys.
    pub fn keys(&self) -> Vec<Standing<'d>> {
        let mut statements = self.own(&self.parts[0]);
        let certifications = self.names().flat_map(|(_, signatures)| signatures);
        statements.extend(certifications.filter(|signature| CERTIFICATIONS.contains(&signature.kind)));
        let inherited = end_of(&self.primary, &statements);
        let keys = self.parts.iter().filter(|part| part.tag != USER_ID).filter_map(|part| {
            let key = Key::read(part.content)?;
            let is_primary = matches!(part.tag, PUBLIC_KEY | SECRET_KEY);
            let own = if is_primary { statements.clone() } else { self.own(part) };
            let flags = latest(&own).and_then(|signature| signature.field(field::KEY_FLAGS)?.first().copied());
            let misuse = flags.is_some_and(|flags| flags & MAY_SIGN == 0).then_some("is not for signing");
            let flaw = inherited.or_else(|| end_of(&key, &own)).or(misuse).or_else(|| {
                let agrees = is_primary || latest(&own).is_some_and(|binding| self.is_accepted_by(&key, binding));
                (!agrees).then_some("is a subkey that has not signed its primary key")
            });
            Some(Standing { flaw, key })
        });
        keys.collect()
    }

    /// Without this, anyone could bind another's subkey, and be named as the signer of what it signs.
    fn is_accepted_by(&self, subkey: &Key<'_>, binding: &Signature<'_>) -> bool {
        let answer = Signature::read(binding.embedded).filter(|answer| answer.kind == PRIMARY_BINDING);
        answer.is_some_and(|answer| subkey.made(&answer, &[self.primary.framed(), subkey.framed()].concat()))
    }
}

fn latest<'s, 'd>(statements: &[&'s Signature<'d>]) -> Option<&'s Signature<'d>> {
    let is_binding = |kind| CERTIFICATIONS.contains(&kind) || kind == SUBKEY_BINDING || kind == DIRECT;
    let bindings = statements.iter().copied().filter(|signature| is_binding(signature.kind));
    bindings.max_by_key(|signature| (signature.kind != DIRECT, signature.seconds(field::CREATED)))
}

fn end_of(key: &Key<'_>, statements: &[&Signature<'_>]) -> Option<&'static str> {
    if statements.iter().any(|signature| REVOCATIONS.contains(&signature.kind)) {
        return Some("is revoked");
    }
    match latest(statements) {
        None => Some("is not signed by its owner"),
        Some(binding) => has_ended(key.created, binding.seconds(field::KEY_LIFETIME)).then_some("has expired"),
    }
}
