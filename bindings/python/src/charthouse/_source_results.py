"""What operations on repositories and registries give."""

import builtins
from dataclasses import dataclass, field
from typing import Literal

from ._errors import Error
from ._metadata import Dependency, Metadata


@dataclass(frozen=True, kw_only=True)
class OciLocation:
    """A chart's place in a registry."""

    reference: str
    """Such as `ghcr.io/team/app:1.2.3`."""
    digest: str
    """The manifest's, which pins the chart after an `@`."""


@dataclass(frozen=True, kw_only=True)
class Signer:
    """Who signed a chart."""

    identities: list[str]
    fingerprint: str


@dataclass(frozen=True, kw_only=True)
class Archive:
    """A packaged chart."""

    metadata: Metadata
    file_name: str
    digest: str
    """`sha256:` and the digest of the bytes."""
    path: str | None
    """Where it is on disk."""
    oci: OciLocation | None
    provenance: str | None = field(repr=False)
    """The text of its provenance file, if that was asked for."""
    signer: Signer | None
    """Who signed it, if it was verified."""
    bytes: builtins.bytes = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class SearchResult:
    """A version of a chart in a repository."""

    name: str
    """`repository/name`."""
    version: str
    app_version: str
    description: str


@dataclass(frozen=True, kw_only=True)
class RepositoryUpdate:
    """How fetching a repository's index went."""

    name: str
    """Empty for one that only a dependency names."""
    url: str
    error: Error | None
    """Why it failed, if it did. The index from before is then still cached."""


@dataclass(frozen=True, kw_only=True)
class DependencyUpdate:
    """What was put in `charts/`, as the lock has it, and the repositories whose indexes were fetched."""

    dependencies: list[Dependency]
    repositories: list[RepositoryUpdate]


@dataclass(frozen=True, kw_only=True)
class ListedDependency:
    """A declared dependency, and whether `charts/` meets it."""

    dependency: Dependency
    status: Literal["ok", "unpacked", "missing", "wrong_version", "invalid_version", "misnamed", "too_many_matches"]


@dataclass(frozen=True, kw_only=True)
class DependencyList:
    """What a chart has in `charts/`, against what it declares."""

    dependencies: list[ListedDependency]
    undeclared: list[str]
    """The paths of subcharts that are not declared."""
