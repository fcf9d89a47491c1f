"""The keyword of every operation on a cluster or on sources."""

from collections.abc import Callable
from typing import TypedDict

from ._generated.release_types import Event


class EventOptions(TypedDict, total=False):
    on_event: Callable[[Event], object] | None
    """Called on the caller's thread. If it raises, the operation is cancelled."""
