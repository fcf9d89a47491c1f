//! Reads a path.

use charthouse_template::Pattern;
use charthouse_value::Heap;

use super::filter::{Comparison, Filter, Term};
use super::{Slice, Step};
use crate::yaml::Data;

const DEEPEST_FILTER: usize = 32;

/// What ends a key that has no quotes.
const AFTER_KEY: [char; 11] = ['.', '[', ')', ' ', '&', '|', '=', '!', '>', '<', '~'];

const COMPARISONS: [(&str, Comparison); 6] = [
    ("==", Comparison::Equal),
    ("!=", Comparison::Unequal),
    ("<=", Comparison::AtMost),
    (">=", Comparison::AtLeast),
    ("<", Comparison::Less),
    (">", Comparison::Greater),
];

type Parsed<T> = Result<T, String>;

pub fn path(heap: &Heap, text: &str) -> Parsed<Vec<Step>> {
    let mut parser = Parser { heap, rest: text, depth: 0 };
    let mut steps = Vec::new();
    if !text.is_empty() && !parser.eat("$") && !text.starts_with(['.', '[']) {
        steps.push(parser.bare_key()?);
    }
    parser.steps(&mut steps)?;
    if parser.rest.is_empty() { Ok(steps) } else { parser.expected("`.` or `[`") }
}

struct Parser<'p> {
    heap: &'p Heap,
    rest: &'p str,
    depth: usize,
}

impl<'p> Parser<'p> {
    fn expected<T>(&self, what: &str) -> Parsed<T> {
        Err(match self.rest {
            "" => format!("expected {what} at its end"),
            rest => format!("expected {what} before `{rest}`"),
        })
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn eat_spaced(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn until(&mut self, is_end: impl Fn(char) -> bool) -> &'p str {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.find(is_end).unwrap_or(self.rest.len()));
        taken
    }

    fn steps(&mut self, steps: &mut Vec<Step>) -> Parsed<()> {
        while !matches!(steps.last(), Some(Step::Names(_))) {
            if self.eat("..") {
                steps.push(Step::Descendants);
                match self.until(|next| matches!(next, '.' | '[')) {
                    "" if self.rest.starts_with('[') => {}
                    "" => return self.expected("a key or `[`"),
                    name => steps.push(key(name)),
                }
            } else if self.eat(".") {
                steps.push(self.bare_key()?);
            } else if self.eat("[?(") {
                let filter = self.any()?;
                if !self.eat_spaced(")]") {
                    return self.expected("`)]`");
                }
                let follows_descent = matches!(steps.last(), Some(Step::Descendants));
                steps.push(if follows_descent { Step::Test(filter) } else { Step::Filter(filter) });
            } else if self.eat("[") {
                steps.push(if self.rest.trim_start().starts_with(['\'', '"']) {
                    self.quoted_keys()?
                } else {
                    self.indexes()?
                });
            } else {
                break;
            }
        }
        Ok(())
    }

    fn bare_key(&mut self) -> Parsed<Step> {
        match self.until(|next| AFTER_KEY.contains(&next)) {
            "" => self.expected("a key (write one that has dots as `labels[\"a.b\"]`)"),
            name if self.eat("~") => Ok(Step::Names(Some(vec![unescaped(name)]))),
            name => Ok(key(name)),
        }
    }

    fn quoted_keys(&mut self) -> Parsed<Step> {
        let mut keys = Vec::new();
        while keys.is_empty() || self.eat_spaced(",") {
            let Some(quote) = ["'", "\""].into_iter().find(|quote| self.eat_spaced(quote)) else {
                return self.expected("a quote");
            };
            let mut key = String::new();
            while {
                key += self.until(|next| next == '\\' || quote.starts_with(next));
                !self.eat(quote)
            } {
                let escaped = self.eat("\\").then(|| [quote, "\\"].into_iter().find(|escaped| self.eat(escaped)));
                key += escaped.flatten().map_or_else(|| self.expected("a quote, or after `\\` another `\\`"), Ok)?;
            }
            keys.push(key);
        }
        if !self.eat_spaced("]") {
            return self.expected("`]` or `,`");
        }
        Ok(if self.eat("~") { Step::Names(Some(keys)) } else { Step::Keys(keys) })
    }

    fn indexes(&mut self) -> Parsed<Step> {
        let inside = self.until(|next| next == ']');
        if !self.eat("]") {
            return self.expected("`]`");
        }
        if inside.trim() == "*" {
            return Ok(if self.eat("~") { Step::Names(None) } else { Step::Children });
        }
        let slices = inside.split(',').map(slice).collect::<Option<_>>();
        slices.map(Step::Slices).ok_or_else(|| format!("`{inside}` is no index; a key needs quotes"))
    }

    fn any(&mut self) -> Parsed<Filter> {
        let mut choices = Vec::new();
        while choices.is_empty() || self.eat_spaced("||") {
            let mut all = vec![self.condition()?];
            while self.eat_spaced("&&") {
                all.push(self.condition()?);
            }
            choices.push(Filter::All(all));
        }
        Ok(Filter::Any(choices))
    }

    fn condition(&mut self) -> Parsed<Filter> {
        self.depth += 1;
        if self.depth > DEEPEST_FILTER {
            return Err(format!("its filters nest more than {DEEPEST_FILTER} deep"));
        }
        let filter = if self.eat_spaced("!") {
            Filter::Not(Box::new(self.condition()?))
        } else if self.eat_spaced("(") {
            let inner = self.any()?;
            if self.eat_spaced(")") { inner } else { return self.expected("`)`") }
        } else {
            self.comparison()?
        };
        self.depth -= 1;
        Ok(filter)
    }

    fn comparison(&mut self) -> Parsed<Filter> {
        let left = self.term()?;
        if self.eat_spaced("=~") {
            return Ok(Filter::Matches(left, self.pattern()?));
        }
        let Some((_, comparison)) = COMPARISONS.into_iter().find(|(sign, _)| self.eat_spaced(sign)) else {
            return Ok(Filter::Term(left));
        };
        // The plugin lets a string in double quotes through on the right.
        let has_string = matches!(left, Term::Text(_)) || self.rest.trim_start().starts_with('\'');
        if has_string && !matches!(comparison, Comparison::Equal | Comparison::Unequal) {
            return Err("strings cannot be compared by order".into());
        }
        Ok(Filter::Compare(left, comparison, self.term()?))
    }

    fn term(&mut self) -> Parsed<Term> {
        self.rest = self.rest.trim_start();
        if let Some(start) = ["@", "$"].into_iter().find(|start| self.eat(start)) {
            let mut steps = Vec::new();
            self.steps(&mut steps)?;
            return Ok(Term::Path { is_from_root: start == "$", steps });
        }
        if let Some(quote) = ["'", "\""].into_iter().find(|quote| self.eat(quote)) {
            let text = self.until(|next| quote.starts_with(next));
            return if self.eat(quote) { Ok(Term::Text(text.into())) } else { self.expected("a quote") };
        }
        let words = [("true", Data::Bool(true)), ("false", Data::Bool(false)), ("null", Data::Null)];
        if let Some((_, data)) = words.into_iter().find(|(word, _)| self.eat(word)) {
            return Ok(Term::Scalar(data));
        }
        let number = self.until(|next| !matches!(next, '0'..='9' | '.' | '-' | 'e' | 'E')).parse();
        number.map_or_else(|_| self.expected("`@`, `$` or a value"), |number| Ok(Term::Scalar(Data::Float(number))))
    }

    fn pattern(&mut self) -> Parsed<Pattern> {
        if !self.eat_spaced("/") {
            return self.expected("`/`");
        }
        let mut source = String::new();
        loop {
            source += self.until(|next| matches!(next, '/' | '\\'));
            match ["\\/", "\\\\", "\\", "/"].into_iter().find(|token| self.eat(token)) {
                Some("/") => return Pattern::new(self.heap, source.as_bytes()).map_err(|fault| fault.message().into()),
                Some("\\/") => source.push('/'),
                Some(escape) => source += escape,
                None => return self.expected("`/`"),
            }
        }
    }
}

fn key(name: &str) -> Step {
    if name == "*" { Step::Children } else { Step::Keys(vec![unescaped(name)]) }
}

/// A backslash stands for nothing, and two for one.
fn unescaped(name: &str) -> String {
    if !name.contains('\\') {
        return name.to_owned();
    }
    name.split("\\\\").map(|part| part.replace('\\', "")).collect::<Vec<_>>().join("\\")
}

fn slice(text: &str) -> Option<Slice> {
    let number = |part: &str| if part.trim().is_empty() { Some(None) } else { part.trim().parse().ok().map(Some) };
    match text.split(':').map(number).collect::<Option<Vec<_>>>()?[..] {
        [index] => index.map(Slice::One),
        [from, to] => Some(Slice::Range { from, to, step: 1 }),
        [from, to, step] if step != Some(0) => Some(Slice::Range { from, to, step: step.unwrap_or(1) }),
        _ => None,
    }
}
