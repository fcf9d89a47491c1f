"""Findings, at the places that a person has to edit."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Excerpt:
    """A few lines of text around a place."""

    first_line: int
    lines: list[str]


@dataclass(frozen=True, kw_only=True)
class Frame:
    """One call of the template `name`, and where that call is."""

    name: str
    file: str
    line: int
    column: int


@dataclass(frozen=True, kw_only=True)
class Related:
    """A further place that takes part in a finding. Rendered output has no `file`."""

    message: str
    file: str | None
    line: int
    column: int
    excerpt: Excerpt | None


@dataclass(frozen=True, kw_only=True)
class Diagnostic:
    """One finding. Lines and columns count from 1."""

    code: str
    severity: str
    """`error`, `warning` or `info`."""
    message: str
    file: str | None
    """A chart's file, named as in `# Source:` comments, or the name of a layer of values."""
    line: int | None
    column: int | None
    help: str | None
    excerpt: Excerpt | None
    stack: list[Frame]
    """The `include`, `template` and `tpl` calls that led to the place, innermost first."""
    related: list[Related]

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line, self.column) if part is not None)
        return f"{place}: {self.message}" if place else self.message
