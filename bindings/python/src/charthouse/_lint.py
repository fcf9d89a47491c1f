"""A chart's mistakes, each at the place to edit."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ._diagnostics import Diagnostic
from ._options import Limits
from ._rendered import Object
from ._values import Schemas, Texts, ValuesOptions


class LintOptions(ValuesOptions, total=False):
    """The keywords of `Chart.lint`. None keeps the default, which is that of `charthouse lint`."""

    namespace: str | None
    kube_version: str | None
    """The version that templates see and objects are checked for, such as `1.34.0`."""
    api_versions: Texts | None
    lookup: Iterable[Mapping[str, Any] | Object] | None
    schemas: Schemas | None
    """Further JSON or OpenAPI schemas that the values must meet."""
    crds: Schemas | None
    """CustomResourceDefinitions to check custom resources against, beside the chart's own."""
    skip_schema_validation: bool
    with_subcharts: bool
    strict: bool
    """Makes warnings fail too."""
    ignore: Texts | None
    """The codes to switch off."""
    limits: Limits | None


@dataclass(frozen=True, kw_only=True)
class LintResult:
    """What lint found."""

    diagnostics: list[Diagnostic]
    """Errors, then warnings, then notes, each by file and line."""
    passed: bool
    """Whether there is no error and, in a strict run, no warning."""
