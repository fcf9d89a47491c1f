"""What a render gives."""

from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any

from ._generated.render_types import Diagnostic, Hook, Object
from ._json import decode
from ._native import Result


@dataclass(frozen=True, kw_only=True)
class Rendered:
    """A rendered chart. Each field is made when it is first read, as parsing objects costs more than rendering them."""

    manifest: str = field(repr=False)
    """What `helm template` prints, hooks included."""
    checksum: str
    """The SHA-256 of the manifest, as `sha256:` and 64 hexadecimal digits."""
    objects: list[Object] = field(repr=False)
    """The release's objects, in install order. Hooks and CRDs are not among them."""
    hooks: list[Hook] = field(repr=False)
    crds: list[Object] = field(repr=False)
    """The objects in `crds/` of the chart and its enabled subcharts."""
    notes: str = field(repr=False)
    warnings: list[Diagnostic] = field(repr=False)

    # Hidden from type checkers, which would otherwise accept any name.
    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            if name not in self.__dataclass_fields__:
                raise AttributeError(f"'Rendered' object has no attribute {name!r}")
            if name == "manifest":
                # Only a file of crds/ can hold other bytes than UTF-8. These errors keep them.
                value = self._result.data().decode(errors="surrogateescape")
            elif name == "objects":
                value = decode(list[Object], self._result.call("pickledObjects").unpickled())
            else:
                value = decode(self.__dataclass_fields__[name].type, self._result.call(name).json())
            return vars(self).setdefault(name, value)

    def __getstate__(self) -> dict[str, Any]:
        return {part.name: getattr(self, part.name) for part in fields(self)}


def lazily(result: Result) -> Rendered:
    rendered = Rendered.__new__(Rendered)
    vars(rendered)["_result"] = result
    return rendered
