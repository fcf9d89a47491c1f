//! AES-256 in CBC mode, as base64 with the initialisation vector first.

use aes::cipher::{BlockModeDecrypt, BlockModeEncrypt, KeyIvInit};
use aes::{Aes256, Block};
use base64::Engine;
use charthouse_value::{Fault, Outcome, Value};

use super::pem::{BASE64, decode_base64};
use crate::Runtime;
use crate::function::Args;
use crate::library::random::Stream;

const BLOCK: usize = 16;

/// Helm derives nothing: the key is the password, cut or padded with zeros.
fn key(password: &[u8]) -> [u8; 32] {
    std::array::from_fn(|index| password.get(index).copied().unwrap_or(0))
}

pub fn encrypt<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    let plain = args.str(1);
    if plain.is_empty() {
        return Ok(Value::EMPTY);
    }
    runtime.heap.spend(plain.len() + 100)?;
    runtime.heap.check_length((plain.len() + 2 * BLOCK) / 3 * 4)?;
    let vector: [u8; BLOCK] = Stream::of_call(runtime).array();
    let padding = BLOCK - plain.len() % BLOCK;
    let mut data = [&vector, plain, &[padding as u8; BLOCK][..padding]].concat();
    let (blocks, _) = Block::slice_as_chunks_mut(&mut data[BLOCK..]);
    cbc::Encryptor::<Aes256>::new(&key(args.str(0)).into(), &vector.into()).encrypt_blocks(blocks);
    Ok(Value::string(runtime.heap, BASE64.encode(data)))
}

pub fn decrypt<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    if args.str(1).is_empty() {
        return Ok(Value::EMPTY);
    }
    runtime.heap.spend(args.str(1).len() + 100)?;
    let mut data = decode_base64(args.str(1)).ok_or_else(|| Fault::new("the encrypted text is not base64"))?;
    let ([vector, blocks @ ..], []) = Block::slice_as_chunks_mut(&mut data) else {
        return Err(Fault::new("the encrypted text is not a whole number of AES blocks"));
    };
    cbc::Decryptor::<Aes256>::new(&key(args.str(0)).into(), vector).decrypt_blocks(blocks);
    // Helm cuts off as many bytes as the last one says, and checks no more of the padding.
    let padded = &data[BLOCK..];
    let length = padded.last().and_then(|&padding| padded.len().checked_sub(padding.into()));
    let length = length.ok_or_else(|| Fault::new("the password is wrong, or the encrypted text is damaged"))?;
    Ok(Value::string(runtime.heap, &padded[..length]))
}
