"""Helm as a small, fast library: renders unmodified Helm charts, byte for byte as Helm 4.2.0 does.

Load a `Chart` once, then render it any number of times, from any number of threads:

    chart = charthouse.Chart.load("hello.tgz")
    print(chart.render(name="web", values={"replicaCount": 3}).manifest)
"""

from . import _native
from ._chart import Chart, parse_objects
from ._cluster import AsyncCluster, Cluster
from ._compare import diff_manifests
from ._diagnostics import Diagnostic, Excerpt, Frame, Related
from ._diff import Diff, FieldDiff, ObjectDiff
from ._errors import (
    ChartError,
    ClusterError,
    ConflictError,
    Error,
    InternalError,
    IoError,
    LimitError,
    OperationError,
    ReleaseError,
    RequestError,
    SourceError,
    TemplateError,
    ValuesError,
)
from ._lint import LintOptions, LintResult
from ._metadata import Dependency, Maintainer, Metadata
from ._options import Limits, RenderOptions
from ._release import (
    Change,
    Drift,
    Endpoint,
    Event,
    HookRun,
    ObjectRef,
    ObjectStatus,
    Outcome,
    Release,
    ReleaseHook,
    ReleaseStatus,
)
from ._release_options import ClusterOptions, InstallOptions, RetryPolicy, UpgradeOptions
from ._rendered import Hook, Object, Rendered, RenderedFile
from ._source_map import LineOrigin, SourceMap, ValueOrigin
from ._source_options import Access, PullOptions, Repository, Signing, SourceOptions
from ._source_results import (
    Archive,
    DependencyList,
    DependencyUpdate,
    ListedDependency,
    OciLocation,
    RepositoryUpdate,
    SearchResult,
    Signer,
)
from ._sources import AsyncSources, Sources
from ._values import SchemaSource, Values

_versions = _native.call("version").json()
__version__: str = _versions["version"]
HELM_VERSION: str = _versions["helmVersion"]
"""The version of Helm whose output Charthouse matches."""

__all__ = [
    "Access",
    "Archive",
    "AsyncCluster",
    "AsyncSources",
    "Change",
    "Chart",
    "ChartError",
    "Cluster",
    "ClusterError",
    "ClusterOptions",
    "ConflictError",
    "Dependency",
    "DependencyList",
    "DependencyUpdate",
    "Diagnostic",
    "Diff",
    "Drift",
    "Endpoint",
    "Error",
    "Event",
    "Excerpt",
    "FieldDiff",
    "Frame",
    "HELM_VERSION",
    "Hook",
    "HookRun",
    "InstallOptions",
    "InternalError",
    "IoError",
    "LimitError",
    "Limits",
    "LineOrigin",
    "LintOptions",
    "LintResult",
    "ListedDependency",
    "Maintainer",
    "Metadata",
    "Object",
    "ObjectDiff",
    "ObjectRef",
    "ObjectStatus",
    "OciLocation",
    "OperationError",
    "Outcome",
    "PullOptions",
    "Related",
    "Release",
    "ReleaseError",
    "ReleaseHook",
    "ReleaseStatus",
    "RenderOptions",
    "Rendered",
    "RenderedFile",
    "Repository",
    "RepositoryUpdate",
    "RequestError",
    "RetryPolicy",
    "SchemaSource",
    "SearchResult",
    "Signer",
    "Signing",
    "SourceError",
    "SourceMap",
    "SourceOptions",
    "Sources",
    "TemplateError",
    "UpgradeOptions",
    "ValueOrigin",
    "Values",
    "ValuesError",
    "diff_manifests",
    "parse_objects",
]
