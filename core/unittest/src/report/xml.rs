//! Writes XML whose texts may hold anything.

use std::borrow::Cow;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesStart, BytesText, Event};

pub type Attributes<'a> = &'a [(&'a str, &'a str)];

pub struct Xml(Writer<Vec<u8>>);

/// XML has no way to write most control characters, not even as references.
pub fn legible(text: &str) -> Cow<'_, str> {
    let is_barred = |it: char| (it < ' ' && !matches!(it, '\t' | '\n' | '\r')) || matches!(it, '\u{FFFE}' | '\u{FFFF}');
    if text.contains(is_barred) { text.replace(is_barred, "\u{FFFD}").into() } else { text.into() }
}

fn start<'n>(name: &'n str, attributes: Attributes<'_>) -> BytesStart<'n> {
    BytesStart::new(name).with_attributes(attributes.iter().map(|&(key, text)| (key, legible(text))))
}

impl Xml {
    pub fn document(root: &str, attributes: Attributes<'_>, fill: impl FnOnce(&mut Self)) -> String {
        let mut xml = Self(Writer::new_with_indent(Vec::new(), '\t', 1));
        xml.write(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)));
        xml.element(root, attributes, fill);
        String::from_utf8_lossy(&xml.0.into_inner()).into_owned() + "\n"
    }

    pub fn element(&mut self, name: &str, attributes: Attributes<'_>, fill: impl FnOnce(&mut Self)) {
        let start = start(name, attributes);
        self.write(Event::Start(start.borrow()));
        fill(self);
        self.write(Event::End(start.to_end()));
    }

    pub fn empty(&mut self, name: &str, attributes: Attributes<'_>) {
        self.write(Event::Empty(start(name, attributes)));
    }

    pub fn text(&mut self, name: &str, attributes: Attributes<'_>, text: &str) {
        self.element(name, attributes, |xml| xml.write(Event::Text(BytesText::new(&legible(text)))));
    }

    fn write(&mut self, event: Event<'_>) {
        // Writing to memory cannot fail.
        let _ = self.0.write_event(event);
    }
}
