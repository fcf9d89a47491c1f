//! X.509 certificates, with the fields and extensions that Go writes, in its order.

use charthouse_value::{Fault, Heap, Outcome};
use der::asn1::{Any, AnyRef, BitStringRef, OctetString, PrintableStringRef, UintRef};
use der::oid::AssociatedOid;
use der::oid::db::rfc4519::COMMON_NAME;
use der::oid::db::rfc5280::{ID_KP_CLIENT_AUTH, ID_KP_SERVER_AUTH};
use der::{Decode, Encode, Sequence, Tag, Tagged};
use rustc_hash::FxHashSet;
use sha2::{Digest, Sha256};
use x509_cert::attr::AttributeTypeAndValue;
use x509_cert::ext::Extension;
use x509_cert::ext::pkix::{
    AuthorityKeyIdentifier, BasicConstraints, ExtendedKeyUsage, KeyUsage, KeyUsages, SubjectAltName,
    SubjectKeyIdentifier,
};
use x509_cert::{AlgorithmIdentifier, SubjectPublicKeyInfo, Version};

use super::key::Key;
use super::{pem, too_long};
use crate::library::time::Civil;

/// `x509_cert::Certificate` holds no time before 1970, where a lifetime of over 292 years can end in Helm. It also sorts
/// the parts of a name, while a certificate must name its issuer byte for byte.
#[derive(Sequence)]
struct Certificate<'d> {
    body: Body<'d>,
    algorithm: AlgorithmIdentifier,
    signature: BitStringRef<'d>,
}

/// The part that is signed.
#[derive(Sequence)]
struct Body<'d> {
    #[asn1(context_specific = "0", optional = "true")]
    version: Option<Version>,
    serial_number: UintRef<'d>,
    algorithm: AlgorithmIdentifier,
    issuer: Any,
    validity: Validity,
    subject: Any,
    public_key: SubjectPublicKeyInfo,
    #[asn1(context_specific = "1", tag_mode = "IMPLICIT", optional = "true")]
    issuer_id: Option<BitStringRef<'d>>,
    #[asn1(context_specific = "2", tag_mode = "IMPLICIT", optional = "true")]
    subject_id: Option<BitStringRef<'d>>,
    #[asn1(context_specific = "3", optional = "true")]
    extensions: Option<Vec<Extension>>,
}

#[derive(Sequence)]
struct Validity {
    start: Any,
    end: Any,
}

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
    name: Any,
    alternative_names: Vec<u8>,
    key_id: Option<OctetString>,
    public_key: SubjectPublicKeyInfo,
}

impl Issuer {
    pub fn from_pem(heap: &Heap, text: &[u8]) -> Outcome<Self> {
        heap.spend(text.len())?;
        let block = pem::decode(text).ok_or_else(|| Fault::new("the certificate is not PEM"))?;
        let issuer = Self::from_der(block.contents());
        issuer.ok_or_else(|| Fault::new("the first PEM block is not a valid X.509 certificate"))
    }

    fn from_der(der: &[u8]) -> Option<Self> {
        let Certificate { body, algorithm, .. } = Certificate::from_der(der).ok()?;
        let extensions = body.extensions.unwrap_or_default();
        let mut seen = FxHashSet::default();
        let times = [body.validity.start.tag(), body.validity.end.tag()];
        let is_sound = body.algorithm == algorithm
            && [&body.issuer, &body.subject].iter().all(|name| name.tag() == Tag::Sequence)
            && times.iter().all(|tag| matches!(tag, Tag::UtcTime | Tag::GeneralizedTime))
            && extensions.iter().all(|extension| seen.insert(extension.extn_id.as_bytes()));
        let value = |id| Some(extensions.iter().find(|extension| extension.extn_id == id)?.extn_value.as_bytes());
        is_sound.then_some(Self {
            name: body.subject,
            alternative_names: value(SubjectAltName::OID).unwrap_or_default().to_vec(),
            key_id: value(SubjectKeyIdentifier::OID).map(OctetString::from_der).transpose().ok()?,
            public_key: body.public_key,
        })
    }

    pub fn check_key(&self, key: &Key) -> Outcome<()> {
        if key.public()? != self.public_key {
            return Err(Fault::new("the private key of the issuer does not belong to its certificate"));
        }
        Ok(())
    }
}

/// The subject and the alternative names of a certificate. None if it is not one.
pub fn certified_names(der: &[u8]) -> Option<[Vec<u8>; 2]> {
    Issuer::from_der(der).map(|certificate| [certificate.name.value().to_vec(), certificate.alternative_names])
}

impl Claims<'_> {
    /// The certificate of `key`, as PEM. Without an issuer it signs itself.
    pub fn sign(self, heap: &Heap, key: &Key, issuer: Option<(&Issuer, &Key)>) -> Outcome<Vec<u8>> {
        let (issuer, signer) = issuer.map_or((None, key), |(issuer, signer)| (Some(issuer), signer));
        let algorithm = signer.signature_algorithm()?;
        let body = self.body(key.public()?, issuer, algorithm.clone()).map_err(too_long)?;
        let signed = body.to_der().map_err(too_long)?;
        heap.check_length(signed.len())?;
        let signature = signer.sign(heap, &signed)?;
        let signature = BitStringRef::from_bytes(&signature).map_err(too_long)?;
        Ok(pem::encode("CERTIFICATE", Certificate { body, algorithm, signature }.to_der().map_err(too_long)?))
    }

    fn body(
        &self,
        public_key: SubjectPublicKeyInfo,
        issuer: Option<&Issuer>,
        algorithm: AlgorithmIdentifier,
    ) -> der::Result<Body<'_>> {
        let subject = self.subject()?;
        // Go takes a certificate with its issuer's name for self-signed, and leaves the issuer's key id out.
        let issuer_key_id = issuer.filter(|issuer| issuer.name != subject).and_then(|issuer| issuer.key_id.clone());
        Ok(Body {
            version: Some(Version::V3),
            serial_number: UintRef::new(&self.serial_number)?,
            algorithm,
            issuer: issuer.map_or(&subject, |issuer| &issuer.name).clone(),
            validity: Validity { start: time(self.validity[0])?, end: time(self.validity[1])? },
            subject,
            extensions: Some(self.extensions(public_key.subject_public_key.raw_bytes(), issuer_key_id)?),
            public_key,
            issuer_id: None,
            subject_id: None,
        })
    }

    fn subject(self) -> der::Result<Any> {
        if self.common_name.is_empty() {
            return Any::new(Tag::Sequence, []);
        }
        let tag = PrintableStringRef::new(self.common_name).map_or(Tag::Utf8String, |_| Tag::PrintableString);
        let attribute = AttributeTypeAndValue { oid: COMMON_NAME, value: Any::new(tag, self.common_name)? };
        Any::new(Tag::Sequence, Any::new(Tag::Set, attribute.to_der()?)?.to_der()?)
    }

    fn extensions(self, public_key: &[u8], issuer_key_id: Option<OctetString>) -> der::Result<Vec<Extension>> {
        let mut all = Vec::new();
        let mut add = |extn_id, critical, value: der::Result<Vec<u8>>| {
            OctetString::new(value?).map(|extn_value| all.push(Extension { extn_id, critical, extn_value }))
        };
        let usage = KeyUsages::DigitalSignature | KeyUsages::KeyEncipherment;
        let usage = if self.is_authority { usage | KeyUsages::KeyCertSign } else { usage };
        add(KeyUsage::OID, true, KeyUsage(usage).to_der())?;
        add(ExtendedKeyUsage::OID, false, ExtendedKeyUsage(vec![ID_KP_SERVER_AUTH, ID_KP_CLIENT_AUTH]).to_der())?;
        let constraints = BasicConstraints { ca: self.is_authority, path_len_constraint: None };
        add(BasicConstraints::OID, true, constraints.to_der())?;
        if self.is_authority {
            add(SubjectKeyIdentifier::OID, false, OctetString::new(&Sha256::digest(public_key)[..20])?.to_der())?;
        }
        if let key_identifier @ Some(_) = issuer_key_id.filter(|id| !id.is_empty()) {
            let authority = AuthorityKeyIdentifier { key_identifier, ..Default::default() };
            add(AuthorityKeyIdentifier::OID, false, authority.to_der())?;
        }
        if !self.alternative_names.is_empty() {
            let names = AnyRef::new(Tag::Sequence, self.alternative_names)?;
            add(SubjectAltName::OID, self.common_name.is_empty(), names.to_der())?;
        }
        Ok(all)
    }
}

fn time(seconds: i64) -> der::Result<Any> {
    let Civil { year, month, day, hour, minute, second } = Civil::from_seconds(seconds);
    let text = format!("{year:04}{month:02}{day:02}{hour:02}{minute:02}{second:02}Z").into_bytes();
    match year {
        1950..2050 => Any::new(Tag::UtcTime, &text[2..]),
        _ => Any::new(Tag::GeneralizedTime, text),
    }
}
