"""The steps of a history, and their form as the lines of a script."""

from dataclasses import dataclass, field
from typing import Self

US = "charthouse"


@dataclass(frozen=True)
class Fault:
    """It strikes `before` or `after` the server gets the command's `number`th `request` or `write`."""

    kind: str  # kill, term or outage
    moment: str
    counted: str
    number: int

    def __str__(self) -> str:
        return f"!{self.kind}:{self.moment}:{self.counted}:{self.number}"

    @classmethod
    def parse(cls, word: str) -> Self:
        kind, moment, counted, number = word.removeprefix("!").split(":")
        return cls(kind, moment, counted, int(number))


@dataclass(frozen=True)
class Operation:
    program: str  # charthouse, helm4 or helm3
    verb: str  # install, upgrade, ensure, rollback or uninstall
    release: str
    argument: str = ""  # The chart, or the revision to roll back to.
    flags: tuple[str, ...] = ()
    values: dict[str, str] = field(default_factory=dict)
    fault: Fault | None = None
    converges: bool = False  # It must succeed, whatever came before.
    previews: tuple[str, ...] = ()  # What is run before it: diff or live-diff, and dry-run.

    def __str__(self) -> str:
        values = [f"{name}={value}" for name, value in self.values.items()]
        ending = [
            *(f"?{preview}" for preview in self.previews),
            str(self.fault or ""),
            "!converges" if self.converges else "",
        ]
        words = [self.program, self.verb, self.release, self.argument, *self.flags, *values, *ending]
        return " ".join(filter(None, words))

    @property
    def renders(self) -> bool:
        return self.verb in ("install", "upgrade", "ensure")

    @property
    def undoes(self) -> bool:
        return "--rollback-on-failure" in self.flags or "--atomic" in self.flags


@dataclass(frozen=True)
class Edit:
    """What a user does to one object beside the releases."""

    verb: str
    key: str

    def __str__(self) -> str:
        return f"kubectl {self.verb} {self.key}"


Step = Operation | Edit


def parse_step(line: str) -> Step:
    program, verb, subject, *words = line.split()
    if program == "kubectl":
        return Edit(verb, subject)
    settings = [word for word in words if word[0] not in "-!?"]
    return Operation(
        program,
        verb,
        subject,
        argument=next((word for word in settings if "=" not in word), ""),
        flags=tuple(word for word in words if word[0] == "-"),
        values=dict(word.split("=") for word in settings if "=" in word),
        fault=next((Fault.parse(word) for word in words if word[0] == "!" and ":" in word), None),
        converges="!converges" in words,
        previews=tuple(word[1:] for word in words if word[0] == "?"),
    )


def parse_script(text: str) -> list[Step]:
    return [parse_step(line) for line in map(str.strip, text.splitlines()) if line and not line.startswith("#")]


def script(steps: list[Step]) -> str:
    return "".join(f"{step}\n" for step in steps)
