"""Where Go departs from what the schema alone would give. A pattern matches `Type.jsonKey`."""

SPELLINGS = {word: word.upper() for word in "api ca crd dns http id io json oci ok pem qps tls uid url yaml".split()}
SPELLINGS |= {"crds": "CRDs", "openapi": "OpenAPI", "configmap": "ConfigMap"}
SPELLINGS |= {"junit": "JUnit", "nunit": "NUnit", "xunit": "XUnit", "lcov": "LCOV", "html": "HTML"}

# What constants start with, where that is not the name of their type.
CONSTANT_PREFIXES = {
    "CrdPolicy": "CRDs",
    "DependencyStatus": "Dependency",
    "DiffAction": "Diff",
    "DriftKind": "Drift",
    "ErrorCode": "Err",
    "EventType": "Event",
    "FaultPoint": "Fault",
    "FaultVerb": "Verb",
    "ObjectState": "Object",
    "ReportFormat": "Report",
    "WaitStrategy": "Wait",
}

# Rendered has a method for each of its fields.
LEFT_OUT = {"RenderResult"}
# Helm's words, which have no constants.
PLAIN_STRINGS = {"ApplyMethod", "HookPhase"}

FIELD_TYPES = {
    "*.lookup": "Lookup",
    "Release.revision": "uint32",  # It goes back into requests.
    "SourceOptions.proxy": "*string",  # Empty is not the default, but no proxy.
}

# A request leaves its zero fields out, so a number that is optional or has another default is a pointer. For these,
# nobody means zero.
NEVER_ZERO = [
    "*.helmVersion",
    "*.newHelmVersion",
    "*.revision",
    "ClusterOptions.burstLimit",
    "DiffRevisionRequest.new",
    "DiffRevisionRequest.old",
    "Fault.status",
    "Fault.times",
    "Limits.*",
    "RetryPolicy.attempts",
    "SourceOptions.maxDownloadSize",
]
ALWAYS_WRITTEN = ["*.options", "Dependency.repository", "DiffRequest.render"]

# WatchDrift hands on what these events hold.
UNPACKED = {"Event.drift"}

WITH_EVENTS = {
    f"{name}Request"
    for name in "Install Upgrade DiffUpgrade Rollback Uninstall Test Wait".split()
    + "Pull Push Index Search AddRepository Dependency".split()
}
ON_EVENT = """\
// Is called with each event, on the goroutine that made the call.
OnEvent func(Event) `json:"-"`"""

# Fields that JSON does not carry, by the field that they follow.
FIELDS_AFTER = {
    "*.postRenderer": """\
// Changes the rendered documents, after PostRenderer.
PostRender func(manifest string) (string, error) `json:"-"`""",
    "Archive.signer": """\
// The .tgz.
Bytes []byte `json:"-"`""",
    "Error.outcome": "cause error",
}
