"""What a test does to a cluster in memory."""

import abc
from collections.abc import Mapping
from typing import Any, Literal, Unpack

from ._generated.release_keywords import FaultOptions, ObjectOptions
from ._generated.render_types import Object
from ._native import Handle
from ._operation import call
from ._requests import encode, encode_object


class Memory(abc.ABC):
    @abc.abstractmethod
    def _open(self) -> Handle: ...

    def put(self, content: Mapping[str, Any] | Object) -> dict[str, Any]:
        """Creates or replaces an object, and returns it as it is stored.

        The fields that this changes pass to the manager `test`. A namespace that is missing is created.
        """
        stored: dict[str, Any] = call(self._open(), "put", encode_object(content))
        return stored

    def objects(self, kind: str = "", name: str = "", **options: Unpack[ObjectOptions]) -> list[dict[str, Any]]:
        """The objects that match, in order of group, kind, namespace and name."""
        found: list[dict[str, Any]] = call(
            self._open(), "objects", encode(options, ObjectOptions, kind=kind, name=name)
        )
        return found

    def object(self, kind: str, name: str, namespace: str | None = None) -> dict[str, Any] | None:
        """The object of this kind and name, if there is one."""
        return next(iter(self.objects(kind, name, namespace=namespace)), None)

    def remove(self, kind: str, name: str = "", **options: Unpack[ObjectOptions]) -> int:
        """Deletes the objects that match, and says how many there were."""
        count: int = call(self._open(), "remove", encode(options, ObjectOptions, kind=kind, name=name))
        return count

    def fail(self, at: Literal["request", "hook", "wait", "hang"], **options: Unpack[FaultOptions]) -> None:
        """Makes requests, hooks or waits fail from now on."""
        call(self._open(), "fail", encode(options, FaultOptions, at=at))

    def mend(self) -> None:
        """Ends every fault. What they held back becomes ready, but a Job that has failed stays so."""
        call(self._open(), "mend")
