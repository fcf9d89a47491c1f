"""Random YAML, sound and damaged, which a template reads and writes again."""

from .chance import KEYWORDS, MARKS, NUMERALS, WORDS, Chance, literal

DAMAGE = [*MARKS, "\n  ", "- ", "? ", "&a ", "*a", "\n---\n", "\n...\n", "\ufeff", "\x85"]
TAGS = ["!!str", "!!int", "!!float", "!!bool", "!!null", "!!binary", "!!timestamp", "!!map", "!!set", "!x", "!"]
WRITERS = ["toJson", "toJson", "toYaml", "toYaml", "toYamlPretty", "toString"]


class Generator(Chance):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.anchors: list[str] = []

    def scalar(self, indent: str) -> str:
        style = self.randrange(10)
        if style == 0:
            return "'" + self.text().replace("'", "''").replace("\n", f"\n{indent} ").replace("\x00", "") + "'"
        if style == 1:
            return literal(self.text())
        if style == 2:
            return '"' + self.mix([*WORDS, " ", "\\x41", "\\u00e9", "\\e", "\\_", "\\L", f"\\\n{indent} "], 5) + '"'
        if style == 3:
            return self.choice([" ", f"\n{indent} ", f"\n\n{indent} "]).join(self.choices(WORDS, k=self.randint(2, 30)))
        return self.choice(self.choice([WORDS, NUMERALS, KEYWORDS[:-1]]))

    def key(self) -> str:
        return self.choice("abcdef") if self.odds(0.8) else self.choice([*WORDS, "a10", "a9", "A", "_", "'1'", '"y"'])

    def flow(self, indent: str, depth: int) -> str:
        if depth > 3 or self.odds(0.5):
            return self.scalar(indent)
        comma = self.choice([", ", ",", f",\n{indent} "])
        if self.odds(0.5):
            return "[" + comma.join(self.some(lambda: self.flow(indent, depth + 1), 3)) + "]"
        return "{" + comma.join(self.some(lambda: f"{self.key()}: {self.flow(indent, depth + 1)}", 3)) + "}"

    def value(self, indent: str, depth: int) -> str:
        """What follows a key's colon or an item's dash, through its last line break."""
        if self.anchors and self.odds(0.15):
            return f" *{self.choice(self.anchors)}\n"
        anchor = self.choice("pqr") if self.odds(0.1) else ""
        properties = (f" &{anchor}" if anchor else "") + (f" {self.choice(TAGS)}" if self.odds(0.03) else "")
        inner, form = indent + " " * self.choice([2, 2, 1, 4]), self.randrange(10) if depth < 3 else 9
        if form < 3:
            text = "\n" + self.block(inner, depth + 1, is_list=form == 0)
        elif form == 3:
            lines = self.some(lambda: inner + self.mix([*WORDS, " ", " ", "# c", "\t"], 3) * self.randint(0, 1), 4)
            text = f" {self.choice('|>')}{self.choice(['', '', '-', '+'])}\n{inner}x\n" + "\n".join([*lines, ""])
        else:
            text = f" {self.flow(indent, depth) if self.odds(0.9) else ''}{' # note' if self.odds(0.1) else ''}\n"
        self.anchors += anchor
        return properties + text

    def block(self, indent: str, depth: int, is_list: bool) -> str:
        def entry() -> str:
            start = "-" if is_list else "<<:" if self.anchors and self.odds(0.1) else f"{self.key()}:"
            return self.choice(["", "", "", "", "\n", "# c\n"]) + indent + start + self.value(indent, depth)

        return "".join(self.some(entry, 3, 1))

    def document(self, is_list: bool = False) -> str:
        text = self.choice(["", "", "", "---\n"]) + self.block("", 0, is_list)
        text = self.damaged(text, DAMAGE) if self.odds(0.3) else text
        return text.replace("\n", "\r\n") if self.odds(0.05) else text


def expression(seed: int) -> str:
    generator = Generator(seed)
    is_list = generator.odds(0.2)
    reader = "fromYamlArray" if is_list else "fromYaml"
    return f"{{{{ {literal(generator.document(is_list))} | {reader} | {generator.choice(WRITERS)} }}}}"
