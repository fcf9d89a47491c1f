"""One thread that waits for all the operations of asyncio, so that none needs a thread of its own."""

import contextlib
import itertools
import os
import threading
from collections.abc import Callable, Generator
from ctypes import POINTER, c_bool, c_int32, c_uint64, c_void_p

from ._native import Handle, function

_new = function("queue_new", c_void_p)
_add = function("queue_add", None, c_void_p, c_void_p, c_uint64)
_next = function("queue_next", c_bool, c_void_p, c_int32, POINTER(c_uint64))
_free = function("queue_free", None, c_void_p)

# How long the thread outlasts the last operation.
_PATIENCE_MS = 50


class _Queue:
    def __init__(self) -> None:
        self.start_afresh()

    def start_afresh(self) -> None:
        self._lock = threading.Lock()
        self._tags = itertools.count(1)
        self._listeners: dict[int, Callable[[], object]] = {}
        # Set while the thread runs.
        self._handle: Handle | None = None

    @contextlib.contextmanager
    def listening(self, operation: Handle, listener: Callable[[], object]) -> Generator[None]:
        """Calls `listener` on the thread whenever the operation may have an event or has ended."""
        with self._lock:
            if self._handle is None:
                handle = Handle(_new(), _free)
                threading.Thread(target=self._relay, args=(handle,), name="charthouse", daemon=True).start()
                self._handle = handle
            tag = next(self._tags)
            self._listeners[tag] = listener
            _add(self._handle, operation, tag)
        try:
            yield
        finally:
            # With no lock, as the garbage collector may close a generator while this thread holds it.
            self._listeners.pop(tag, None)

    def _relay(self, handle: Handle) -> None:
        while True:
            tag = c_uint64()
            _next(handle, _PATIENCE_MS, tag)
            with self._lock:
                if not self._listeners:
                    self._handle = None
                    return
                listener = self._listeners.get(tag.value)
            if listener:
                # Its loop may have been closed.
                with contextlib.suppress(RuntimeError):
                    listener()


_queue = _Queue()
listening = _queue.listening
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_queue.start_afresh)
