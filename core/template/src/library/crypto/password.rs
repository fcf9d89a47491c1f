//! Password hashes, and passwords derived by the Master Password algorithm.

use base64::Engine;
use base64::alphabet::BCRYPT;
use base64::engine::general_purpose::{GeneralPurpose, NO_PAD};
use charthouse_value::{Fault, Heap, Outcome, Value};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use super::cache::KeySource;
use super::joined;
use crate::Runtime;
use crate::function::Args;
use crate::library::random::Stream;

const BCRYPT_COST: u32 = 10;
const BCRYPT_STEPS: usize = 900_000;
const BCRYPT_BASE64: GeneralPurpose = GeneralPurpose::new(&BCRYPT, NO_PAD);
const LONGEST_PASSWORD: usize = 72;
const SALT_IN_HASH: std::ops::Range<usize> = 7..29;

const SCRYPT_STEPS: usize = 2_500_000;
const SCRYPT_MEMORY: usize = 32 << 20;
const SCOPE: &[u8] = b"com.lyndir.masterpassword";

pub fn bcrypt<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    Ok(Value::string(runtime.heap, hash(runtime, args.str(0))?))
}

pub fn htpasswd<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    let user = args.str(0);
    // Helm returns the complaint as the result.
    if user.contains(&b':') {
        return joined(runtime, &[b"invalid username: ", user]);
    }
    joined(runtime, &[user, b":", hash(runtime, args.str(1))?.as_bytes()])
}

fn hash(runtime: &Runtime<'_>, password: &[u8]) -> Outcome<String> {
    // Helm returns the complaint as the hash.
    if password.len() > LONGEST_PASSWORD {
        return Ok("failed to encrypt string with bcrypt: bcrypt: password length exceeds 72 bytes".into());
    }
    let salt = Stream::of_call(runtime).array();
    runtime.heap.spend(BCRYPT_STEPS)?;
    Ok(match KeySource::of_call(runtime).imitate_hash(password) {
        Some(imitation) => written(salt, &imitation),
        None => salted_hash(password, salt),
    })
}

pub fn is_bcrypt_of(heap: &Heap, hash: &[u8], password: &[u8]) -> Outcome<bool> {
    let salt = hash.get(SALT_IN_HASH).and_then(|salt| BCRYPT_BASE64.decode(salt).ok()?.try_into().ok());
    let Some(salt) = salt else { return Ok(false) };
    heap.spend(BCRYPT_STEPS)?;
    Ok(salted_hash(password, salt).as_bytes() == hash)
}

fn salted_hash(password: &[u8], salt: [u8; 16]) -> String {
    let mut terminated = [password, b"\0"].concat();
    terminated.truncate(LONGEST_PASSWORD);
    written(salt, &bcrypt::bcrypt(BCRYPT_COST, salt, &terminated))
}

fn written(salt: [u8; 16], digest: &[u8]) -> String {
    format!("$2a${BCRYPT_COST}${}{}", BCRYPT_BASE64.encode(salt), BCRYPT_BASE64.encode(&digest[..23]))
}

pub fn derive<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    let (counter, password, user, site) = (args.int(0) as u32, args.str(2), args.str(3), args.str(4));
    let Some(shapes) = shapes(args.str(1)) else {
        // Helm returns the complaint as the password.
        return joined(runtime, &[b"cannot find password template ", args.str(1)]);
    };
    // scrypt hashes its salt once for every 32 of the 2048 bytes that it starts from.
    runtime.heap.spend(user.len().saturating_mul(8).saturating_add(SCRYPT_STEPS + password.len() + site.len()))?;
    runtime.heap.reserve::<u8>(SCRYPT_MEMORY)?;
    let scoped = |text: &[u8]| [SCOPE, &(text.len() as u32).to_be_bytes(), text].concat();
    let mut key = [0; 64];
    scrypt::Params::new(15, 8, 2)
        .ok()
        .and_then(|params| scrypt::scrypt(password, &scoped(user), &params, &mut key).ok())
        .ok_or_else(|| Fault::new("scrypt refused its parameters"))?;
    let mac = Hmac::<Sha256>::new(&key.into()).chain_update(scoped(site)).chain_update(counter.to_be_bytes());
    let seed = mac.finalize().into_bytes();
    let shapes = Vec::from_iter(shapes.split(' '));
    let shape = shapes[usize::from(seed[0]) % shapes.len()];
    let choose = |(class, &byte)| characters(class)[usize::from(byte) % characters(class).len()];
    Ok(Value::string(runtime.heap, Vec::from_iter(shape.bytes().zip(&seed[1..]).map(choose))))
}

/// The shapes that the algorithm defines for each type of password. A letter stands for a class of characters.
fn shapes(password_type: &[u8]) -> Option<&'static str> {
    Some(match password_type {
        b"maximum" => "anoxxxxxxxxxxxxxxxxx axxxxxxxxxxxxxxxxxno",
        b"long" => {
            "CvcvnoCvcvCvcv CvcvCvcvnoCvcv CvcvCvcvCvcvno CvccnoCvcvCvcv CvccCvcvnoCvcv CvccCvcvCvcvno CvcvnoCvccCvcv \
             CvcvCvccnoCvcv CvcvCvccCvcvno CvcvnoCvcvCvcc CvcvCvcvnoCvcc CvcvCvcvCvccno CvccnoCvccCvcv CvccCvccnoCvcv \
             CvccCvccCvcvno CvcvnoCvccCvcc CvcvCvccnoCvcc CvcvCvccCvccno CvccnoCvcvCvcc CvccCvcvnoCvcc CvccCvcvCvccno"
        }
        b"medium" => "CvcnoCvc CvcCvcno",
        b"short" => "Cvcn",
        b"basic" => "aaanaaan aannaaan aaannaaa",
        b"pin" => "nnnn",
        _ => return None,
    })
}

fn characters(class: u8) -> &'static [u8] {
    const ALL: &[u8] = b"AEIOUaeiouBCDFGHJKLMNPQRSTVWXYZbcdfghjklmnpqrstvwxyz0123456789!@#$%^&*()";
    match class {
        b'v' => &ALL[5..10],
        b'C' => &ALL[10..31],
        b'c' => &ALL[31..52],
        b'a' => &ALL[..52],
        b'n' => &ALL[52..62],
        b'o' => b"@&%?,=[]_:-+*$#!'^~;()/.",
        _ => ALL,
    }
}
