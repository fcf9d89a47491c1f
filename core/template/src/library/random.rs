//! Random strings and numbers.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use chacha20::ChaCha20Rng;
use chacha20::rand_core::{Rng, SeedableRng};
use charthouse_value::{Fault, Outcome, Value};

use crate::Runtime;
use crate::function::{Args, Function, Param};

pub static FUNCTIONS: &[Function] = &[
    Function::new("randAlpha", &[Param::INT], |runtime, args| pick(runtime, args, u8::is_ascii_alphabetic)),
    Function::new("randAlphaNum", &[Param::INT], |runtime, args| pick(runtime, args, u8::is_ascii_alphanumeric)),
    Function::new("randAscii", &[Param::INT], |runtime, args| pick(runtime, args, |_| true)),
    Function::new("randBytes", &[Param::INT], random_bytes),
    Function::new("randInt", &[Param::INT, Param::INT], random_int),
    Function::new("randNumeric", &[Param::INT], |runtime, args| pick(runtime, args, u8::is_ascii_digit)),
    Function::new("shuffle", &[Param::Str], shuffle),
    Function::new("uuidv4", &[], uuid),
];

/// The random bytes of one call. They depend on its seed alone, whatever the host's word size.
pub(crate) struct Stream(ChaCha20Rng);

impl Stream {
    pub fn new(seed: [u8; 32]) -> Self {
        Self(ChaCha20Rng::from_seed(seed))
    }

    pub fn of_call(runtime: &Runtime<'_>) -> Self {
        Self::new(runtime.call_seed.get())
    }

    pub fn generator(&mut self) -> &mut ChaCha20Rng {
        &mut self.0
    }

    pub fn fill(&mut self, bytes: &mut [u8]) {
        self.0.fill_bytes(bytes);
    }

    pub fn array<const N: usize>(&mut self) -> [u8; N] {
        let mut bytes = [0; N];
        self.fill(&mut bytes);
        bytes
    }

    /// A number under `bound`, which is not 0. Drawing again, where a remainder would be quicker, avoids bias.
    fn below(&mut self, bound: u64) -> u64 {
        let mask = u64::MAX >> bound.leading_zeros();
        loop {
            let number = self.0.next_u64() & mask;
            if number < bound {
                return number;
            }
        }
    }
}

/// A string of the printable ASCII characters that `allows` accepts.
fn pick<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>, allows: fn(&u8) -> bool) -> Outcome<Value<'a>> {
    // Helm gives an empty string for a negative length.
    let length = usize::try_from(args.int(0).max(0)).unwrap_or(usize::MAX);
    runtime.heap.check_length(length)?;
    runtime.heap.spend(length + 50)?;
    let alphabet: Vec<u8> = (b' '..=b'~').filter(allows).collect();
    let mut stream = Stream::of_call(runtime);
    Ok(Value::Str(runtime.heap.fill_slice(length, |_| alphabet[stream.below(alphabet.len() as u64) as usize])))
}

fn random_bytes<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    if args.int(0) < 0 {
        return Err(Fault::new("the number of bytes is negative"));
    }
    let count = usize::try_from(args.int(0)).unwrap_or(usize::MAX);
    runtime.heap.check_length(count.div_ceil(3).saturating_mul(4))?;
    runtime.heap.spend(count / 4 + 20)?;
    let mut bytes = vec![0; count];
    Stream::of_call(runtime).fill(&mut bytes);
    Ok(Value::string(runtime.heap, STANDARD.encode(bytes)))
}

fn random_int<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    let width = args.int(1).wrapping_sub(args.int(0));
    if width <= 0 {
        return Err(Fault::new("the upper bound must be greater than the lower bound"));
    }
    runtime.heap.spend(20)?;
    Ok(Value::int(args.int(0).wrapping_add(Stream::of_call(runtime).below(width as u64) as i64)))
}

fn shuffle<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    runtime.heap.spend(args.str(0).len() * 2 + 20)?;
    runtime.heap.reserve::<char>(args.str(0).len())?;
    let mut characters = Vec::new();
    for chunk in args.str(0).utf8_chunks() {
        characters.extend(chunk.valid().chars());
        characters.extend(chunk.invalid().iter().map(|_| char::REPLACEMENT_CHARACTER));
    }
    let mut stream = Stream::of_call(runtime);
    for last in (1..characters.len()).rev() {
        characters.swap(last, stream.below(last as u64 + 1) as usize);
    }
    let text = String::from_iter(characters);
    runtime.heap.check_length(text.len())?;
    Ok(Value::string(runtime.heap, text))
}

fn uuid<'a>(runtime: &Runtime<'a>, _: Args<'_, 'a>) -> Outcome<Value<'a>> {
    runtime.heap.spend(30)?;
    let mut bytes: [u8; 16] = Stream::of_call(runtime).array();
    bytes[6] = bytes[6] & 0x0f | 0x40;
    bytes[8] = bytes[8] & 0x3f | 0x80;
    let hex = format!("{:032x}", u128::from_be_bytes(bytes));
    Ok(Value::string(runtime.heap, [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stream_is_chacha20() {
        // The first bytes of the keystream for a zero key and nonce, from RFC 8439.
        assert_eq!(Stream::new([0; 32]).array(), [0x76, 0xb8, 0xe0, 0xad, 0xa0, 0xf1, 0x3d, 0x90]);
    }

    #[test]
    fn numbers_are_spread_evenly() {
        let mut stream = Stream::new([1; 32]);
        let mut counts = [0; 62];
        for _ in 0..62_000 {
            counts[stream.below(62) as usize] += 1;
        }
        assert!(counts.iter().all(|count| (870..1130).contains(count)), "{counts:?}");
    }
}
