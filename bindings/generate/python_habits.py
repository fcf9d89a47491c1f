"""Where Python departs from what the schema alone would give. A pattern matches `Type.jsonKey`."""

# `Rendered` parses on demand, and `Error` is an exception.
HAND_WRITTEN = {"RenderResult", "Error"}

# What the package exports beside the dataclasses, by module.
EXPORTS = {
    "_batch": "RenderRequest",
    "_chart": "Chart parse_objects",
    "_cluster": "AsyncCluster AsyncMemoryCluster Cluster MemoryCluster",
    "_compare": "diff_manifests",
    "_errors": "ChartError ClusterError ConflictError Error InternalError IoError LimitError OperationError "
    "ReleaseError RequestError SourceError TemplateError ValuesError",
    "_generated.lint_keywords": "LintOptions",
    "_generated.release_keywords": "ClusterOptions InstallOptions MemoryOptions UpgradeOptions",
    "_generated.render_keywords": "RenderOptions",
    "_generated.source_keywords": "PullOptions SourceOptions",
    "_generated.unittest_keywords": "UnitTestOptions",
    "_rendered": "Rendered",
    "_sources": "AsyncSources Sources",
    "_values": "SchemaSource Values",
    "_version": "HELM_VERSION",
}
PACKAGE_DOC = '''\
"""Helm as a small, fast library: renders unmodified Helm charts, byte for byte as Helm 4.3.3 does.

Load a `Chart` once, then render it any number of times, from any number of threads:

    chart = charthouse.Chart.load("hello.tgz")
    print(chart.render(name="web", values={"replicaCount": 3}).manifest)
"""'''

# A request is a TypedDict of keywords, in which `Request` becomes `Options`, unless it is named here.
KEYWORDS_NAMES = {"DiffRequest": "ChartDiffOptions", "Fault": "FaultOptions", "ObjectQuery": "ObjectOptions"}
# These are no requests, but their fields become keywords of the requests that hold them.
SPREAD = {"DiffOptions"}
# Methods take these as arguments, as they do the required fields.
ARGUMENTS = ["*Request.name", "ObjectQuery.kind", "ObjectQuery.name", "SearchRequest.query"]
TOPICS_WITH_EVENTS = {"release", "source"}

# The annotations of fields that take or give other forms than JSON's.
FIELD_TYPES = {
    "*.keyring": "Location | None",
    "*.lookup": "Iterable[Mapping[str, Any] | Object] | None",
    "*.postRenderer": "Callable[[str], Any] | Sequence[str] | os.PathLike[str] | None",
    "*Request.dryRun": 'bool | Literal["none", "client", "server"]',
    "*Request.serverSide": 'bool | Literal["auto"]',
    "*Request.wait": 'bool | Literal["hook_only", "watcher", "legacy"]',
    "*Options.driver": 'Literal["secret", "configmap"] | None',
    "ClusterOptions.kubeconfig": "Location | None",
    "MemoryOptions.objects": "Iterable[Mapping[str, Any] | Object] | None",
    "RenderRequest.now": "datetime | str | None",
}
FIELD_DOCS = {
    "*.keyring": "The keys: a path, or armoured text. By default GnuPG's public keyring.",
    "*.postRenderer": "A function from YAML documents to YAML documents, or a program and its arguments.",
    "ClusterOptions.kubeconfig": "A path. By default `KUBECONFIG`, else `~/.kube/config`, else the pod's account.",
    "RenderRequest.now": "The time that templates see. A string is in RFC 3339, and a naive datetime is in local time.",
}
# In results, other enumerations are `str`, so that a later version may add to them.
CLOSED_ENUMERATIONS = {"DependencyStatus"}
DEFAULTS = {"Metadata.apiVersion": '"v2"'}
POSITIONAL = {"Repository"}

# `repr` leaves out what is long or may be secret.
NOT_IN_REPR = [
    *(f"*.{key}" for key in "*Pem content keyring manifest passphrase password provenance token".split()),
    *(f"Release.{key}" for key in "allValues chart hooks notes record systemLabels values".split()),
    "Outcome.diff",
    "RefreshedTokens.*",
    "RenderedFile.text",
    "SourceMap.lines",
    "UnitTestResult.coverage",
    "UnitTestResult.reports",
    "UnitTestResult.snapshots",
]

# What a class has after the fields of the schema.
MEMBERS = {
    "Archive": '''
    bytes: builtins.bytes = dataclasses.field(repr=False)
    """The `.tgz`."""
''',
    "ClusterOptions": '''
    kubeconfig_text: str | None
    """The text of a kubeconfig. It can name programs to run and files to read, so it must be trusted."""
    in_cluster: bool
    """Uses the pod's service account."""
''',
    "Diagnostic": """

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line, self.column) if part is not None)
        return f"{place}: {self.message}" if place else self.message
""",
    "Diff": '''

    @property
    def has_changes(self) -> bool:
        """Whether any object is added, removed or modified, or leaves the release and is kept."""
        return bool(self.changes or self.kept)

    def __str__(self) -> str:
        return self.unified
''',
    "Event": """

    def __repr__(self) -> str:
        return f"Event({', '.join(f'{name}={value!r}' for name, value in vars(self).items() if value is not None)})"
""",
    "ObjectRef": """

    def __str__(self) -> str:
        return f"{self.kind} {self.namespace}/{self.name}" if self.namespace else f"{self.kind} {self.name}"
""",
}
