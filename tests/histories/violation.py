"""What a check finds. Failures are grouped and shrunk by their kind."""

from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Violation:
    kind: str
    detail: str


Violations = Iterator[Violation]
