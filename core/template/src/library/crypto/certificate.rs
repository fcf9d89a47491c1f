//! The certificates that templates make. Many charts make one and then use a stored one, so each waits to be read.

use std::cell::Cell;
use std::net::IpAddr;

use charthouse_value::{Fault, Field, Heap, List, Outcome, Record, RecordType, Value};
use der::Encode;
use der::asn1::Ia5String;
use x509_cert::ext::pkix::name::GeneralName;

use super::cache::KeySource;
use super::generate::Kind;
use super::key::Key;
use super::x509::{Claims, Issuer};
use super::{pem, too_long};
use crate::Runtime;
use crate::function::Args;
use crate::library::time::Time;

const CERT: usize = 0;
const KEY: usize = 1;
/// A hidden field: true if the certificate was made here and signs itself, so that it is known to be a sound issuer.
const IS_OWN_ROOT: usize = 2;

const NANOS_PER_DAY: i64 = 86_400_000_000_000;

type KeyReader = fn(&Heap, &[u8]) -> Outcome<Key>;

pub static CERTIFICATE: RecordType = RecordType {
    pointer_name: "*sprig.certificate",
    fields: &[Field::new("Cert"), Field::new("Key")],
    display: None,
    display_needs_pointer: false,
    go_syntax: None,
    marshal: None,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Takes a name and days.
    Authority,
    /// Takes a name, addresses, DNS names and days.
    SelfSigned,
    /// Takes those and the issuer.
    Signed,
}

/// Checks the arguments and returns a certificate. One more argument than the role takes is the key to use.
pub fn issue<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>, role: Role) -> Outcome<Value<'a>> {
    let heap = runtime.heap;
    let (alternative_names, days, issuer, rest) = match role {
        Role::Authority => (Vec::new(), args.int(1), None, args.rest(2)),
        Role::SelfSigned => (alternative_names(heap, args.list(1), args.list(2))?, args.int(3), None, args.rest(4)),
        Role::Signed => {
            (alternative_names(heap, args.list(1), args.list(2))?, args.int(3), Some(args.record(4)), args.rest(5))
        }
    };
    heap.spend_bytes(args.str(0).len() + 1000)?;
    str::from_utf8(args.str(0)).map_err(|_| Fault::new("the common name is not UTF-8"))?;
    let source = KeySource::of_call(runtime);
    // The key of a certificate was checked when the certificate was made.
    let read_key: KeyReader = if source.is_imitating() { Key::imitating } else { Key::from_pem };
    // Reading an issuer now also keeps a long chain of unread certificates from being made by recursion.
    if let Some(issuer) = issuer
        && !issuer.field(IS_OWN_ROOT)?.is_true()
    {
        read_issuer(heap, issuer, read_key)?;
    }
    let given_key = rest.first().and_then(|key| key.as_str()).map(|text| Key::from_pem(heap, text)?.to_pem());
    let key = heap.alloc(Cell::new(given_key.transpose()?.map(|pem| heap.bytes(&pem))));

    // Helm's count of nanoseconds wraps around after 292 years.
    let end = Time::from_nanos(runtime.now() + i128::from(days.wrapping_mul(NANOS_PER_DAY)));
    let claims = Claims {
        common_name: args.str(0),
        alternative_names: heap.bytes(&alternative_names),
        serial_number: source.serial_number(),
        validity: [Time::now(runtime).seconds, end.seconds],
        is_authority: role == Role::Authority,
    };
    let compute = heap.alloc(move |field| {
        let key_pem = key.get().map_or_else(|| source.pem(Kind::Rsa2048), Ok)?;
        key.set(Some(key_pem));
        if field == KEY {
            return Ok(Value::Str(key_pem));
        }
        let issuer = issuer.map(|issuer| read_issuer(heap, issuer, read_key)).transpose()?;
        let pem = claims.sign(heap, &read_key(heap, key_pem)?, issuer.as_ref().map(|(cert, key)| (cert, key)))?;
        Ok(Value::string(heap, pem))
    });
    let values = [Value::Nil, Value::Nil, Value::Bool(issuer.is_none())];
    Ok(Value::Record(Record::lazy(heap, &CERTIFICATE, &values, compute)))
}

pub fn build_custom<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    let heap = runtime.heap;
    heap.spend_bytes((args.str(0).len() + args.str(1).len()) * 4)?;
    let cert = pem::decode_base64(args.str(0)).ok_or_else(|| Fault::new("the certificate is not base64"))?;
    let key = pem::decode_base64(args.str(1)).ok_or_else(|| Fault::new("the private key is not base64"))?;
    Issuer::from_pem(heap, &cert)?;
    Key::from_pem(heap, &key)?;
    let values = [Value::string(heap, cert), Value::string(heap, key), Value::Bool(false)];
    Ok(Value::Record(Record::new(heap, &CERTIFICATE, &values)))
}

fn read_issuer(heap: &Heap, record: Record<'_>, read_key: KeyReader) -> Outcome<(Issuer, Key)> {
    let issuer = Issuer::from_pem(heap, record.field(CERT)?.as_str().unwrap_or_default())?;
    let key = read_key(heap, record.field(KEY)?.as_str().unwrap_or_default())?;
    issuer.check_key(&key)?;
    Ok((issuer, key))
}

fn alternative_names(heap: &Heap, addresses: List<'_>, dns_names: List<'_>) -> Outcome<Vec<u8>> {
    let mut out = Vec::new();
    let mut add = |name: GeneralName| {
        let element = name.to_der().map_err(too_long)?;
        heap.spend_bytes(element.len() + 100)?;
        out.extend(element);
        heap.check_length(out.len())
    };
    for (index, name) in dns_names.iter().enumerate() {
        let name = name.as_str().and_then(|name| Ia5String::new(name).ok());
        let name = name.ok_or_else(|| Fault::new(format!("DNS name {} is not an ASCII string", index + 1)))?;
        add(GeneralName::DnsName(name))?;
    }
    for (index, address) in addresses.iter().enumerate() {
        let address = address.as_str().and_then(|text| str::from_utf8(text).ok()?.parse::<IpAddr>().ok());
        let unreadable = || Fault::new(format!("item {} of the addresses is not an IP address", index + 1));
        add(address.ok_or_else(unreadable)?.to_canonical().into())?;
    }
    Ok(out)
}
