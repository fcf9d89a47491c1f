//! Signs with a secret key.

use aes::cipher::{BlockCipherEncrypt, KeyInit};
use p256::ecdsa::signature::hazmat::PrehashSigner;
use ring::digest;
use ring::signature::Ed25519KeyPair;
use rsa::BoxedUint;

use super::key::{Curve, Key, Material, SHA512, covered, field, hash_algorithm, on_curve};
use super::packet::{self, Reader, padded, write_integer};

const TEXT_SIGNATURE: u8 = 1;
/// A secret that is encrypted, and ends in its SHA-1.
const PROTECTED: u8 = 254;
const ITERATED_AND_SALTED: u8 = 3;

pub enum Refusal {
    Passphrase,
    Unusable,
}

/// The packet of a signature of canonical text.
pub fn sign(key: &Key<'_>, passphrase: Option<&str>, text: &[u8]) -> Result<Vec<u8>, Refusal> {
    let secret = match key.secret {
        [0, plain @ ..] => plain.to_vec(),
        [PROTECTED, protected @ ..] => unlock(protected, passphrase.ok_or(Refusal::Passphrase)?.as_bytes())?,
        _ => return Err(Refusal::Unusable),
    };
    let (fingerprint, now) = (key.fingerprint(), (jiff::Timestamp::now().as_second() as u32).to_be_bytes());
    let fields = [
        &[5, field::CREATED][..],
        &now,
        &[9, field::ISSUER],
        &fingerprint[12..],
        &[22, field::ISSUER_FINGERPRINT, 4],
        &fingerprint,
    ]
    .concat();
    let head = [&[4, TEXT_SIGNATURE, key.algorithm, SHA512, 0, fields.len() as u8][..], &fields].concat();
    let hashed = digest::digest(&digest::SHA512, &covered(text, &head));
    let numbers = numbers(key, Reader(&secret), hashed.as_ref()).ok_or(Refusal::Unusable)?;
    Ok(packet::packet(packet::SIGNATURE, &[&head[..], &[0, 0], &hashed.as_ref()[..2], &numbers].concat()))
}

fn numbers(key: &Key<'_>, mut secret: Reader<'_>, hashed: &[u8]) -> Option<Vec<u8>> {
    let pair = match key.material {
        Material::Rsa { modulus, exponent } => {
            let number = BoxedUint::from_be_slice_vartime;
            let (private, primes) = (secret.integer()?, vec![number(secret.integer()?), number(secret.integer()?)]);
            let key = rsa::PrivateKey::from_components(number(modulus), number(exponent), number(private), primes);
            return Some(write_integer(&key.ok()?.sign(rsa::Pkcs1v15Sign::new::<sha2::Sha512>(), hashed).ok()?));
        }
        Material::Ecdsa { curve, .. } => on_curve!(curve, ecdsa, size, {
            let key = ecdsa::SigningKey::from_slice(&padded(secret.integer()?, size)?).ok()?;
            let signature: ecdsa::Signature = key.sign_prehash(hashed).ok()?;
            signature.to_bytes().to_vec()
        }),
        Material::Ed25519(point) => {
            let key = Ed25519KeyPair::from_seed_and_public_key(&padded(secret.integer()?, 32)?, point).ok()?;
            key.sign(hashed).as_ref().to_vec()
        }
    };
    Some(pair.chunks(pair.len() / 2).flat_map(write_integer).collect())
}

fn unlock(protected: &[u8], passphrase: &[u8]) -> Result<Vec<u8>, Refusal> {
    let plain = decrypt(Reader(protected), passphrase).ok_or(Refusal::Unusable)?;
    let (secret, check) = plain.split_last_chunk::<20>().ok_or(Refusal::Unusable)?;
    let is_right = digest::digest(&digest::SHA1_FOR_LEGACY_USE_ONLY, secret).as_ref() == check;
    if is_right { Ok(secret.to_vec()) } else { Err(Refusal::Passphrase) }
}

fn decrypt(mut reader: Reader<'_>, passphrase: &[u8]) -> Option<Vec<u8>> {
    let &[cipher @ 7..=9, ITERATED_AND_SALTED, hash] = reader.take(3)? else { return None };
    let (salted, count) = ([reader.take(8)?, passphrase].concat(), reader.number(1)?);
    let count = ((16 + (count & 15)) << ((count >> 4) + 6)).max(salted.len());
    let size = 16 + 8 * usize::from(cipher - 7);
    let (mut key, repeated) = (Vec::new(), salted.repeat(1024));
    for zeros in [&[][..], &[0]] {
        if key.len() < size {
            let mut context = digest::Context::new(hash_algorithm(hash)?);
            context.update(zeros);
            (0..count / repeated.len()).for_each(|_| context.update(&repeated));
            context.update(&repeated[..count % repeated.len()]);
            key.extend(context.finish().as_ref());
        }
    }
    match size {
        16 => feedback(&aes::Aes128::new_from_slice(&key[..size]).ok()?, reader.0),
        24 => feedback(&aes::Aes192::new_from_slice(&key[..size]).ok()?, reader.0),
        _ => feedback(&aes::Aes256::new_from_slice(&key[..size]).ok()?, reader.0),
    }
}

/// Decrypts in CFB mode. The data starts with the initial vector.
fn feedback(cipher: &impl BlockCipherEncrypt<BlockSize = aes::cipher::consts::U16>, data: &[u8]) -> Option<Vec<u8>> {
    let mut plain = Vec::new();
    for (previous, block) in data.chunks(16).zip(data.get(16..)?.chunks(16)) {
        let mut stream = aes::Block::try_from(previous).ok()?;
        cipher.encrypt_block(&mut stream);
        plain.extend(block.iter().zip(stream).map(|(byte, mask)| byte ^ mask));
    }
    Some(plain)
}
