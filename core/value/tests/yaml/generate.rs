//! Seeded documents: mostly sound, in every style, and sometimes damaged.

pub struct Random(pub u64);

const WORDS: &[&str] =
    &["a", "key", "two words", "1", "-2.5", "~", "no", "é日本", "x:y", "x#y", "-x", "<<", "http://h/p"];

#[rustfmt::skip]
const DAMAGE: &[&str] = &[
    "\n", " ", "\n  ", ": ", "- ", "? ", ", ", "[", "]", "{", "}", " #", "'", "\"", "\\", "|", ">", "&a ", "*a ", "\t",
    "!!str ", "\n---\n", "\n...\n", "\r\n", "\r", "\u{85}", "\u{2028}",
];

impl Random {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }

    pub fn pick<'t>(&mut self, choices: &[&'t str]) -> &'t str {
        choices[self.below(choices.len())]
    }

    /// Up to `most` of `choices`, joined.
    pub fn mix(&mut self, choices: &[&str], most: usize) -> String {
        (0..self.below(most + 1)).map(|_| self.pick(choices)).collect()
    }

    pub fn document(&mut self) -> String {
        self.block(0, 3) + self.pick(&["", "\n"])
    }

    pub fn damaged_document(&mut self) -> String {
        let mut text = self.document();
        let at = text.floor_char_boundary(self.below(text.len() + 1));
        if at < text.len() && self.below(4) == 0 {
            text.remove(at);
        } else {
            text.insert_str(at, self.pick(DAMAGE));
        }
        text
    }

    fn line_break(&mut self, indent: usize) -> String {
        self.pick(&["\n", "\n", "\n", "\r\n", "\n\n", " # note\n", "\n# note\n"]).to_owned() + &" ".repeat(indent)
    }

    fn block(&mut self, indent: usize, depth: usize) -> String {
        let (is_map, mut text) = (self.below(3) > 0, String::new());
        for entry in 0..=self.below(3) {
            if entry > 0 {
                text += &self.line_break(indent);
            }
            text += &match (is_map, self.below(8)) {
                (true, 0) => format!("'{}':", self.pick(WORDS)),
                (true, _) => format!("{}:", self.pick(WORDS)),
                (false, _) => "-".into(),
            };
            text += &match self.below(8) {
                0 | 1 if depth > 0 && !is_map => format!(" {}", self.block(indent + 2, depth - 1)),
                0..4 if depth > 0 => {
                    let inner = indent + 2 * self.below(3);
                    self.pick(&["", "", " &a"]).to_owned() + &self.line_break(inner) + &self.block(inner, depth - 1)
                }
                4 => format!(" {}", self.block_scalar(indent)),
                _ => format!(" {}", self.flow(indent, depth)),
            };
        }
        text
    }

    fn block_scalar(&mut self, indent: usize) -> String {
        let line = format!("\n{}", " ".repeat(indent + 2));
        let (text, deeper) = (format!("{line}text"), format!("{line} deeper"));
        let header = self.pick(&["|", ">", "|-", ">-", "|+", ">+", "|2", ">2- # note"]);
        format!("{header}{text}{}", self.mix(&[&text, &text, &deeper, &line, "\n"], 4))
    }

    fn flow(&mut self, indent: usize, depth: usize) -> String {
        let line = format!("\n{}", " ".repeat(indent + 1));
        match self.below(12) {
            0 => format!("\"{}\"", self.mix(&["a", " ", &line, "\\t", "\\u00e9", "\\\"", &format!("\\{line}")], 5)),
            1 => format!("'{}'", self.mix(&["a", " ", &line, "''", "\\"], 5)),
            2 => format!("one{}{line}two", self.pick(&["", " ", "\n"])),
            3 => format!("{} {}", self.pick(&["&a", "&a", "!!str"]), self.pick(WORDS)),
            4 => "*a".into(),
            kind @ (5 | 6) if depth > 0 => {
                let key = if kind == 5 { "" } else { "k: " };
                let items: Vec<_> =
                    (0..self.below(4)).map(|_| key.to_owned() + &self.flow(indent, depth - 1)).collect();
                let items = items.join(self.pick(&[", ", &format!(",{line}")]));
                if kind == 5 { format!("[{items}]") } else { format!("{{{items}}}") }
            }
            _ => self.pick(WORDS).into(),
        }
    }
}
