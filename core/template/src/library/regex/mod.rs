//! Sprig's regular expression functions, with the syntax and the matches of Go's `regexp`.
//!
//! The matcher is our own: a search must be metered as it runs, a byte that is not UTF-8 must match as U+FFFD, and
//! compiling must cost next to nothing, because most patterns are used once.

mod class;
mod compile;
mod program;
mod search;

use std::cell::RefCell;
use std::sync::Arc;

use charthouse_value::format::runes;
use charthouse_value::{Heap, List, ListType, Outcome, Value};
use rustc_hash::FxHashMap;

use self::program::Program;
use self::search::Search;
use super::strings::result_limit;
use super::strings::unicode::{DIGIT, LETTER};
use crate::Runtime;
use crate::function::Param::Str;
use crate::function::{Args, Function, Param};

const MOST_CACHED: usize = 256;

pub static FUNCTIONS: &[Function] = &[
    // This is the one function that hides a bad pattern.
    Function::new("regexMatch", &[Str, Str], |runtime, args| match matches(runtime, args) {
        Err(fault) if !fault.is_limit() => Ok(false.into()),
        outcome => outcome,
    }),
    Function::new("mustRegexMatch", &[Str, Str], matches),
    Function::new("regexFind", &[Str, Str], find),
    Function::new("mustRegexFind", &[Str, Str], find),
    Function::new("regexFindAll", &[Str, Str, Param::INT], find_all),
    Function::new("mustRegexFindAll", &[Str, Str, Param::INT], find_all),
    Function::new("regexReplaceAll", &[Str, Str, Str], replace_expanding),
    Function::new("mustRegexReplaceAll", &[Str, Str, Str], replace_expanding),
    Function::new("regexReplaceAllLiteral", &[Str, Str, Str], replace_literally),
    Function::new("mustRegexReplaceAllLiteral", &[Str, Str, Str], replace_literally),
    Function::new("regexSplit", &[Str, Str, Param::INT], split),
    Function::new("mustRegexSplit", &[Str, Str, Param::INT], split),
    Function::new("regexQuoteMeta", &[Str], quote_meta),
];

/// A compiled pattern.
#[derive(Clone)]
pub struct Pattern(Arc<Program>);

impl Pattern {
    pub fn new(heap: &Heap, source: &[u8]) -> Outcome<Self> {
        let program = compile::compile(heap, source)?;
        heap.account(program.size() + source.len());
        Ok(Self(Arc::new(program)))
    }

    pub fn is_found_in(&self, heap: &Heap, text: &[u8]) -> Outcome<bool> {
        Ok(Search::new(heap, &self.0, text).next_match()?.is_some())
    }
}

/// The patterns that one render has compiled.
#[derive(Default)]
pub struct Cache(RefCell<FxHashMap<Box<[u8]>, Pattern>>);

impl Cache {
    pub fn compile(&self, heap: &Heap, source: &[u8]) -> Outcome<Pattern> {
        heap.spend_bytes(source.len())?;
        let mut patterns = self.0.borrow_mut();
        if let Some(pattern) = patterns.get(source) {
            return Ok(pattern.clone());
        }
        let pattern = Pattern::new(heap, source)?;
        if patterns.len() == MOST_CACHED {
            patterns.clear();
        }
        patterns.insert(source.into(), pattern.clone());
        Ok(pattern)
    }
}

/// The first argument, compiled.
fn pattern(runtime: &Runtime<'_>, args: Args<'_, '_>) -> Outcome<Pattern> {
    runtime.patterns.compile(runtime.heap, args.str(0))
}

fn matches<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    pattern(runtime, args)?.is_found_in(runtime.heap, args.str(1)).map(Value::Bool)
}

fn find<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    let (Pattern(program), text) = (pattern(runtime, args)?, args.str(1));
    Ok(Value::Str(&text[Search::new(runtime.heap, &program, text).next_match()?.unwrap_or_default()]))
}

fn push_part<'a>(heap: &Heap, parts: &mut Vec<Value<'a>>, part: &'a [u8]) -> Outcome<()> {
    parts.push(Value::Str(part));
    // The parts are held twice while the list is made.
    heap.reserve::<[Value<'_>; 2]>(parts.len())
}

fn find_all<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    let (Pattern(program), text, limit) = (pattern(runtime, args)?, args.str(1), result_limit(args.int(2)));
    let (mut search, mut parts) = (Search::new(runtime.heap, &program, text), Vec::new());
    while parts.len() < limit
        && let Some(found) = search.next_match()?
    {
        push_part(runtime.heap, &mut parts, &text[found])?;
    }
    Ok(List { is_nil: parts.is_empty(), ..List::new(runtime.heap, ListType::Strings, &parts) }.into())
}

fn split<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    let (Pattern(program), text, limit) = (pattern(runtime, args)?, args.str(1), result_limit(args.int(2)));
    if limit == 0 {
        return Ok(List::nil(ListType::Strings).into());
    }
    let (mut search, mut parts) = (Search::new(runtime.heap, &program, text), Vec::new());
    let mut latest = 0..0;
    while parts.len() < limit - 1
        && let Some(found) = search.next_match()?
    {
        // An empty match at either end of the text separates nothing.
        if found.end > 0 {
            push_part(runtime.heap, &mut parts, &text[latest.end..found.start])?;
        }
        latest = found;
    }
    // An empty text is one part, unless the pattern is empty too.
    if latest.start < text.len() || text.is_empty() && !args.str(0).is_empty() {
        parts.push(Value::Str(&text[latest.end..]));
    }
    Ok(List::new(runtime.heap, ListType::Strings, &parts).into())
}

fn replace_literally<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    replace(runtime, args, false)
}

fn replace_expanding<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    runtime.heap.spend_bytes(args.str(2).len())?;
    replace(runtime, args, args.str(2).contains(&b'$'))
}

fn replace<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>, expands: bool) -> Outcome<Value<'a>> {
    let (heap, Pattern(program), text, replacement) = (runtime.heap, pattern(runtime, args)?, args.str(1), args.str(2));
    let search = Search::new(heap, &program, text);
    let mut search = if expands { search.with_groups() } else { search };
    let mut next = search.next_match()?;
    if next.is_none() {
        return Ok(Value::Str(text));
    }
    runtime.build_string(|out| {
        let mut copied = 0;
        while let Some(found) = next {
            out.extend_from_slice(&text[copied..found.start]);
            if expands {
                expand(heap, out, replacement, &program, &search)?;
            } else {
                out.extend_from_slice(replacement);
            }
            heap.check_length(out.len())?;
            (copied, next) = (found.end, search.next_match()?);
        }
        out.extend_from_slice(&text[copied..]);
        Ok(())
    })
}

/// Appends `template` with each `$1`, `$name` and `${name}` replaced by that group of the latest match.
fn expand(
    heap: &Heap,
    out: &mut Vec<u8>,
    mut template: &[u8],
    program: &Program,
    search: &Search<'_, '_>,
) -> Outcome<()> {
    while let Some(dollar) = memchr::memchr(b'$', template) {
        out.extend_from_slice(&template[..dollar]);
        template = &template[dollar + 1..];
        // A name is as long as it can be, so `$1a` means the group "1a", and is empty.
        let brace = usize::from(template.starts_with(b"{"));
        let in_name = |&(c, _): &(char, &[u8])| c == '_' || LETTER.has(c) || DIGIT.has(c);
        let length: usize = runes(&template[brace..]).take_while(in_name).map(|(_, bytes)| bytes.len()).sum();
        let (name, rest) = template[brace..].split_at(length);
        heap.spend(2 + length + program.names.len())?;
        if name.is_empty() || brace == 1 && !rest.starts_with(b"}") {
            out.push(b'$');
            template = template.strip_prefix(b"$").unwrap_or(template);
            continue;
        }
        let number =
            str::from_utf8(name).ok().filter(|name| name.len() == 1 || name.len() < 10 && !name.starts_with('0'));
        let group = match number.and_then(|digits| digits.parse().ok()) {
            Some(number) => search.group(number),
            None => {
                program.names.iter().filter(|(other, _)| other.as_bytes() == name).find_map(|&(_, n)| search.group(n))
            }
        };
        out.extend_from_slice(group.unwrap_or_default());
        heap.check_length(out.len())?;
        template = &rest[brace..];
    }
    out.extend_from_slice(template);
    Ok(())
}

fn quote_meta<'a>(runtime: &Runtime<'a>, args: Args<'_, 'a>) -> Outcome<Value<'a>> {
    runtime.heap.spend(args.str(0).len() / 2)?;
    runtime.build_string(|out| {
        for &byte in args.str(0) {
            if br"$()*+.?[\]^{|}".contains(&byte) {
                out.push(b'\\');
            }
            out.push(byte);
        }
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use charthouse_model::Limits;

    use super::*;

    fn heap_with_work(work: u64) -> Heap {
        let mut limits = Limits::default();
        limits.work = work;
        Heap::new(limits)
    }

    fn count_matches(heap: &Heap, pattern: &str, text: &str) -> Outcome<usize> {
        let program = compile::compile(heap, pattern.as_bytes())?;
        let mut search = Search::new(heap, &program, text.as_bytes());
        std::iter::from_fn(|| search.next_match().transpose()).try_fold(0, |count, found| found.map(|_| count + 1))
    }

    #[test]
    fn ambiguous_patterns_take_linear_work() {
        for pattern in ["(a*)*b", "(a|a)+b", "(a|aa)*?b", ".*.*.*b"] {
            assert_eq!(count_matches(&heap_with_work(200_000), pattern, &"a".repeat(10_000)), Ok(0), "{pattern}");
        }
    }

    #[test]
    fn many_short_matches_take_linear_work() {
        assert_eq!(count_matches(&heap_with_work(200_000), r"\s+", &"word  ".repeat(10_000)), Ok(10_000));
    }

    #[test]
    fn searching_and_compiling_stop_at_the_work_limit() {
        for pattern in ["a*b|a", "(a?){1000}b", &r"\pL".repeat(100), &"b{1000}".repeat(1000)] {
            let outcome = count_matches(&heap_with_work(200_000), pattern, &"a".repeat(10_000));
            assert!(outcome.is_err_and(|fault| fault.is_limit()), "{pattern}");
        }
    }

    #[test]
    fn deep_nesting_needs_no_stack() {
        let pattern = format!("{}a{}", "(?:".repeat(50_000), ")".repeat(50_000));
        assert_eq!(count_matches(&Heap::default(), &pattern, "aa"), Ok(2));
    }

    #[test]
    fn an_error_gives_the_place_but_not_the_pattern() {
        let fault = count_matches(&Heap::default(), "secret**", "").unwrap_err();
        assert_eq!(fault.message(), "the regular expression is invalid at byte 8: a repetition follows another");
    }

    #[test]
    fn the_cache_is_bounded() {
        let (heap, cache) = (Heap::default(), Cache::default());
        for number in 0..MOST_CACHED * 3 {
            let text = number.to_string();
            assert_eq!(cache.compile(&heap, text.as_bytes()).unwrap().is_found_in(&heap, text.as_bytes()), Ok(true));
        }
        assert!(cache.0.borrow().len() <= MOST_CACHED);
    }
}
