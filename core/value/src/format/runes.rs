//! Go's view of bytes as characters: each byte that is not part of valid UTF-8 is one U+FFFD.

const INVALID: (char, usize) = (char::REPLACEMENT_CHARACTER, 1);

/// The first character and its length in bytes, as `utf8.DecodeRune` gives them. Empty text gives length 0.
#[inline]
pub fn decode_rune(text: &[u8]) -> (char, usize) {
    match text.first() {
        Some(&byte) if byte.is_ascii() => (byte.into(), 1),
        Some(&byte) => decode_wide(text, byte.leading_ones() as usize),
        None => (char::REPLACEMENT_CHARACTER, 0),
    }
}

fn decode_wide(text: &[u8], length: usize) -> (char, usize) {
    let rune = text.get(..length).and_then(|bytes| str::from_utf8(bytes).ok()?.chars().next());
    rune.map_or(INVALID, |rune| (rune, length))
}

/// The last character and its length in bytes, as `utf8.DecodeLastRune` gives them.
pub fn decode_last_rune(text: &[u8]) -> (char, usize) {
    let start = (text.len().saturating_sub(4)..text.len()).rfind(|&at| text[at] & 0xC0 != 0x80).unwrap_or(0);
    let (rune, length) = decode_rune(&text[start..]);
    if start + length == text.len() { (rune, length) } else { INVALID }
}

/// Each character with the bytes that it came from, as Go's `range` visits them.
pub fn runes(mut text: &[u8]) -> impl Iterator<Item = (char, &[u8])> + Clone {
    std::iter::from_fn(move || {
        let (rune, length) = decode_rune(text);
        let bytes = text.split_off(..length)?;
        (length > 0).then_some((rune, bytes))
    })
}

/// `utf8.RuneCount`.
pub fn count_runes(text: &[u8]) -> usize {
    if text.is_ascii() { text.len() } else { runes(text).count() }
}

/// Appends a character as UTF-8.
#[inline]
pub fn write_rune(out: &mut Vec<u8>, rune: char) {
    out.extend_from_slice(rune.encode_utf8(&mut [0; 4]).as_bytes());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_character_is_one_replacement_per_byte() {
        let text: String = runes(b"a\xe2\x82\xc3\xa9\xff").map(|(rune, _)| rune).collect();
        assert_eq!(text, "a\u{fffd}\u{fffd}é\u{fffd}");
        assert_eq!(decode_last_rune("aé".as_bytes()), ('é', 2));
        assert_eq!(decode_last_rune(b"\xc3\xa9\xa9"), INVALID);
        assert_eq!(decode_last_rune(b"").1, 0);
    }
}
