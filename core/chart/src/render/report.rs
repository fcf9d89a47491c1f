//! Words the failures of templates as diagnostics.

use charthouse_model::{Diagnostic, Error, ErrorCode, Excerpt, Frame, Position, Related, abridged, may_be_secret};
use charthouse_template::{Failure, Place, SyntaxError, Trail};
use charthouse_value::Heap;

use crate::values::Node;

/// Of a longer include stack, the innermost and the outermost calls are kept.
const CALLS_AT_EACH_END: usize = 10;

pub fn syntax_error(heap: &Heap, error: &SyntaxError, file: &str, source: &[u8]) -> Error {
    heap.charge(source.len() / 8);
    Error::located(ErrorCode::TemplateSyntax, &*error.message, |diagnostic| diagnostic.at(file, source, error.offset))
}

pub fn failure(heap: &Heap, failure: &Failure<'_>, root: &Node<'_>) -> Error {
    let mut trail = failure.trail.clone();
    let mut message = failure.fault.message();
    if let Some(place) = failure.syntax_place {
        trail.calls.insert(0, (trail.place, b"tpl"));
        trail.place = place;
        // The reason would quote a piece of a password that happens to hold `{{`.
        if !is_spaced_action(place) && file_of(heap, place, root).is_none() && handles_secret(heap, &trail) {
            message = "the text given to tpl does not parse: it may be a secret, in which `{{` starts an action";
        }
    }
    Error::located(failure.fault.code(), message, |diagnostic| follow(heap, diagnostic, &trail, root))
}

/// Whether the action at a place starts as people write one.
fn is_spaced_action(Place { source, offset, .. }: Place<'_>) -> bool {
    let open = memchr::memmem::rfind(&source[..source.len().min(offset + 2)], b"{{");
    open.is_some_and(|open| matches!(source[open + 2..], [b' ', ..] | [b'-', b' ', ..]))
}

/// Whether a place or a call that led there speaks of a secret. A bare password has no key that would tell.
fn handles_secret(heap: &Heap, trail: &Trail<'_>) -> bool {
    let calls = trail.calls.iter().take(CALLS_AT_EACH_END).map(|&(place, _)| place);
    std::iter::once(trail.place).chain(calls).any(|place| {
        heap.charge(place.source.len() / 16);
        may_be_secret(place.source, place.offset)
    })
}

/// The innermost place of a trail. Text that is in no file mostly comes from the values, so it may be secret.
pub fn related(heap: &Heap, message: &str, trail: &Trail<'_>, root: &Node<'_>) -> Related {
    let mut related = Related::new(message, file_of(heap, trail.place, root), trail.place.source, trail.place.offset);
    if related.file.is_none() && handles_secret(heap, trail) {
        related.excerpt.iter_mut().for_each(Excerpt::mask_all);
    }
    related
}

/// Places a diagnostic at the innermost place of a trail that is in a file, with the calls that led there.
pub fn follow(heap: &Heap, diagnostic: Diagnostic, trail: &Trail<'_>, root: &Node<'_>) -> Diagnostic {
    let places = std::iter::once(trail.place).chain(trail.calls.iter().map(|&(place, _)| place));
    let Some((depth, (file, place))) =
        places.enumerate().find_map(|(depth, place)| Some((depth, (file_of(heap, place, root)?, place))))
    else {
        return diagnostic;
    };
    let mut diagnostic = diagnostic.at(file, place.source, place.offset);
    if depth > 0 {
        diagnostic.related.push(related(heap, "in the text given to tpl", trail, root));
    }
    let calls = &trail.calls[depth..];
    let (inner, rest) = calls.split_at(calls.len().min(CALLS_AT_EACH_END));
    let outer = &rest[rest.len().saturating_sub(CALLS_AT_EACH_END)..];
    // A place is found by counting the lines before it. Lint goes on, and must not do so without end.
    heap.charge(place.source.len() / 16);
    diagnostic.stack.extend(inner.iter().chain(outer).map(|&(place, name)| {
        heap.charge((place.offset + name.len()) / 16);
        let file = file_of(heap, place, root).unwrap_or_else(|| "<tpl>".to_owned());
        Frame::new(abridged(&String::from_utf8_lossy(name)), file, Position::of(place.source, place.offset))
    }));
    // A template that calls itself would fill the stack with one call.
    diagnostic.stack.dedup();
    diagnostic
}

/// The text of a `tpl` call has a file too, when it came straight from `.Files`.
pub fn file_of(heap: &Heap, place: Place<'_>, root: &Node<'_>) -> Option<String> {
    place.file.map(str::to_owned).or_else(|| find_file(heap, root, place.source))
}

fn find_file(heap: &Heap, node: &Node<'_>, text: &[u8]) -> Option<String> {
    heap.charge(1 + node.chart.files.len() / 8);
    let own = node.chart.files.iter().find(|file| std::ptr::eq(&file.data[..], text)).map(|file| file.path.clone());
    let path = own
        .or_else(|| node.children.iter().find_map(|child| Some(format!("charts/{}", find_file(heap, child, text)?))))?;
    Some(format!("{}/{path}", node.name))
}
