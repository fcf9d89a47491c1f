"""What the generators share: choices, awkward text, and its form in a template."""

import json
import random
from collections.abc import Callable, Sequence

WORDS = ["a", "b", "key", "Hello", "fooBar", "HTTPServer", "x_y", "v1", "two words", "é", "ǆ", "İß", "世界", "😀"]
MARKS = [*" \n\t-_./:,=#'\"\\<>&%$*?+@!|[]{}~`", ": ", " #", "\r\n", "  ", "..", "\x00", "\x7f", "\xa0", "\u2028"]
NUMERALS = ["0", "1", "-1", "7", "42", "007", "08", "0x1F", "0o17", "0b11", "1_000", "+3", "1.0", "1.10", "-0.0", ".5"]
NUMERALS += ["1e3", "1E-7", "1e21", "12345678", "2.5", "9007199254740993", "9223372036854775808", "1:30", "1e400"]
KEYWORDS = ["true", "False", "yes", "NO", "on", "y", "null", "~", ".inf", ".NaN", "NaN", "2024-02-29", "<<", "---"]


class Chance(random.Random):
    def odds(self, probability: float) -> bool:
        return self.random() < probability

    def some(self, make: Callable[[], str], most: int, least: int = 0) -> list[str]:
        return [make() for _ in range(self.randint(least, most))]

    def mix(self, pieces: Sequence[str], most: int) -> str:
        return "".join(self.choices(pieces, k=self.randint(1, most)))

    def text(self) -> str:
        if self.odds(0.3):
            return self.choice(["", *WORDS, *NUMERALS, *KEYWORDS])
        return self.mix(WORDS * 3 + MARKS + NUMERALS[:5], 60 if self.odds(0.05) else 6)

    def damaged(self, text: str, pieces: Sequence[str] = MARKS) -> str:
        at = self.randint(0, len(text))
        return text[:at] + self.choice(["", *pieces]) + text[at + self.randint(0, 2) :]


def literal(text: str) -> str:
    """A Go string literal on one line."""
    return json.dumps(text, ensure_ascii=False).replace("\u2028", "\\u2028").replace("\x85", "\\u0085")
