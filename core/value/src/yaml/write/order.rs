//! The "natural" order in which Go's YAML writers put keys.

use super::unicode::{is_digit, is_letter};
use super::{Dialect, replace_invalid};
use crate::Value;
use crate::sort::merge_sort;

pub fn sort(entries: &mut [(&[u8], Value<'_>)], dialect: Dialect, is_ascii: bool) {
    if is_ascii {
        return merge_sort(entries, &|left, right| precedes(left.0, right.0, dialect));
    }
    let keys: Vec<Vec<char>> = entries.iter().map(|(key, _)| replace_invalid(key).chars().collect()).collect();
    let mut order: Vec<_> = keys.iter().zip(entries.iter().copied()).collect();
    merge_sort(&mut order, &|left, right| precedes(left.0, right.0, dialect));
    entries.iter_mut().zip(order).for_each(|(slot, (_, entry))| *slot = entry);
}

/// At the first difference, letters come after all else, and runs of digits compare as numbers.
#[inline]
fn precedes<T: Copy + Eq + Into<char>>(left: &[T], right: &[T], dialect: Dialect) -> bool {
    let Some(at) = left.iter().zip(right).position(|(a, b)| a != b) else { return left.len() < right.len() };
    let (a, b): (char, char) = (left[at].into(), right[at].into());
    let mut shared_digits = left[..at].iter().rev().map(|&unit| unit.into()).take_while(|&unit| is_digit(unit));
    match (is_letter(a), is_letter(b)) {
        (true, true) => a < b,
        (false, false) => {
            // A zero counts as a digit of the number if the number has begun.
            let lead = i64::from((a == '0' || b == '0') && shared_digits.any(|digit| digit != '0'));
            (number(&left[at..], lead), a) < (number(&right[at..], lead), b)
        }
        // Right after a digit, yaml v3 puts letters first.
        (a_is_letter, _) => a_is_letter == (dialect == Dialect::Pretty && shared_digits.next().is_some()),
    }
}

/// The value and the length of the digits that `text` starts with. The value wraps, as Go's does.
fn number<T: Copy + Into<char>>(text: &[T], lead: i64) -> (i64, usize) {
    text.iter().map(|&unit| unit.into()).take_while(|&unit| is_digit(unit)).fold((lead, 0), |(value, length), digit| {
        (value.wrapping_mul(10).wrapping_add(digit as i64 - '0' as i64), length + 1)
    })
}
