"""The C ABI. ctypes releases the GIL during each call."""

import ctypes
import json
import sys
from collections.abc import Callable, Sequence
from ctypes import POINTER, c_char_p, c_size_t, c_uint32, c_void_p
from pathlib import Path
from typing import Any, NoReturn

from ._errors import error, from_json

_ABI_VERSION = 1
_BYTES = (c_char_p, c_size_t)
_FILE_NAME = {"darwin": "libcharthouse.dylib", "win32": "charthouse.dll"}.get(sys.platform, "libcharthouse.so")
_library = ctypes.CDLL(str(Path(__file__).with_name(_FILE_NAME)))


class _File(ctypes.Structure):
    _fields_ = (("path", c_char_p), ("path_length", c_size_t), ("data", c_char_p), ("data_length", c_size_t))


def function(name: str, returns: Any, *parameters: Any) -> Callable[..., Any]:
    found = _library["charthouse_" + name]
    found.restype, found.argtypes = returns, parameters
    return found


if function("abi_version", c_uint32)() != _ABI_VERSION:
    raise ImportError(f"this package needs version {_ABI_VERSION} of libcharthouse's ABI")

_call = function("call", c_void_p, c_char_p, *_BYTES, *_BYTES)
_chart_load = function("chart_load", c_void_p, *_BYTES, *_BYTES)
_chart_from_archive = function("chart_from_archive", c_void_p, *_BYTES, *_BYTES)
_chart_from_files = function("chart_from_files", c_void_p, POINTER(_File), c_size_t, *_BYTES)
_chart_call = function("chart_call", c_void_p, c_void_p, c_char_p, *_BYTES)
_chart_free = function("chart_free", None, c_void_p)
_result_error = function("result_error", c_void_p, c_void_p, POINTER(c_size_t))
_result_data = function("result_data", c_void_p, c_void_p, POINTER(c_size_t))
_result_chart = function("result_chart", c_void_p, c_void_p)
_result_call = function("result_call", c_void_p, c_void_p, c_char_p, *_BYTES)
_result_free = function("result_free", None, c_void_p)


class Handle:
    """Owns something of the library. Calls take the handle itself, which keeps it alive while they run."""

    def __init__(self, pointer: int, free: Callable[[int], None]) -> None:
        self._as_parameter_ = pointer
        self._free = free

    def __del__(self) -> None:
        self._free(self._as_parameter_)

    def __reduce__(self) -> NoReturn:
        raise TypeError("a handle of charthouse cannot be pickled or copied: make one in each process")


class Result(Handle):
    """What a call gave. Making one raises the call's error."""

    def __init__(self, pointer: int) -> None:
        super().__init__(pointer, _result_free)
        if failure := self.read(_result_error):
            raise from_json(json.loads(failure))

    def read(self, part: Callable[..., int | None]) -> bytes:
        length = c_size_t()
        address = part(self, length)
        return ctypes.string_at(address, length.value) if address else b""

    def data(self) -> bytes:
        return self.read(_result_data)

    def json(self) -> Any:
        try:
            return json.loads(self.data())
        except RecursionError:
            raise error("limit_exceeded", "the result nests deeper than Python's recursion limit allows") from None

    def unpickled(self) -> Any:
        """The library writes only plain data, so no code runs."""
        import pickle  # It would slow `import charthouse` down.

        return pickle.loads(self.data())

    def call(self, method: str) -> "Result":
        return Result(_result_call(self, method.encode(), None, 0))


class ChartHandle(Handle):
    def __init__(self, loaded: Result) -> None:
        super().__init__(_result_chart(loaded), _chart_free)

    def call(self, method: str, request: bytes = b"") -> Result:
        return Result(_chart_call(self, method.encode(), request, len(request)))


def call(method: str, request: bytes = b"", data: bytes = b"") -> Result:
    return Result(_call(method.encode(), request, len(request), data, len(data)))


def load_path(path: bytes, options: bytes) -> ChartHandle:
    return ChartHandle(Result(_chart_load(path, len(path), options, len(options))))


def load_archive(archive: bytes, options: bytes) -> ChartHandle:
    return ChartHandle(Result(_chart_from_archive(archive, len(archive), options, len(options))))


def load_files(files: Sequence[tuple[bytes, bytes]], options: bytes) -> ChartHandle:
    array = (_File * len(files))(*(_File(path, len(path), data, len(data)) for path, data in files))
    return ChartHandle(Result(_chart_from_files(array, len(files), options, len(options))))
