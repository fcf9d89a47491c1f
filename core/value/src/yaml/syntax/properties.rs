//! Reads anchors, aliases, tags and directives.

use super::Step;
use super::cursor::{Cursor, is_blank};
use super::problem::{self, Problem, bad_directive, bad_tag};
use super::scanner::TokenKind;
use crate::Heap;

const EXPECTED_GAP: &str = "did not find expected whitespace or line break";

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}

impl<'a> Cursor<'a> {
    fn require(&self, holds: bool, problem: Problem) -> Step<()> {
        if holds { Ok(()) } else { Err(self.error(problem, self.at)) }
    }

    /// Reads `&name` or `*name`.
    pub fn anchor_name(&mut self) -> Step<&'a [u8]> {
        self.at += 1;
        let name = self.take_while(is_word);
        let ends_well = self.is_gap(self.at) || b"?:,]}%@`".contains(&self.byte());
        self.require(!name.is_empty() && ends_well, problem::BAD_ANCHOR)?;
        Ok(name)
    }

    pub fn tag(&mut self, heap: &'a Heap) -> Step<TokenKind<'a>> {
        let start = self.at;
        self.at += 1;
        let (handle, suffix): (&[u8], &[u8]) = if self.eat(b'<') {
            let name = self.uri(heap, bad_tag)?;
            let is_closed = self.eat(b'>');
            self.require(is_closed, bad_tag("did not find the expected '>'"))?;
            (b"", name)
        } else {
            self.take_while(is_word);
            if !self.eat(b'!') {
                self.at = start + 1;
            }
            match &self.text[start..self.at] {
                b"!" if !self.at_uri() => (b"", b"!"),
                handle => (handle, self.uri(heap, bad_tag)?),
            }
        };
        self.require(self.is_gap(self.at), bad_tag(EXPECTED_GAP))?;
        Ok(TokenKind::Tag { handle, suffix })
    }

    pub fn directive(&mut self, heap: &'a Heap) -> Step<TokenKind<'a>> {
        self.at += 1;
        let name = self.take_while(is_word);
        self.require(!name.is_empty(), bad_directive("could not find expected directive name"))?;
        self.require(self.is_gap(self.at), bad_directive("found unexpected non-alphabetical character"))?;
        self.take_while(is_blank);
        let directive = match name {
            b"YAML" => self.version_directive()?,
            b"TAG" => self.tag_directive(heap)?,
            _ => return Err(self.error(bad_directive("found unknown directive name"), self.at)),
        };
        let is_finished = self.finish_line();
        self.require(is_finished, bad_directive("did not find expected comment or line break"))?;
        Ok(directive)
    }

    fn version_directive(&mut self) -> Step<TokenKind<'a>> {
        let major = self.version_number()?;
        let has_dot = self.eat(b'.');
        self.require(has_dot, bad_directive("did not find expected digit or '.' character"))?;
        let is_supported = [major, self.version_number()?].iter().all(|digits| matches!(*digits, b"1" | b"01"));
        Ok(TokenKind::Version { is_supported })
    }

    fn version_number(&mut self) -> Step<&'a [u8]> {
        let digits = self.take_while(|byte| byte.is_ascii_digit());
        self.require(digits.len() <= 2, bad_directive("found extremely long version number"))?;
        self.require(!digits.is_empty(), bad_directive("did not find expected version number"))?;
        Ok(digits)
    }

    fn tag_directive(&mut self, heap: &'a Heap) -> Step<TokenKind<'a>> {
        let start = self.at;
        let is_handle = self.eat(b'!') && (self.take_while(is_word).is_empty() | self.eat(b'!'));
        self.require(is_handle, bad_directive("did not find expected '!'"))?;
        let handle = &self.text[start..self.at];
        let blanks = self.take_while(is_blank);
        self.require(!blanks.is_empty(), bad_directive("did not find expected whitespace"))?;
        let prefix = self.uri(heap, bad_directive)?;
        self.require(self.is_gap(self.at), bad_directive(EXPECTED_GAP))?;
        Ok(TokenKind::Handle { handle, prefix })
    }

    fn at_uri(&self) -> bool {
        is_word(self.byte()) || b";/?:@&=+$,.!~*'()[]%".contains(&self.byte())
    }

    fn uri(&mut self, heap: &'a Heap, problem: fn(&'static str) -> Problem) -> Step<&'a [u8]> {
        self.require(self.at_uri(), problem("did not find expected tag URI"))?;
        let mut uri = Vec::new();
        while self.at_uri() {
            if self.byte() != b'%' {
                uri.push(self.byte());
                self.at += 1;
                continue;
            }
            let lead = self.uri_escape(problem)?;
            self.require(!matches!(lead, 0x80..0xc0 | 0xf8..), problem("found an incorrect leading UTF-8 octet"))?;
            uri.push(lead);
            for _ in 1..lead.leading_ones() {
                let byte = self.uri_escape(problem)?;
                self.require(byte & 0xc0 == 0x80, problem("found an incorrect trailing UTF-8 octet"))?;
                uri.push(byte);
            }
        }
        Ok(heap.bytes(&uri))
    }

    fn uri_escape(&mut self, problem: fn(&'static str) -> Problem) -> Step<u8> {
        let digit = |distance: usize| char::from(self.byte_at(self.at + distance)).to_digit(16);
        let (b'%', Some(high), Some(low)) = (self.byte(), digit(1), digit(2)) else {
            return Err(self.error(problem("did not find URI escaped octet"), self.at));
        };
        self.at += 3;
        Ok((high << 4 | low) as u8)
    }
}
