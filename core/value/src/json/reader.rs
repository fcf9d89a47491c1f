//! Reads JSON. `fromJson` hands Go's error texts to the chart, so they are Go's to the letter.

use crate::format::{decode_rune, parse_float, quoted, write_rune};
use crate::{Depth, Dict, Fault, Heap, List, ListType, Outcome, Value};

/// A document whose syntax is right.
pub struct Document<'a> {
    pub value: Value<'a>,
    /// The first number that no float can hold. Go leaves nil in its place, reads on, and then reports it.
    pub overflow: Option<&'a [u8]>,
}

/// Reads the first value of `text`, as `json.Decoder` does, and returns it with the number of bytes it took.
pub fn read_prefix<'a>(heap: &'a Heap, text: &'a [u8]) -> Outcome<(Value<'a>, usize)> {
    let mut reader = Reader::new(heap, text);
    let value = reader.value(heap.depth());
    heap.spend(reader.at / 4)?;
    Ok((in_range(Document { value: value?, overflow: reader.overflow })?, reader.at))
}

/// `json.Unmarshal` into an `interface {}`.
pub fn read<'a>(heap: &'a Heap, text: &'a [u8]) -> Outcome<Value<'a>> {
    in_range(read_document(heap, text)?)
}

/// Like [`read`], but a number out of range is left to the caller.
pub fn read_document<'a>(heap: &'a Heap, text: &'a [u8]) -> Outcome<Document<'a>> {
    read_whole(Reader::new(heap, text))
}

/// Like [`read`], but a number that a float may not hold stays text, as `Bytes`. Go's `UseNumber` does that for all.
pub fn read_exactly<'a>(heap: &'a Heap, text: &'a [u8]) -> Outcome<Value<'a>> {
    Ok(read_whole(Reader { keeps_long_numbers: true, ..Reader::new(heap, text) })?.value)
}

fn read_whole(mut reader: Reader<'_>) -> Outcome<Document<'_>> {
    reader.heap.spend(reader.text.len() / 4)?;
    let value = reader.value(reader.heap.depth())?;
    match reader.next_token() {
        Some(_) => Err(reader.unexpected("after top-level value")),
        None => Ok(Document { value, overflow: reader.overflow }),
    }
}

/// Where the syntax of a text first goes wrong, if it does.
#[cold]
pub fn fault_offset(heap: &Heap, text: &[u8]) -> Option<usize> {
    let mut reader = Reader::new(heap, text);
    let outcome = reader.value(heap.depth());
    outcome.map_or_else(|fault| !fault.is_limit(), |_| reader.next_token().is_some()).then_some(reader.at)
}

fn in_range(document: Document<'_>) -> Outcome<Value<'_>> {
    match document.overflow {
        Some(_) => Err(Fault::new("a JSON number is too large for a float64")),
        None => Ok(document.value),
    }
}

struct Reader<'a> {
    heap: &'a Heap,
    text: &'a [u8],
    at: usize,
    /// The items of all open arrays.
    items: Vec<Value<'a>>,
    overflow: Option<&'a [u8]>,
    keeps_long_numbers: bool,
}

impl<'a> Reader<'a> {
    fn new(heap: &'a Heap, text: &'a [u8]) -> Self {
        Self { heap, text, at: 0, items: Vec::new(), overflow: None, keeps_long_numbers: false }
    }

    fn peek(&self) -> Option<u8> {
        self.text.get(self.at).copied()
    }

    fn eat(&mut self, wanted: impl Fn(u8) -> bool) -> bool {
        let is_there = self.peek().is_some_and(wanted);
        self.at += usize::from(is_there);
        is_there
    }

    /// Skips space, and shows what follows.
    fn next_token(&mut self) -> Option<u8> {
        while self.eat(|byte| matches!(byte, b' ' | b'\t' | b'\r' | b'\n')) {}
        self.peek()
    }

    fn eat_token(&mut self, token: u8) -> bool {
        self.next_token();
        self.eat(|byte| byte == token)
    }

    #[cold]
    fn unexpected(&self, place: &str) -> Fault {
        if self.at < self.text.len() { self.malformed(place) } else { Fault::new("unexpected end of JSON input") }
    }

    /// Inside a token, Go takes the end of the text for a space.
    #[cold]
    fn malformed(&self, place: &str) -> Fault {
        let shown = match self.peek().unwrap_or(b' ') {
            b'\'' => "\\'".into(),
            b'"' => "\"".into(),
            byte => quoted(char::from(byte).to_string().as_bytes()).trim_matches('"').to_owned(),
        };
        Fault::new(format!("invalid character '{shown}' {place}"))
    }

    fn value(&mut self, depth: Depth<'a>) -> Outcome<Value<'a>> {
        match self.next_token() {
            Some(b'{') => self.object(depth.descend(4)?),
            Some(b'[') => self.array(depth.descend(1)?),
            Some(b'"') => self.string().map(Value::Str),
            Some(b'-' | b'0'..=b'9') => self.number(),
            Some(b't') => self.literal("true").map(|()| Value::Bool(true)),
            Some(b'f') => self.literal("false").map(|()| Value::Bool(false)),
            Some(b'n') => self.literal("null").map(|()| Value::Nil),
            _ => Err(self.unexpected("looking for beginning of value")),
        }
    }

    fn object(&mut self, depth: Depth<'a>) -> Outcome<Value<'a>> {
        self.at += 1;
        let dict = Dict::new(self.heap);
        while !self.eat_token(b'}') {
            if !dict.is_empty() && !self.eat_token(b',') {
                return Err(self.unexpected("after object key:value pair"));
            }
            if self.next_token() != Some(b'"') {
                return Err(self.unexpected("looking for beginning of object key string"));
            }
            let key = self.string()?;
            if !self.eat_token(b':') {
                return Err(self.unexpected("after object key"));
            }
            dict.insert(self.heap, key, self.value(depth)?);
            self.heap.spend(2)?;
        }
        Ok(dict.into())
    }

    fn array(&mut self, depth: Depth<'a>) -> Outcome<Value<'a>> {
        self.at += 1;
        let first = self.items.len();
        while !self.eat_token(b']') {
            if self.items.len() > first && !self.eat_token(b',') {
                return Err(self.unexpected("after array element"));
            }
            let item = self.value(depth)?;
            self.items.push(item);
            self.heap.reserve::<Value<'_>>(self.items.len())?;
            self.heap.spend(1)?;
        }
        let list = List::new(self.heap, ListType::Any, &self.items[first..]);
        self.items.truncate(first);
        Ok(list.into())
    }

    #[inline(never)]
    fn literal(&mut self, word: &str) -> Outcome<()> {
        match word.bytes().find(|&letter| !self.eat(|byte| byte == letter)) {
            Some(letter) => Err(self.malformed(&format!("in literal {word} (expecting '{}')", char::from(letter)))),
            None => Ok(()),
        }
    }

    fn digits(&mut self, place: &str) -> Outcome<()> {
        let start = self.at;
        while self.eat(|byte| byte.is_ascii_digit()) {}
        if self.at == start { Err(self.malformed(place)) } else { Ok(()) }
    }

    #[inline(never)]
    fn number(&mut self) -> Outcome<Value<'a>> {
        let start = self.at;
        self.eat(|byte| byte == b'-');
        if !self.eat(|byte| byte == b'0') {
            self.digits("in numeric literal")?;
        }
        if self.eat(|byte| byte == b'.') {
            self.digits("after decimal point in numeric literal")?;
        }
        if self.eat(|byte| matches!(byte, b'e' | b'E')) {
            self.eat(|byte| matches!(byte, b'+' | b'-'));
            self.digits("in exponent of numeric literal")?;
        }
        let text = &self.text[start..self.at];
        let is_long = || text.len() > f64::DIGITS as usize || text.iter().any(|byte| matches!(byte, b'e' | b'E'));
        if self.keeps_long_numbers && is_long() {
            return Ok(Value::Bytes(text));
        }
        Ok(parse_float(text).map(Value::Float).unwrap_or_else(|| {
            self.overflow.get_or_insert(text);
            Value::Nil
        }))
    }

    /// Takes the longest run of a string's bytes that stand for themselves.
    fn plain_run(&mut self) -> &'a [u8] {
        let start = self.at;
        loop {
            let rest = &self.text[self.at..];
            let is_special = |&byte: &u8| matches!(byte, ..b' ' | b'"' | b'\\' | 0x80..);
            self.at += rest.iter().position(is_special).unwrap_or(rest.len());
            match decode_rune(&self.text[self.at..]) {
                (_, length @ 2..) => self.at += length,
                _ => return &self.text[start..self.at],
            }
        }
    }

    #[inline(never)]
    fn string(&mut self) -> Outcome<&'a [u8]> {
        self.at += 1;
        let run = self.plain_run();
        if self.eat(|byte| byte == b'"') {
            return Ok(run);
        }
        let mut decoded = run.to_vec();
        while !self.eat(|byte| byte == b'"') {
            let rune = if self.eat(|byte| byte == b'\\') {
                self.escape()?
            } else if self.eat(|byte| !byte.is_ascii()) {
                char::REPLACEMENT_CHARACTER
            } else {
                return Err(self.unexpected("in string literal"));
            };
            write_rune(&mut decoded, rune);
            decoded.extend_from_slice(self.plain_run());
        }
        self.heap.check_length(decoded.len())?;
        Ok(self.heap.bytes(&decoded))
    }

    fn escape(&mut self) -> Outcome<char> {
        let rune = match self.peek() {
            Some(byte @ (b'"' | b'\\' | b'/')) => byte.into(),
            Some(b'b') => '\u{8}',
            Some(b'f') => '\u{c}',
            Some(b'n') => '\n',
            Some(b'r') => '\r',
            Some(b't') => '\t',
            Some(b'u') => return self.unicode_escape(),
            _ => return Err(self.malformed("in string escape code")),
        };
        self.at += 1;
        Ok(rune)
    }

    /// Half of a surrogate pair becomes U+FFFD.
    fn unicode_escape(&mut self) -> Outcome<char> {
        let first = self.code_unit()?;
        let after_first = self.at;
        if (0xD800..0xDC00).contains(&first) && self.text[self.at..].starts_with(b"\\u") {
            self.at += 1;
            if let Some(Ok(rune)) = char::decode_utf16([first, self.code_unit()?]).next() {
                return Ok(rune);
            }
        }
        self.at = after_first;
        Ok(char::from_u32(first.into()).unwrap_or(char::REPLACEMENT_CHARACTER))
    }

    /// Reads `u` and four digits.
    fn code_unit(&mut self) -> Outcome<u16> {
        let mut unit = 0;
        for _ in 0..4 {
            self.at += 1;
            let digit = self.peek().and_then(|byte| char::from(byte).to_digit(16));
            unit = unit << 4 | digit.ok_or_else(|| self.malformed("in \\u hexadecimal character escape"))? as u16;
        }
        self.at += 1;
        Ok(unit)
    }
}
