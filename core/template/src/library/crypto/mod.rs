//! Keys, certificates, password hashes and ciphers.

mod cache;
mod certificate;
mod cipher;
mod curve;
#[cfg(feature = "aws-lc")]
mod fermat;
mod generate;
mod key;
mod password;
mod pem;
mod pkcs1;
mod prime;
mod stand_in;
mod x509;

use charthouse_value::{Fault, ListType, Outcome, Value};

pub use self::cache::KeyCache;
use self::cache::KeySource;
use self::certificate::{CERTIFICATE, Role, issue};
use self::generate::Kind;
pub use self::password::is_bcrypt_of;
pub use self::pem::decode_base64;
pub use self::x509::certified_names;
use crate::Runtime;
use crate::function::Param::Str;
use crate::function::{Args, Function, Param};

const LIST: Param = Param::List(ListType::Any);
const DAYS: Param = Param::INT;
const ISSUER: Param = Param::Record(&CERTIFICATE);

pub static FUNCTIONS: &[Function] = &[
    Function::new("buildCustomCert", &[Str, Str], certificate::build_custom),
    Function::new("decryptAES", &[Str, Str], cipher::decrypt),
    Function::new("derivePassword", &[Param::Uint32, Str, Str, Str, Str], password::derive),
];

pub static RANDOM_FUNCTIONS: &[Function] = &[
    Function::new("bcrypt", &[Str], password::bcrypt),
    Function::new("encryptAES", &[Str, Str], cipher::encrypt),
    Function::new("genCA", &[Str, DAYS], |runtime, args| issue(runtime, args, Role::Authority)),
    Function::new("genCAWithKey", &[Str, DAYS, Str], |runtime, args| issue(runtime, args, Role::Authority)),
    Function::new("genPrivateKey", &[Str], private_key),
    Function::new("genSelfSignedCert", &[Str, LIST, LIST, DAYS], |runtime, args| {
        issue(runtime, args, Role::SelfSigned)
    }),
    Function::new("genSelfSignedCertWithKey", &[Str, LIST, LIST, DAYS, Str], |runtime, args| {
        issue(runtime, args, Role::SelfSigned)
    }),
    Function::new("genSignedCert", &[Str, LIST, LIST, DAYS, ISSUER], |runtime, args| {
        issue(runtime, args, Role::Signed)
    }),
    Function::new("genSignedCertWithKey", &[Str, LIST, LIST, DAYS, ISSUER, Str], |runtime, args| {
        issue(runtime, args, Role::Signed)
    }),
    Function::new("htpasswd", &[Str, Str], password::htpasswd),
];

fn private_key<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    let kind = match args.str(0) {
        b"" | b"rsa" => Kind::Rsa4096,
        b"dsa" => Kind::Dsa,
        b"ecdsa" => Kind::Ecdsa,
        b"ed25519" => Kind::Ed25519,
        // Helm returns the complaint as the key.
        other => return joined(runtime, &[b"Unknown type ", other]),
    };
    KeySource::of_call(runtime).pem(kind).map(Value::Str)
}

/// Writing DER fails only for an element of 4 GB.
fn too_long(_: der::Error) -> Fault {
    Fault::new("the key or certificate is too long")
}

fn joined<'a>(runtime: &Runtime<'a>, parts: &[&[u8]]) -> Outcome<Value<'a>> {
    runtime.build_string(|out| {
        parts.iter().for_each(|part| out.extend_from_slice(part));
        Ok(())
    })
}
