"""Many renders in one call."""

import itertools
import os
import threading
from collections.abc import Iterable, Iterator
from ctypes import c_char_p, c_size_t, c_void_p

from ._errors import Error, error
from ._generated.render_keywords import RenderOptions
from ._native import ChartHandle, Handle, Result, function
from ._rendered import Rendered, lazily
from ._requests import encode

_SECONDS_BETWEEN_LOOKS = 0.02
_FIRST_REQUESTS_OF_A_CORE = 32
_GROWTH_OF_PARTS = 4

_render_many = function("chart_render_many", c_void_p, c_void_p, c_char_p, c_size_t, c_void_p)
_result_item = function("result_item", c_void_p, c_void_p, c_size_t)
_cancellation_new = function("cancellation_new", c_void_p)
_cancellation_cancel = function("cancellation_cancel", None, c_void_p)
_cancellation_free = function("cancellation_free", None, c_void_p)


class RenderRequest(RenderOptions, total=False):
    """One render of `Chart.render_many`: the arguments of `Chart.render`."""

    name: str | None
    """The release's name. By default "release-name"."""


def render_many(
    chart: ChartHandle, requests: Iterable[RenderRequest], threads: int | None, cancel: threading.Event | None
) -> list[Rendered | Error]:
    if threads is not None and (not isinstance(threads, int) or threads < 0):
        raise error("invalid_request", "threads must be a whole number, and not negative")
    from concurrent.futures import ThreadPoolExecutor, wait  # It would slow `import charthouse` down.

    cancellation = Handle(_cancellation_new(), _cancellation_free)

    def pass_on_cancellation() -> None:
        if cancel and cancel.is_set():
            _cancellation_cancel(cancellation)

    calls, results = [], list[Rendered | Error]()
    # Python handles no signal during a call of C, so another thread makes the calls.
    with ThreadPoolExecutor(1) as pool:
        try:
            for part in _encoded_parts(iter(requests)):
                pass_on_cancellation()
                calls.append((part, pool.submit(_call, chart, part, threads or 0, cancellation)))
            for part, call in calls:
                pass_on_cancellation()
                while wait([call], _SECONDS_BETWEEN_LOOKS).not_done:
                    pass_on_cancellation()
                batch = call.result()
                results += (text if isinstance(text, Error) else _item(batch, at) for at, text in enumerate(part))
        finally:
            _cancellation_cancel(cancellation)
    return results


def _encoded_parts(requests: Iterator[RenderRequest]) -> Iterator[list[bytes | Error]]:
    """Each is encoded while the one before it is rendered. They are few, as cores idle at the end of each."""
    size = _FIRST_REQUESTS_OF_A_CORE * (os.cpu_count() or 1)
    while part := [_encode(request) for request in itertools.islice(requests, size)]:
        yield part
        size *= _GROWTH_OF_PARTS


def _encode(request: RenderRequest) -> bytes | Error:
    try:
        options = {**request}
        name = options.pop("name", None)
        return encode(options, RenderOptions, name=name)
    except Error as failure:
        return failure.with_traceback(None)


def _item(batch: Result, index: int) -> Rendered | Error:
    try:
        return lazily(Result(_result_item(batch, index)))
    except Error as failure:
        # Its frames would keep the whole batch alive.
        return failure.with_traceback(None)


def _call(chart: ChartHandle, part: list[bytes | Error], threads: int, cancellation: Handle) -> Result:
    # A null keeps the place of a request that has failed already.
    texts = b",".join(text if isinstance(text, bytes) else b"null" for text in part)
    request = b'{"threads":%d,"requests":[%b]}' % (threads, texts)
    return Result(_render_many(chart, request, len(request), cancellation))
