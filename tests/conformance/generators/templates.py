"""Random templates over the function library. Most arguments have the right type, and a few have any type."""

import json
from collections.abc import Callable

from . import documents
from .chance import KEYWORDS, MARKS, NUMERALS, WORDS, Chance, literal
from .signatures import FUNCTIONS

CALLS = {
    result: [(name, kinds.split()) for kinds, names in group.items() for name in names.split()]
    for result, group in FUNCTIONS.items()
}
# Calls whose result varies from run to run, inside what does not.
SHAPES = {
    "number": [
        *(f"len ({name} <count>)" for name in "randAlpha randAlphaNum randAscii randNumeric randBytes".split()),
        *("len (shuffle <text>)", "len uuidv4", "len (values <dict>)", "randInt 3 4", "(<time>).YearDay"),
        *("(semver <version>).Minor", "(semver <version>).Compare (semver <version>)"),
    ],
    "text": [
        *("decryptAES `k` (encryptAES `k` <text>)", "(semver <version>).IncPatch.String", "kindOf (ago now)"),
        *("(semver <version>).Prerelease", "toString (<time>)", "toString ((<time>).Sub (<time>))"),
    ],
    "list": ["sortAlpha (keys <dict> <dict>)"],
}
PIECES = {
    "path": (["/", "/", ".", "..", "a", "b.txt", "é", "//"], 6),
    "piece": (WORDS[:4] + MARKS[:12] + [""], 1),
    "key": (["a", "b", "c", "a", "b", "1", "y", "k.l", "", "é"], 1),
    "numeral": (NUMERALS, 1),
    "encoded": (["aGk=", "YQ", "==", "MFRGG===", "ME======", "QUJD", "\n", "-"], 2),
    "replacement": (["$1", "${1}", "$n", "${n}", "$0", "$$", "$", "x", "\\1", "$2a"], 3),
    "layout": ("2006 06 01 1 Jan January 02 _2 002 Mon 15 3 04 05 .000 .999 PM MST Z07:00 -0700 - : T x".split(), 6),
    "zone": (["UTC", "Local", "Asia/Kolkata", "America/New_York", "Europe/Lisbon", "Nowhere", ""], 1),
    "span": (["1h", "-2h", "90m", "1.5s", "300ms", "9000h", "25h", "1d", "0"], 2),
    "seconds": (["95", "0", "-1", "86400", "1.5", "x"], 1),
    "type": ("string int int64 float64 bool map slice invalid []string".split() + ["map[string]interface {}"], 1),
    "url": (["https://", "//", "u:p@", "a.test", "[::1]", ":80", "/a b", "/%41", "?q=1", "#f", "%", "x:"], 5),
    "source": (["{{ .a }}", "{{ .b | toJson }}", "{{- len . }}", " x ", "{{ .a.b }}", "{{ quote .c }}", "\n"], 3),
    "toml": (["a = 1\n", "b = 'x'\n", "c = [1.5, true]\n", "[t]\n", "[[l]]\n", 'd.e = "\\n"\n', "f = {g = 0x1}\n"], 1),
    "pattern": (
        r"a b . é \d \w \s \W \b ^ $ [a-f] [^/] [[:upper:]] \pL (a|b) (?P<n>\w+) (.) (?i) (?m) (?s) | "
        r".* a+ b? \w*? (?:o){2} \S{1,3} \. \z".split(),
        4,
    ),
}
NUMBERS = "0 1 -1 2 3 10 255 0x10 017 1_0 'a' 1.0 2.5 -0.5 1e3 1e21 0.000001 123456789 9223372036854775807".split()
PRINTERS = ["", " | toJson", ' | printf "%T"', ' | printf "%#v"', " | toYaml", " | quote"]


class Generator(Chance):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.depth = 0
        self.variables: list[str] = []

    def argument(self, kind: str) -> str:
        if self.odds(0.01):
            # A large number in place of a size would pass a limit, which Helm lacks.
            kind = self.choice(["text", "truth", "fraction"]) if kind == "small" else "scalar"
        if kind in PIECES:
            return literal(self.mix(*PIECES[kind]))
        if kind in CALLS and self.depth < 3 and self.odds(0.7 - self.depth * 0.2):
            return f"({self.call(kind)})"
        make: Callable[[], str] = getattr(self, f"plain_{kind}")
        self.depth += 1
        made = make()
        self.depth -= 1
        return made

    def call(self, result: str) -> str:
        self.depth += 1
        if result in SHAPES and self.odds(0.06):
            parts = self.choice(SHAPES[result]).replace(">", "<").split("<")
            text = "".join(self.argument(part) if at % 2 else part for at, part in enumerate(parts))
        else:
            name, kinds = self.choice(CALLS[result])
            counts = [self.randint(0, 3) if kind.endswith("*") else 1 for kind in kinds]
            repeated = [kind.rstrip("*") for kind, count in zip(kinds, counts, strict=True) for _ in range(count)]
            words = [name, *map(self.argument, repeated)]
            is_piped = repeated and words[-1] != "nil" and self.odds(0.3)
            text = f"{words[-1]} | {' '.join(words[:-1])}" if is_piped else " ".join(words)
        self.depth -= 1
        return text

    def one_of(self, kinds: str) -> str:
        return self.argument(self.choice(kinds.split()))

    def plain_any(self) -> str:
        if self.variables and self.odds(0.3):
            return self.choice(self.variables)
        return self.one_of("scalar scalar list dict" if self.depth < 4 else "scalar")

    def plain_scalar(self) -> str:
        return "nil" if self.odds(0.1) else self.one_of("text number truth")

    def plain_text(self) -> str:
        return '"a\\xffb"' if self.odds(0.01) else literal(self.text())

    def plain_number(self) -> str:
        return self.choice(NUMBERS)

    def plain_numeric(self) -> str:
        return self.one_of("number number number numeral scalar")

    def plain_truth(self) -> str:
        return self.choice(["true", "false"])

    def plain_small(self) -> str:
        return str(self.choice([-3, -1, 0, 0, 1, 1, 2, 2, 3, 4, 5, 8, 20]))

    def plain_fraction(self) -> str:
        return self.choice(["2.0", "2.5", "-0.5"])

    def plain_count(self) -> str:
        return str(self.randint(1, 3))

    def plain_sized(self) -> str:
        return self.one_of("text list dict")

    def plain_list(self) -> str:
        return "(" + " ".join(["list", *self.some(lambda: self.argument("any"), 4)]) + ")"

    def plain_dict(self) -> str:
        entries = self.some(lambda: f"{literal(self.mix(*PIECES['key']))} {self.argument('any')}", 3)
        return "(" + " ".join(["dict", *entries]) + ")"

    def plain_parts(self) -> str:
        return f"(urlParse {self.argument('url')})"

    def plain_time(self) -> str:
        day = self.choice(["2024-02-29", "1969-12-31", "2021-11-07", "2038-01-19"])
        clock = self.choice(["00:00:00Z", "23:59:59.12Z", "06:30:00+05:30", "12:00:01-08:00"])
        return f'({self.choice(["toDate", "mustToDate"])} "2006-01-02T15:04:05Z07:00" "{day}T{clock}")'

    def plain_format(self) -> str:
        def verb() -> str:
            flags = self.mix([*"+-# 0"], 2) if self.odds(0.4) else ""
            size = self.choice(["", "", "", "6", ".2", "8.3", ".0", "[1]", "*"])
            return f"%{flags}{size}{self.choice('vvvsssddqqtfegxXbocUT%')}{self.choice(['', ' ', '-'])}"

        return literal("".join(self.some(verb, 3)))

    def plain_version(self) -> str:
        return literal(self.version("0 1 2 10".split()))

    def version(self, numbers: list[str]) -> str:
        core = ".".join(self.choices(numbers, k=self.choice([1, 2, 3, 3, 3])))
        return self.choice(["", "", "v"]) + core + self.choice(["", "", "", "-0", "-rc.1", "-rc.a", "+b", "-1+b"])

    def plain_constraint(self) -> str:
        def bound() -> str:
            return self.choice(["", *"= != > < >= <= ~ ^".split(), ">= "]) + self.version("0 1 2 1 x *".split())

        return literal(bound() + "".join(self.some(lambda: self.choice([" ", ", ", " || ", " - "]) + bound(), 2)))

    def plain_json(self) -> str:
        def value(depth: int) -> str:
            if depth < 2 and self.odds(0.6):
                if self.odds(0.4):
                    return "[" + ",".join(self.some(lambda: value(depth + 1), 3)) + "]"
                return "{" + ", ".join(self.some(lambda: f'"{self.choice("abc")}":{value(depth + 1)}', 3)) + "}"
            return self.choice([json.dumps(self.text()), self.choice(NUMERALS), "1", "null", KEYWORDS[0]])

        return literal(self.damaged(value(0)) if self.odds(0.1) else value(0))

    def plain_yaml(self) -> str:
        return literal(documents.Generator(self.getrandbits(32)).document())

    def action(self, inside: str) -> str:
        return self.choice(["{{ ", "{{ ", "{{- ", " {{"]) + inside + self.choice([" }}", " }}", " -}} ", "}} "])

    def printed(self) -> str:
        return self.action(self.call(self.choice(["text", "text", *CALLS][:-1])) + self.choice(PRINTERS))

    def scoped(self, opening: str, names: list[str], nesting: int) -> str:
        outer = self.variables
        self.variables = outer + names
        body = self.statement(nesting + 1) + "".join(map(self.action, names))
        self.variables = outer
        other = self.action("else") + self.statement(nesting + 1) if self.odds(0.4) else ""
        return self.action(opening) + body + other + self.action("end")

    def statement(self, nesting: int = 0) -> str:
        form = self.randrange(16) if nesting < 2 else None
        if form == 0:
            return self.scoped(f"if {self.call('any')}", [], nesting)
        if form == 1:
            return self.scoped(f"with {self.call('any')}", ["."], nesting)
        if form == 2:
            return self.scoped(f"range $k, $v := {self.one_of('list dict')}", ["$k", "$v"], nesting)
        if form == 3:
            leave = f"{{{{ if {self.call('truth')} }}}}{{{{ {self.choice(['break', 'continue'])} }}}}{{{{ end }}}}"
            return self.action(f"range {self.one_of('list count')}") + "{{ . }}" + leave + ",{{ end }}"
        if form == 4:
            declaration = self.action(f"$x := {self.call(self.choice(['list', 'dict', 'any']))}")
            outer, self.variables = self.variables, [*self.variables, "$x"]
            body, self.variables = self.statement(nesting + 1), outer
            return declaration + body + self.action("$x" + self.choice(["", "", "", ".a", ".a.b"]) + " | toJson")
        return self.printed()


def expression(seed: int) -> str:
    return Generator(seed).statement()
