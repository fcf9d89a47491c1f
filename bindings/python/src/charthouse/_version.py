"""The versions of the C library."""

from . import _native

_versions = _native.call("version").json()
__version__: str = _versions["version"]
HELM_VERSION: str = _versions["helmVersion"]
"""The version of Helm whose output Charthouse matches."""
