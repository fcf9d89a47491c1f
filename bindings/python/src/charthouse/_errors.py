"""The exceptions: one class for each family of codes."""

from collections.abc import Iterable
from typing import Any

from ._generated.release_types import Outcome
from ._generated.render_types import Diagnostic
from ._json import decode


class Error(Exception):
    """Any failure of Charthouse. Its `code` is stable; its `message` is not."""

    def __init__(
        self,
        message: str,
        *,
        code: str = "internal",
        retryable: bool = False,
        diagnostics: Iterable[Diagnostic] = (),
        outcome: Outcome | None = None,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.code = code
        self.retryable = retryable
        """Whether the same call may succeed later."""
        self.diagnostics = list(diagnostics)
        """The places in the chart or the values that are at fault."""
        self.outcome = outcome
        """What an operation on a release had done when it failed."""


class RequestError(Error):
    """An option is malformed."""


class IoError(Error):
    """A file or folder could not be read."""


class ChartError(Error):
    """The chart is broken or incomplete, or does not support the Kubernetes version."""


class ValuesError(Error):
    """The values cannot be read, or do not meet a schema."""


class TemplateError(Error):
    """A template does not parse, failed, refused its values, or wrote something that is not a YAML map."""


class LimitError(Error):
    """One of the `Limits` was reached."""


class ClusterError(Error):
    """The cluster cannot be reached, or refused a request."""


class ConflictError(Error):
    """An object or a field belongs to someone else, or a CRD cannot be updated safely."""


class ReleaseError(Error):
    """The release is absent, exists already, is busy, or has a record that cannot be used."""


class OperationError(Error):
    """A post-renderer, a hook or an awaited object failed, or the operation timed out or was cancelled."""


class SourceError(Error):
    """A repository or a registry failed, lacks the chart or gave something unsound, or `Chart.lock` is out of date."""


class InternalError(Error):
    """A fault in Charthouse itself."""


_FAMILIES: dict[str, type[Error]] = {
    "invalid_request": RequestError,
    "io": IoError,
    "invalid_archive": ChartError,
    "invalid_chart": ChartError,
    "missing_dependency": ChartError,
    "incompatible_kube_version": ChartError,
    "invalid_schema": ChartError,
    "invalid_values": ValuesError,
    "schema_violation": ValuesError,
    "template_syntax": TemplateError,
    "template_execution": TemplateError,
    "chart_refused": TemplateError,
    "invalid_manifest": TemplateError,
    "limit_exceeded": LimitError,
    "invalid_kubeconfig": ClusterError,
    "unreachable": ClusterError,
    "unavailable": ClusterError,
    "forbidden": ClusterError,
    "not_found": ClusterError,
    "rejected": ClusterError,
    "conflict": ConflictError,
    "not_owned": ConflictError,
    "unsafe_crd_update": ConflictError,
    "release_not_found": ReleaseError,
    "release_exists": ReleaseError,
    "release_busy": ReleaseError,
    "release_too_large": ReleaseError,
    "invalid_release": ReleaseError,
    "superseded": ReleaseError,
    "post_renderer_failed": OperationError,
    "hook_failed": OperationError,
    "not_ready": OperationError,
    "timeout": OperationError,
    "cancelled": OperationError,
    "chart_not_found": SourceError,
    "invalid_repository": SourceError,
    "digest_mismatch": SourceError,
    "verification_failed": SourceError,
    "stale_lock": SourceError,
    "internal": InternalError,
}


def error(code: str, message: str, **details: Any) -> Error:
    return _FAMILIES.get(code, Error)(message, code=code, **details)


def from_json(failure: dict[str, Any]) -> Error:
    diagnostics = decode(list[Diagnostic], failure["diagnostics"])
    outcome = decode(Outcome, failure["outcome"]) if "outcome" in failure else None
    details = {"retryable": failure["retryable"], "diagnostics": diagnostics, "outcome": outcome}
    return error(failure["code"], failure["message"], **details)
