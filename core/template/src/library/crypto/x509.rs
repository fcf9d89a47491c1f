//! X.509 certificates, with the fields and extensions that Go writes, in its order.

use charthouse_value::{Fault, Heap, Outcome};
use rustc_hash::FxHashSet;
use sha2::{Digest, Sha256};

use super::der::{self, EXPLICIT, IMPLICIT, Reader, SEQUENCE};
use super::key::Key;
use super::pem;
use crate::library::time::Civil;

const COMMON_NAME: &[u8] = &[0x55, 4, 3];
const SUBJECT_KEY_ID: &[u8] = &[0x55, 0x1d, 14];
const KEY_USAGE: &[u8] = &[0x55, 0x1d, 15];
const ALTERNATIVE_NAMES: &[u8] = &[0x55, 0x1d, 17];
const BASIC_CONSTRAINTS: &[u8] = &[0x55, 0x1d, 19];
const AUTHORITY_KEY_ID: &[u8] = &[0x55, 0x1d, 35];
const EXTENDED_KEY_USAGE: &[u8] = &[0x55, 0x1d, 37];
const SERVER_AUTH: &[u8] = &[0x2b, 6, 1, 5, 5, 7, 3, 1];
const CLIENT_AUTH: &[u8] = &[0x2b, 6, 1, 5, 5, 7, 3, 2];

/// What a certificate is to say.
#[derive(Clone, Copy)]
pub struct Claims<'a> {
    pub common_name: &'a [u8],
    /// The elements of the list of alternative names.
    pub alternative_names: &'a [u8],
    pub serial_number: [u8; 16],
    /// The first and the last second of validity, since 1970.
    pub validity: [i64; 2],
    pub is_authority: bool,
}

/// What an existing certificate gives to those that it signs.
pub struct Issuer {
    /// The content of its subject.
    name: Vec<u8>,
    alternative_names: Vec<u8>,
    key_id: Vec<u8>,
    public: (Vec<u8>, Vec<u8>),
}

impl Issuer {
    pub fn from_pem(heap: &Heap, text: &[u8]) -> Outcome<Self> {
        heap.spend(text.len())?;
        let (_, der) = pem::decode(text).ok_or_else(|| Fault::new("the certificate is not PEM"))?;
        Self::from_der(&der).ok_or_else(|| Fault::new("the first PEM block is not a valid X.509 certificate"))
    }

    fn from_der(der: &[u8]) -> Option<Self> {
        let mut outer = Reader(der);
        let mut certificate = outer.enter(SEQUENCE).filter(|_| outer.is_empty())?;
        let mut fields = certificate.enter(SEQUENCE)?;
        let algorithm = certificate.content(SEQUENCE)?;
        certificate.content(der::BIT_STRING)?;
        if let Some(mut version) = fields.enter(EXPLICIT) {
            version.unsigned().filter(|number| matches!(number, [] | [1 | 2]))?;
        }
        let _serial_number = fields.unsigned()?;
        fields.content(SEQUENCE).filter(|&inner| inner == algorithm)?;
        let _issuer = fields.content(SEQUENCE)?;
        let mut validity = fields.enter(SEQUENCE)?;
        for _ in 0..2 {
            validity.content(der::UTC_TIME).or_else(|| validity.content(der::GENERALIZED_TIME))?;
        }
        let name = fields.content(SEQUENCE)?.to_vec();
        let mut key = fields.enter(SEQUENCE)?;
        let public = (key.content(SEQUENCE)?.to_vec(), key.content(der::BIT_STRING)?.get(1..)?.to_vec());
        let _unique_ids = (fields.content(IMPLICIT + 1), fields.content(IMPLICIT + 2));
        let extensions = fields.enter(EXPLICIT + 3).map_or(Some(Extensions::default()), Extensions::read)?;
        let alternative_names = extensions.alternative_names.to_vec();
        Some(Self { name, alternative_names, key_id: extensions.key_id.to_vec(), public })
    }

    pub fn check_key(&self, key: &Key) -> Outcome<()> {
        if key.public()? != self.public {
            return Err(Fault::new("the private key of the issuer does not belong to its certificate"));
        }
        Ok(())
    }
}

/// The subject and the alternative names of a certificate. None if it is not one.
pub fn certified_names(der: &[u8]) -> Option<[Vec<u8>; 2]> {
    Issuer::from_der(der).map(|certificate| [certificate.name, certificate.alternative_names])
}

/// Each is empty if the certificate does not have it.
#[derive(Default)]
struct Extensions<'d> {
    key_id: &'d [u8],
    alternative_names: &'d [u8],
}

impl<'d> Extensions<'d> {
    /// None if they are malformed.
    fn read(mut field: Reader<'d>) -> Option<Self> {
        let mut extensions = field.enter(SEQUENCE)?;
        let (mut seen, mut found) = (FxHashSet::default(), Self::default());
        while !extensions.is_empty() {
            let mut extension = extensions.enter(SEQUENCE)?;
            let oid = extension.content(der::OID).filter(|&oid| seen.insert(oid))?;
            let _is_critical = extension.content(der::BOOLEAN);
            let mut value = extension.enter(der::OCTET_STRING)?;
            match oid {
                SUBJECT_KEY_ID => found.key_id = value.content(der::OCTET_STRING)?,
                ALTERNATIVE_NAMES => found.alternative_names = value.0,
                _ => {}
            }
        }
        Some(found)
    }
}

impl Claims<'_> {
    /// The certificate of `key`, as PEM. Without an issuer it signs itself.
    pub fn sign(self, heap: &Heap, key: &Key, issuer: Option<(&Issuer, &Key)>) -> Outcome<Vec<u8>> {
        let subject = self.subject();
        let (issuer_name, issuer_key_id, signer) =
            issuer.map_or((&subject, &[][..], key), |(issuer, signer)| (&issuer.name, &issuer.key_id, signer));
        let (key_algorithm, public_key) = key.public()?;
        // Go takes a certificate with its issuer's name for self-signed, and leaves the issuer's key id out.
        let extensions = self.extensions(&public_key, if *issuer_name == subject { &[] } else { issuer_key_id });
        let algorithm = signer.signature_algorithm()?;
        let signed = der::sequence(&[
            &der::element(EXPLICIT, &[&der::integer(&[2])]),
            &der::integer(&self.serial_number),
            &algorithm,
            &der::sequence(&[issuer_name]),
            &der::sequence(&[&self.validity.map(time).concat()]),
            &der::sequence(&[&subject]),
            &der::sequence(&[&der::sequence(&[&key_algorithm]), &der::bits(&public_key)]),
            &der::element(EXPLICIT + 3, &[&der::sequence(&[&extensions])]),
        ]);
        heap.check_length(signed.len())?;
        let signature = der::bits(&signer.sign(heap, &signed)?);
        Ok(pem::encode("CERTIFICATE", &der::sequence(&[&signed, &algorithm, &signature])))
    }

    fn subject(self) -> Vec<u8> {
        if self.common_name.is_empty() {
            return Vec::new();
        }
        let is_printable = |byte: &u8| byte.is_ascii_alphanumeric() || b" '()+,-./:=?".contains(byte);
        let tag = if self.common_name.iter().all(is_printable) { der::PRINTABLE_STRING } else { der::UTF8_STRING };
        der::element(der::SET, &[&der::sequence(&[&der::oid(COMMON_NAME), &der::element(tag, &[self.common_name])])])
    }

    fn extensions(self, public_key: &[u8], issuer_key_id: &[u8]) -> Vec<u8> {
        let mut out = Vec::new();
        let mut add = |oid, is_critical: bool, value: Vec<u8>| {
            out.extend(der::sequence(&[
                &der::oid(oid),
                if is_critical { der::TRUE } else { &[] },
                &der::octets(&value),
            ]));
        };
        // The count of unused bits, then digital signature and key encipherment, and for a CA certificate signing.
        let usage = if self.is_authority { [2, 0b1010_0100] } else { [5, 0b1010_0000] };
        add(KEY_USAGE, true, der::element(der::BIT_STRING, &[&usage]));
        add(EXTENDED_KEY_USAGE, false, der::sequence(&[&der::oid(SERVER_AUTH), &der::oid(CLIENT_AUTH)]));
        add(BASIC_CONSTRAINTS, true, der::sequence(&[if self.is_authority { der::TRUE } else { &[] }]));
        if self.is_authority {
            add(SUBJECT_KEY_ID, false, der::octets(&Sha256::digest(public_key)[..20]));
        }
        if !issuer_key_id.is_empty() {
            add(AUTHORITY_KEY_ID, false, der::sequence(&[&der::element(IMPLICIT, &[issuer_key_id])]));
        }
        if !self.alternative_names.is_empty() {
            add(ALTERNATIVE_NAMES, self.common_name.is_empty(), der::sequence(&[self.alternative_names]));
        }
        out
    }
}

fn time(seconds: i64) -> Vec<u8> {
    let Civil { year, month, day, hour, minute, second } = Civil::from_seconds(seconds);
    let text = format!("{year:04}{month:02}{day:02}{hour:02}{minute:02}{second:02}Z").into_bytes();
    match year {
        1950..2050 => der::element(der::UTC_TIME, &[&text[2..]]),
        _ => der::element(der::GENERALIZED_TIME, &[&text]),
    }
}
