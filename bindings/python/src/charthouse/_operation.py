"""Follows an operation of the C library, and runs its user's callbacks on the user's thread or loop."""

import contextlib
import inspect
import os
from collections.abc import AsyncGenerator, Awaitable, Callable, Generator, Mapping
from ctypes import POINTER, c_bool, c_char_p, c_int, c_int32, c_size_t, c_uint32, c_void_p
from typing import Any

from ._errors import Error, error
from ._generated.release_keywords import ClusterOptions, MemoryOptions
from ._generated.release_types import Event
from ._generated.source_types import Access
from ._json import decode
from ._native import ChartHandle, Handle, Result, function
from ._queue import listening
from ._requests import encode

Getter = Callable[[str, Access], bytes | Awaitable[bytes]]

_connect = function("cluster_connect", c_void_p, c_char_p, c_size_t)
_in_memory = function("cluster_in_memory", c_void_p, c_char_p, c_size_t)
_result_cluster = function("result_cluster", c_void_p, c_void_p)
_cluster_free = function("cluster_free", None, c_void_p)
_start = function("cluster_start", c_void_p, c_void_p, c_char_p, c_char_p, c_size_t, c_void_p, c_uint32)
_next_event = function("operation_next_event", c_int, c_void_p, c_int32, POINTER(c_void_p))
_post_rendered = function("operation_post_rendered", None, c_void_p, c_char_p, c_size_t, c_bool)
_got = function("operation_got", None, c_void_p, c_char_p, c_size_t, c_bool)
_cancel = function("operation_cancel", None, c_void_p)
_result = function("operation_result", c_void_p, c_void_p)
_operation_free = function("operation_free", None, c_void_p)

_WANT_EVENTS, _WANT_POST_RENDER, _WANT_GET = 1, 2, 4
_ENDED, _IDLE, _EVENT, _POST_RENDER, _GET = range(5)
# Python handles Ctrl-C only between calls.
_PATIENCE_MS = 100


def connect(options: Mapping[str, Any]) -> Handle:
    rest = dict(options)
    path, text, in_cluster = (rest.pop(keyword, None) for keyword in ("kubeconfig", "kubeconfig_text", "in_cluster"))
    if path is not None and "\n" in os.fsdecode(path):
        raise error("invalid_request", "kubeconfig is a path: give its text as kubeconfig_text")
    sources: list[Any] = [{key: value} for key, value in (("path", path), ("text", text)) if value is not None]
    sources += ["in_cluster"] if in_cluster else []
    if len(sources) > 1:
        raise error("invalid_request", "give only one of kubeconfig, kubeconfig_text and in_cluster")
    request = encode(rest, ClusterOptions, kubeconfig=next(iter(sources), None))
    return Handle(_result_cluster(Result(_connect(request, len(request)))), _cluster_free)


def in_memory(options: Mapping[str, Any]) -> Handle:
    request = encode(options, MemoryOptions)
    return Handle(_result_cluster(Result(_in_memory(request, len(request)))), _cluster_free)


def call(owner: Handle, method: str, request: bytes = b"") -> Any:
    """The reply of a cluster's method that does not wait."""
    operation = Handle(_start(owner, method.encode(), request, len(request), None, 0), _operation_free)
    return Result(_result(operation)).json()


class Operation:
    """A method of a cluster or of sources, which starts at once. Leaving it early cancels it, and waits for its end."""

    def __init__(
        self,
        owner: Handle,
        method: str,
        keywords: type,
        options: Mapping[str, Any],
        name: str | None = None,
        chart: ChartHandle | None = None,
        *,
        start: Callable[..., int] = _start,
        arguments: Mapping[str, Any] | None = None,
        getter: Getter | None = None,
    ) -> None:
        rest = dict(options)
        self._on_event = rest.pop("on_event", None)
        self._post_renderer = rest.pop("post_renderer") if callable(rest.get("post_renderer")) else None
        self._getter = getter
        self._cause: Exception | None = None
        flags = _WANT_EVENTS if self._on_event or method == "watchDrift" else 0
        flags |= _WANT_POST_RENDER if self._post_renderer else 0
        flags |= _WANT_GET if getter else 0
        request = encode(rest, keywords, **{"name": name, **(arguments or {})})
        self._handle = Handle(start(owner, method.encode(), request, len(request), chart, flags), _operation_free)

    def _next(self, timeout_ms: int) -> tuple[int, Any]:
        pointer = c_void_p()
        found = _next_event(self._handle, timeout_ms, pointer)
        if pointer.value is None:
            return found, None
        message = Result(pointer.value)
        return found, message.json() if found in (_EVENT, _GET) else message.data().decode()

    def _notify(self, event: dict[str, Any]) -> object:
        diagnostic = event if event["type"] == "warning" else None
        return self._on_event and self._on_event(decode(Event, event | {"diagnostic": diagnostic}))

    def _answer(self, manifest: object) -> None:
        if not isinstance(manifest, str):
            raise TypeError(f"it returned {type(manifest).__name__}, not str")
        answer = manifest.encode()
        _post_rendered(self._handle, answer, len(answer), False)

    def _give(self, content: object) -> None:
        if not isinstance(content, bytes):
            raise TypeError(f"it returned {type(content).__name__}, not bytes")
        _got(self._handle, content, len(content), False)

    @contextlib.contextmanager
    def _asking(self, callback: object, answer: Callable[..., None]) -> Generator[Any]:
        """An exception of the callback becomes the answer."""
        try:
            yield callback
        except Exception as cause:
            self._cause = cause
            reason = f"{type(cause).__name__}: {cause}".encode(errors="replace")
            answer(self._handle, reason, len(reason), True)

    def _stop(self) -> None:
        _cancel(self._handle)
        while self._next(_PATIENCE_MS)[0] != _ENDED:
            pass

    def result(self) -> Result:
        try:
            return Result(_result(self._handle))
        except Error as failure:
            raise failure from self._cause

    def finish(self) -> Result:
        with contextlib.closing(self.events()) as events:
            for _ in events:
                pass
        return self.result()

    async def finish_async(self) -> Result:
        async for _ in self.async_events():
            pass
        return self.result()

    def events(self) -> Generator[dict[str, Any]]:
        try:
            while (message := self._next(_PATIENCE_MS))[0] != _ENDED:
                found, content = message
                if found == _EVENT:
                    self._notify(content)
                    yield content
                elif found == _POST_RENDER:
                    with self._asking(self._post_renderer, _post_rendered) as post_renderer:
                        self._answer(post_renderer(content))
                elif found == _GET:
                    with self._asking(self._getter, _got) as getter:
                        self._give(getter(content["url"], decode(Access, content["access"])))
        finally:
            self._stop()

    async def async_events(self) -> AsyncGenerator[dict[str, Any]]:
        import asyncio  # It would double the time that `import charthouse` takes.

        loop, bell = asyncio.get_running_loop(), asyncio.Event()

        async def next_message() -> tuple[int, Any]:
            while (message := self._next(0))[0] == _IDLE:
                await bell.wait()
                bell.clear()
            return message

        with listening(self._handle, lambda: loop.call_soon_threadsafe(bell.set)):
            try:
                while (message := await next_message())[0] != _ENDED:
                    found, content = message
                    if found == _EVENT:
                        await _settled(self._notify(content))
                        yield content
                    elif found == _POST_RENDER:
                        with self._asking(self._post_renderer, _post_rendered) as post_renderer:
                            self._answer(await _settled(post_renderer(content)))
                    elif found == _GET:
                        with self._asking(self._getter, _got) as getter:
                            self._give(await _settled(getter(content["url"], decode(Access, content["access"]))))
            finally:
                _cancel(self._handle)
                try:
                    while (await next_message())[0] != _ENDED:
                        pass
                except asyncio.CancelledError:
                    # Freeing it would hold the loop up until it has recorded its end.
                    loop.run_in_executor(None, self._stop)
                    raise


async def _settled(value: object) -> object:
    return await value if inspect.isawaitable(value) else value
