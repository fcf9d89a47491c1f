"""Where TypeScript departs from what the schema alone would give. A pattern matches `Type.jsonKey`."""

# WebAssembly has no clusters and no sources.
TOPICS = {"render", "lint", "unittest", "diff", "error"}
LEFT_OUT = ["Error.outcome", "RenderRequest.enableDns"]
# The error codes from the first of these up to the second are those of clusters and sources.
NATIVE_CODES = ("invalid_kubeconfig", "internal")

# JavaScript has its own of these.
NAMES = {"Error": "ErrorData", "Object": "KubernetesObject"}

FIELD_TYPES = {
    "*.lookup": "readonly PlainObject[]",
    "*.now": "Date | string",
    "*.seed": "number | bigint",
}
# A loaded chart has these.
ALWAYS_PRESENT = ["Dependency.repository", "Metadata.name", "Metadata.version"]

# What an interface has before the fields of the schema.
MEMBERS = {
    "Diff": """\
  /** Whether any object is added, removed or modified. It is not part of the JSON, nor of a copy. */
  readonly hasChanges: boolean;""",
}
