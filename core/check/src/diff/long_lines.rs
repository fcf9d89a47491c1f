//! Shortens very long lines to the places where they differ. Only text that both sides have is left out.

use std::borrow::Cow;

use similar::DiffTag;

use super::align::Aligner;

const LONGEST_LINE: usize = 400;
/// The bytes that stay on each side of a difference.
const MARGIN: usize = 60;

/// For a line that does not change.
pub fn shortened(line: &str) -> Cow<'_, str> {
    if line.len() > LONGEST_LINE { Cow::Owned(without_middle(line)) } else { Cow::Borrowed(line) }
}

/// For lines that replace others. The long ones pair up in their order.
pub fn around_changes<'l>(aligner: &Aligner, old: &[&'l str], new: &[&'l str]) -> [Vec<Cow<'l, str>>; 2] {
    let [mut old, mut new]: [Vec<Cow<'l, str>>; 2] =
        [old, new].map(|lines| lines.iter().map(|&it| it.into()).collect());
    let is_long = |line: &&mut Cow<'l, str>| line.len() > LONGEST_LINE;
    for (old, new) in old.iter_mut().filter(is_long).zip(new.iter_mut().filter(is_long)) {
        let [before, after] = without_shared(aligner, old, new);
        *old = before.into();
        *new = after.into();
    }
    [old, new]
}

fn without_shared(aligner: &Aligner, old: &str, new: &str) -> [String; 2] {
    // The ends go by bytes, as one word may be the whole line.
    let head = old.floor_char_boundary(old.bytes().zip(new.bytes()).take_while(|(old, new)| old == new).count());
    let tail = old[head..].bytes().rev().zip(new[head..].bytes().rev()).take_while(|(old, new)| old == new).count();
    let tail = old.len() - old.ceil_char_boundary(old.len() - tail);
    let [old, new]: [Vec<&str>; 2] = [old, new].map(|line| {
        let (rest, end) = line.split_at(line.len() - tail);
        let words = rest[head..].split_inclusive(|character: char| !character.is_ascii_alphanumeric());
        [&rest[..head]].into_iter().chain(words).chain([end]).collect()
    });
    let mut lines = [String::new(), String::new()];
    for edit in aligner.edits(&old, &new) {
        for (line, words) in lines.iter_mut().zip([&old[edit.old_range()], &new[edit.new_range()]]) {
            *line += &if edit.tag() == DiffTag::Equal { without_middle(&words.concat()) } else { words.concat() };
        }
    }
    lines
}

fn without_middle(text: &str) -> String {
    if text.len() <= 3 * MARGIN {
        return text.to_owned();
    }
    let start = text.floor_char_boundary(MARGIN);
    let end = text.floor_char_boundary(text.len() - MARGIN);
    format!("{}[… {} bytes …]{}", &text[..start], end - start, &text[end..])
}
