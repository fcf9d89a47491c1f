"""Loading and rendering charts."""

import os
import threading
from collections.abc import Iterable, Mapping
from typing import Any, Self, TypeAlias, Unpack

from . import _native
from ._batch import RenderRequest, render_many
from ._compare import diff_charts
from ._errors import Error
from ._generated.diff_keywords import ChartDiffOptions
from ._generated.diff_types import Diff
from ._generated.lint_keywords import LintOptions
from ._generated.lint_types import LintResult
from ._generated.render_keywords import LoadOptions, RenderOptions
from ._generated.render_types import Metadata, Object, RenderedFile, SourceMap
from ._generated.unittest_keywords import UnitTestOptions
from ._generated.unittest_types import UnitTestResult
from ._json import decode
from ._rendered import Rendered, lazily
from ._requests import encode
from ._source_map import from_table

Bytes: TypeAlias = bytes | bytearray | memoryview


def _bytes_of(data: str | Bytes) -> bytes:
    if isinstance(data, str):
        return data.encode(errors="surrogateescape")
    return data if isinstance(data, bytes) else memoryview(data).tobytes()


class Chart:
    """A loaded chart, with its subcharts. It never changes, and threads and forked children can share it.

    Make one with `load`, `from_archive` or `from_files`. Their `metadata` is for a chart that has no `Chart.yaml`.
    """

    def __init__(self, handle: _native.ChartHandle) -> None:
        if not isinstance(handle, _native.ChartHandle):
            raise TypeError("make a Chart with Chart.load, Chart.from_archive or Chart.from_files")
        self._handle = handle

    @classmethod
    def load(cls, source: str | os.PathLike[str] | Bytes, **options: Unpack[LoadOptions]) -> Self:
        """Loads a chart from the path of a folder or a `.tgz`, or from the bytes of a `.tgz`."""
        if isinstance(source, bytes | bytearray | memoryview):
            return cls.from_archive(source, **options)
        return cls(_native.load_path(os.fsencode(source), encode(options, LoadOptions)))

    @classmethod
    def from_archive(cls, archive: Bytes, **options: Unpack[LoadOptions]) -> Self:
        """Loads a chart from the bytes of a `.tgz`."""
        return cls(_native.load_archive(_bytes_of(archive), encode(options, LoadOptions)))

    @classmethod
    def from_files(cls, files: Mapping[str, str | Bytes], **options: Unpack[LoadOptions]) -> Self:
        """Loads a chart from the paths and contents of its files, as if they were in a folder."""
        pairs = [(_bytes_of(os.fspath(path)), _bytes_of(data)) for path, data in files.items()]
        return cls(_native.load_files(pairs, encode(options, LoadOptions)))

    @property
    def metadata(self) -> Metadata:
        """What `Chart.yaml` says."""
        return decode(Metadata, self._handle.call("metadata").json())

    @property
    def default_values(self) -> dict[str, Any]:
        """A new copy of the chart's own default values, without those of its subcharts."""
        return decode(dict[str, Any], self._handle.call("defaultValues").json())

    @property
    def default_values_yaml(self) -> str | None:
        """The text of `values.yaml`, with its comments."""
        return self._text("defaultValuesYaml")

    @property
    def schema(self) -> str | None:
        """The text of `values.schema.json`."""
        return self._text("schema")

    @property
    def readme(self) -> str | None:
        """The text of the README."""
        return self._text("readme")

    def render(self, name: str | None = None, **options: Unpack[RenderOptions]) -> Rendered:
        """Renders the chart as `helm template` does. `RenderOptions` lists the keywords."""
        return lazily(self._handle.call("render", encode(options, RenderOptions, name=name)))

    def render_many(
        self, requests: Iterable[RenderRequest], *, threads: int | None = None, cancel: threading.Event | None = None
    ) -> list[Rendered | Error]:
        """Renders the chart once for each dict of `render`'s arguments, on all cores or on at most `threads`.

        The results are in the order of the requests, and a failure is not raised but stands in its request's place.
        Ctrl-C and `cancel` let the renders that have begun end. After `cancel`, the others have the code `cancelled`.
        """
        return render_many(self._handle, requests, threads, cancel)

    def render_files(self, name: str | None = None, **options: Unpack[RenderOptions]) -> list[RenderedFile]:
        """Renders each template to text, without reading that as YAML. Partials and notes are left out."""
        request = encode(options, RenderOptions, name=name)
        return decode(list[RenderedFile], self._handle.call("renderFiles", request).json())

    def source_map(self, name: str | None = None, **options: Unpack[RenderOptions]) -> SourceMap:
        """Renders the chart, and tells for each line which template line wrote it and which values it read."""
        request = encode(options, RenderOptions, name=name)
        return from_table(self._handle.call("pickledSourceTable", request).unpickled())

    def lint(self, name: str | None = None, **options: Unpack[LintOptions]) -> LintResult:
        """Finds the mistakes of the chart and its values. They are in the result: only a bad request raises."""
        return decode(LintResult, self._handle.call("lint", encode(options, LintOptions, name=name)).json())

    def unit_test(self, **options: Unpack[UnitTestOptions]) -> UnitTestResult:
        """Runs the chart's helm-unittest suites, and stores new snapshots. Failures are in the result."""
        return decode(UnitTestResult, self._handle.call("unitTest", encode(options, UnitTestOptions)).json())

    def diff(self, new: "Chart | None" = None, *, name: str | None = None, **options: Unpack[ChartDiffOptions]) -> Diff:
        """Compares this chart's render with that of `new`, or with its own under further values."""
        if not isinstance(new, Chart | None):
            raise TypeError("the first argument of diff must be a Chart")
        return diff_charts(self._handle, (new or self)._handle, name, options)

    def _text(self, method: str) -> str | None:
        text: str | None = self._handle.call(method).json()
        return text

    def __repr__(self) -> str:
        metadata = self.metadata
        return f"<Chart {metadata.name} {metadata.version}>"


def parse_objects(source: str, text: str | Bytes) -> list[Object]:
    """Reads YAML or JSON documents as objects, such as those for `lookup`. `source` is the name of the text."""
    return decode(list[Object], _native.call("parseObjects", encode({}, source=source), _bytes_of(text)).json())
