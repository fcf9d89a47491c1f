"""The keywords of operations on a cluster. Those with no description are Helm's flags of the same names."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Literal, TypeAlias, TypedDict

from ._options import ChartOptions, DiffOptions
from ._release import Event
from ._values import Schemas, Texts

Seconds: TypeAlias = float | timedelta
Wait: TypeAlias = bool | Literal["hook_only", "watcher", "legacy"]


@dataclass(frozen=True, kw_only=True)
class RetryPolicy:
    """How often one request is sent when it times out, cannot connect, or gets 429 or 5xx."""

    attempts: int | None = None
    """The first included; by default 5."""
    interval: Seconds | None = None
    """By default half a second."""


class ClusterOptions(TypedDict, total=False):
    """How to reach a cluster. By default: the files in `KUBECONFIG`, else `~/.kube/config`, else the pod's account."""

    kubeconfig: str | os.PathLike[str] | None
    """A path."""
    kubeconfig_text: str | None
    """The text of a kubeconfig. It can name programs to run and files to read, so it must be trusted."""
    in_cluster: bool
    context: str | None
    namespace: str | None
    """For operations that name none; by default the context's."""
    api_server: str | None
    token: str | None
    ca_file: str | os.PathLike[str] | None
    tls_server_name: str | None
    insecure_skip_tls_verify: bool
    proxy: str | None
    as_user: str | None
    as_groups: Texts | None
    driver: Literal["secret", "configmap"] | None
    retry: RetryPolicy | None
    request_timeout: Seconds | None
    discovery_max_age: Seconds | None
    lease: Seconds | None
    """How long after its last heartbeat an operation counts as dead."""


class ReleaseOptions(TypedDict, total=False):
    """The keywords of every operation."""

    namespace: str | None
    on_event: Callable[[Event], object] | None
    """Called on the caller's thread. If it raises, the operation is cancelled."""


class _Writing(TypedDict, total=False):
    wait: Wait
    timeout: Seconds | None
    no_hooks: bool
    dry_run: bool | Literal["none", "client", "server"]
    description: str | None
    recover: bool
    """Takes over a pending revision that Helm wrote."""


class _Applying(_Writing, total=False):
    wait_for_jobs: bool
    server_side: bool | Literal["auto"]
    force_conflicts: bool
    force_replace: bool
    history_max: int | None
    include_record: bool


class _Rendering(ReleaseOptions, ChartOptions, total=False):
    crds: Literal["create", "update", "skip"]
    take_ownership: bool
    post_renderer: Callable[[str], Any] | Sequence[str] | os.PathLike[str] | None
    """A function from YAML documents to YAML documents, or a program and its arguments."""
    schemas: Schemas | None
    """Further JSON or OpenAPI schemas that the values must meet."""
    disable_openapi_validation: bool


class _Deploying(_Applying, total=False):
    labels: Mapping[str, str] | None
    create_namespace: bool
    rollback_on_failure: bool
    hide_secret: bool


class InstallOptions(_Rendering, _Deploying, total=False):
    """The keywords of `Cluster.install`."""

    replace: bool


class _Upgrading(_Rendering, total=False):
    install: bool
    reset_values: bool
    reuse_values: bool
    reset_then_reuse_values: bool


class UpgradeOptions(_Upgrading, _Deploying, total=False):
    """The keywords of `Cluster.upgrade`."""

    skip_unchanged: bool
    """Writes nothing if the chart, the values, the options and the live objects are as they were."""
    cleanup_on_fail: bool


class DiffUpgradeOptions(_Upgrading, DiffOptions, total=False):
    live: bool
    """Compares with the objects in the cluster, not with the stored manifest."""


class DiffRevisionOptions(ReleaseOptions, DiffOptions, total=False):
    old: int | None
    """By default the revision before `new`."""
    new: int | None
    """By default the latest revision."""


class RollbackOptions(ReleaseOptions, _Applying, total=False):
    revision: int | None
    cleanup_on_fail: bool


class UninstallOptions(ReleaseOptions, _Writing, total=False):
    keep_history: bool
    ignore_not_found: bool
    cascade: Literal["background", "foreground", "orphan"]


class TestOptions(ReleaseOptions, total=False):
    include: Texts | None
    exclude: Texts | None
    logs: bool
    timeout: Seconds | None


class StatusOptions(ReleaseOptions, total=False):
    revision: int | None
    include_record: bool


class GetOptions(StatusOptions, total=False):
    all_values: bool


class HistoryOptions(ReleaseOptions, total=False):
    max: int | None


class WaitOptions(ReleaseOptions, total=False):
    wait: Wait
    wait_for_jobs: bool
    timeout: Seconds | None


class ListOptions(ReleaseOptions, total=False):
    all_namespaces: bool
    statuses: Texts | None
    selector: str | None
    filter: str | None
    by_date: bool
    reverse: bool
    offset: int | None
    max: int | None
