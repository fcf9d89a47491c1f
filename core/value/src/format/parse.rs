//! Numbers as `strconv` reads them.

/// `strconv.ParseInt` for 64 bits; base 0 reads prefixes and underscores.
pub fn parse_int(text: &[u8], base: u32) -> Option<i64> {
    let (is_negative, digits) = split_sign(text);
    let magnitude = parse_uint(digits, base)?;
    if is_negative { 0_i64.checked_sub_unsigned(magnitude) } else { magnitude.try_into().ok() }
}

/// `strconv.ParseUint` for 64 bits; base 0 reads prefixes and underscores.
pub fn parse_uint(text: &[u8], base: u32) -> Option<u64> {
    let (radix, digits) = match (base, text) {
        (_, []) => return None,
        (0, [b'0', b'b' | b'B', _, ..]) => (2, &text[2..]),
        (0, [b'0', b'o' | b'O', _, ..]) => (8, &text[2..]),
        (0, [b'0', b'x' | b'X', _, ..]) => (16, &text[2..]),
        (0, [b'0', ..]) => (8, &text[1..]),
        (0, [b'_', ..]) => return None,
        (0, _) => (10, text),
        _ => (base, text),
    };
    digits.iter().enumerate().try_fold(0_u64, |sum, (at, &byte)| match byte {
        b'_' if base == 0 => digits.get(at + 1).is_some_and(|&next| next != b'_').then_some(sum),
        _ => sum.checked_mul(radix.into())?.checked_add(char::from(byte).to_digit(radix)?.into()),
    })
}

/// `strconv.ParseFloat` for 64 bits; a number out of range is `None`.
pub fn parse_float(text: &[u8]) -> Option<f64> {
    let (is_negative, body) = split_sign(text);
    let magnitude = match body {
        [b'0', b'x' | b'X', rest @ ..] => {
            // An underscore may follow the prefix, as if that were a digit.
            parse_hexadecimal(&without_underscores(&[b"0", rest].concat(), 16)?[1..])?
        }
        [b'0'..=b'9' | b'.', ..] if body.contains(&b'_') => parse_decimal(&without_underscores(body, 10)?)?,
        [b'0'..=b'9' | b'.', ..] => parse_decimal(body)?,
        _ if body.eq_ignore_ascii_case(b"inf") || body.eq_ignore_ascii_case(b"infinity") => f64::INFINITY,
        _ => return text.eq_ignore_ascii_case(b"nan").then_some(f64::NAN),
    };
    Some(if is_negative { -magnitude } else { magnitude })
}

fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [sign @ (b'+' | b'-'), rest @ ..] => (*sign == b'-', rest),
        _ => (false, text),
    }
}

/// Fails unless each underscore stands between two digits.
fn without_underscores(text: &[u8], radix: u32) -> Option<Vec<u8>> {
    let is_digit = |at: usize| text.get(at).is_some_and(|&byte| char::from(byte).is_digit(radix));
    let is_valid = memchr::memchr_iter(b'_', text).all(|at| is_digit(at.wrapping_sub(1)) && is_digit(at + 1));
    is_valid.then(|| text.iter().copied().filter(|&byte| byte != b'_').collect())
}

fn parse_decimal(text: &[u8]) -> Option<f64> {
    str::from_utf8(text).ok()?.parse().ok().filter(|number: &f64| number.is_finite())
}

/// Reads the `1.8p3` of `0x1.8p3`.
fn parse_hexadecimal(text: &[u8]) -> Option<f64> {
    let marker = memchr::memchr2(b'p', b'P', text)?;
    let (is_negative, power) = split_sign(&text[marker + 1..]);
    let (whole, fraction) = match memchr::memchr(b'.', &text[..marker]) {
        Some(point) => (&text[..point], &text[point + 1..marker]),
        None => (&text[..marker], &[][..]),
    };
    if power.is_empty() || whole.len() + fraction.len() == 0 {
        return None;
    }
    let power = power
        .iter()
        .try_fold(0_i64, |sum, &byte| Some((sum * 10 + i64::from(char::from(byte).to_digit(10)?)).min(1 << 40)))?;
    let mut exponent = if is_negative { -power } else { power } - 4 * fraction.len() as i64;
    let mut integer = 0_u64;
    for &byte in whole.iter().chain(fraction) {
        let digit = u64::from(char::from(byte).to_digit(16)?);
        if integer >> 60 == 0 {
            integer = integer << 4 | digit;
        } else {
            // Digits that do not fit only break a tie.
            integer |= u64::from(digit != 0);
            exponent += 4;
        }
    }
    compose(integer, exponent)
}

/// The float nearest to `integer * 2^exponent`.
fn compose(integer: u64, exponent: i64) -> Option<f64> {
    let Some(top) = integer.checked_ilog2() else { return Some(0.0) };
    let last_place = (exponent + i64::from(top) - 52).max(-1074);
    let significand = match last_place - exponent {
        dropped @ ..=0 => integer << -dropped,
        dropped @ 1..=64 => {
            let wide = u128::from(integer);
            ((wide + (1 << (dropped - 1)) - 1 + (wide >> dropped & 1)) >> dropped) as u64
        }
        _ => 0,
    };
    // The leading bit of a normal significand adds one to the exponent field.
    let field = u64::try_from(last_place + 1074).ok().filter(|&field| field < 2046)?;
    Some(f64::from_bits((field << 52) + significand)).filter(|number| number.is_finite())
}
