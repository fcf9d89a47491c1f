"""Where the lines of a manifest come from."""

from dataclasses import dataclass, field

from ._diagnostics import Frame


@dataclass(frozen=True, kw_only=True)
class ValueOrigin:
    """A value that a template read, and who supplied it."""

    path: list[str]
    """The keys that lead to it from the root chart's values. A list index is in decimal."""
    file: str | None
    """A chart's `values.yaml` or a layer's name; None if nothing supplies the value."""
    line: int | None


@dataclass(frozen=True, kw_only=True)
class LineOrigin:
    """The place in a template that wrote the start of a line. Lines and columns count from 1."""

    manifest_line: int
    file: str
    line: int
    column: int
    stack: list[Frame]
    """The `include`, `template` and `tpl` calls that led to the place, innermost first."""
    values: list[ValueOrigin]
    """The values that any part of the line was made from. Those that only chose a branch are not among them."""


@dataclass(frozen=True, kw_only=True)
class SourceMap:
    """A manifest, and where each of its lines comes from."""

    manifest: str = field(repr=False)
    lines: list[LineOrigin] = field(repr=False)
    """In the manifest's order. Blank lines, separators, `# Source:` comments and `crds/` have no entry."""
