"""The content of Chart.yaml."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Maintainer:
    """Someone who looks after a chart."""

    name: str = ""
    email: str = ""
    url: str = ""


@dataclass(frozen=True, kw_only=True)
class Dependency:
    """A subchart that a chart declares."""

    name: str
    version: str = ""
    repository: str = ""
    condition: str = ""
    tags: list[str] = field(default_factory=list)
    enabled: bool = False
    import_values: list[Any] = field(default_factory=list, metadata={"key": "import-values"})
    alias: str = ""


@dataclass(frozen=True, kw_only=True)
class Metadata:
    """The content of `Chart.yaml`. What it leaves out is empty."""

    name: str = ""
    version: str = ""
    api_version: str = "v2"
    app_version: str = ""
    kube_version: str = ""
    type: str = ""
    description: str = ""
    home: str = ""
    icon: str = ""
    sources: list[str] = field(default_factory=list)
    keywords: list[str] = field(default_factory=list)
    maintainers: list[Maintainer] = field(default_factory=list)
    dependencies: list[Dependency] = field(default_factory=list)
    annotations: dict[str, str] = field(default_factory=dict)
    deprecated: bool = False
    condition: str = ""
    tags: str = ""
