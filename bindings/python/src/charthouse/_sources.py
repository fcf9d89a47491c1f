"""Charts from repositories and OCI registries, and the dependencies of charts."""

from collections.abc import Mapping
from ctypes import POINTER, c_char_p, c_size_t, c_uint32, c_void_p
from typing import Any, Self, Unpack

from ._chart import Chart
from ._errors import ClusterError, Error, SourceError, error, from_json
from ._events import EventOptions
from ._generated import source_keywords as keywords
from ._generated.source_types import (
    Archive,
    DependencyList,
    DependencyUpdate,
    OciLocation,
    Repository,
    RepositoryUpdate,
    SearchResult,
)
from ._json import decode
from ._keywords import Location
from ._native import ChartHandle, Handle, Result, function
from ._operation import Getter, Operation
from ._requests import encode

_new = function("sources_new", c_void_p, c_char_p, c_size_t)
_result_sources = function("result_sources", c_void_p, c_void_p)
_result_archive = function("result_archive", c_void_p, c_void_p, POINTER(c_size_t))
_start = function("sources_start", c_void_p, c_void_p, c_char_p, c_char_p, c_size_t, c_void_p, c_uint32)
_free = function("sources_free", None, c_void_p)


def _of_source(failure: Error) -> Error:
    """A code such as `forbidden` is any server's, and here that is no cluster."""
    if isinstance(failure, ClusterError):
        return SourceError(failure.message, code=failure.code, retryable=failure.retryable)
    return failure


class _Operation(Operation):
    def result(self) -> Result:
        try:
            return super().result()
        except ClusterError as failure:
            raise _of_source(failure) from self._cause


def _chart(result: Result) -> Chart:
    return Chart(ChartHandle(result))


def _archive(result: Result) -> Archive:
    return decode(Archive, result.json() | {"bytes": result.read(_result_archive)})


def _repositories(result: Result) -> list[Repository]:
    return [Repository(item["name"], item["url"]) for item in result.json()]


def _with_errors(updates: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [update | {"error": update["error"] and _of_source(from_json(update["error"]))} for update in updates]


def _updates(result: Result) -> list[RepositoryUpdate]:
    return decode(list[RepositoryUpdate], _with_errors(result.json()))


def _dependencies(result: Result) -> DependencyUpdate:
    update = result.json()
    return decode(DependencyUpdate, update | {"repositories": _with_errors(update["repositories"])})


class _Client:
    def __init__(self, *, getter: Getter | None = None, **options: Unpack[keywords.SourceOptions]) -> None:
        self._getter = getter
        request = encode(options, keywords.SourceOptions)
        self._handle: Handle | None = Handle(_result_sources(Result(_new(request, len(request)))), _free)

    def close(self) -> None:
        """Frees the connections and threads once running operations have ended, as dropping the last reference does."""
        self._handle = None

    def allow_fetching(self, chart: Chart) -> Chart:
        """The same chart, whose renders and installs may fetch the URLs that its schema and `Values.file` name."""
        if not isinstance(chart, Chart):
            raise TypeError("allow_fetching takes a Chart")
        operation = _Operation(self._open(), "allowFetching", EventOptions, {}, None, chart._handle, start=_start)
        return _chart(operation.result())

    def _open(self) -> Handle:
        if (handle := self._handle) is None:
            raise error("invalid_request", "the sources are closed")
        return handle

    def _start(
        self,
        method: str,
        known: type = EventOptions,
        options: Mapping[str, Any] | None = None,
        **arguments: Any,
    ) -> Operation:
        return _Operation(
            self._open(), method, known, options or {}, start=_start, arguments=arguments, getter=self._getter
        )


class Sources(_Client):
    """Repositories and registries, with their credentials and caches. Threads can share it; a forked child cannot.

    Making one reads no file and sends no request. `SourceOptions` lists the keywords. `getter(url, access)` gives
    the bytes of an index, an archive or a provenance file whose URL has another scheme than http, https and oci.
    """

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def load(self, chart: str, **options: Unpack[keywords.PullOptions]) -> Chart:
        """Gets a chart by `repository/name`, by URL, by `oci://` reference, or by its name in `repo`."""
        operation = self._start("load", keywords.PullOptions, options, chart=chart)
        return _chart(operation.finish())

    def pull(self, chart: str, **options: Unpack[keywords.PullOptions]) -> Archive:
        """As `load`, but gets the chart's archive."""
        operation = self._start("pull", keywords.PullOptions, options, chart=chart)
        return _archive(operation.finish())

    def push(self, path: Location, remote: str, **options: Unpack[keywords.PushOptions]) -> OciLocation:
        """Puts a `.tgz`, and any `.prov` beside it, in a registry such as `oci://ghcr.io/team`."""
        operation = self._start("push", keywords.PushOptions, options, path=path, remote=remote)
        return decode(OciLocation, operation.finish().json())

    def package(self, path: Location, **options: Unpack[keywords.PackageOptions]) -> Archive:
        """Makes an archive of a folder. The same files give the same bytes."""
        operation = self._start("package", keywords.PackageOptions, options, path=path)
        return _archive(operation.finish())

    def verify(self, path: Location, **options: Unpack[keywords.VerifyOptions]) -> Archive:
        """Checks an archive on disk against its provenance file."""
        operation = self._start("verify", keywords.VerifyOptions, options, path=path)
        return _archive(operation.finish())

    def write_index(self, path: Location, **options: Unpack[keywords.IndexOptions]) -> str:
        """Writes the `index.yaml` of a folder of archives, and gives its path."""
        operation = self._start("writeIndex", keywords.IndexOptions, options, path=path)
        return decode(str, operation.finish().json())

    def search(self, query: str = "", **options: Unpack[keywords.SearchOptions]) -> list[SearchResult]:
        """Finds charts in the repositories' indexes, the best match first."""
        operation = self._start("search", keywords.SearchOptions, options, query=query)
        return decode(list[SearchResult], operation.finish().json())

    def add_repository(self, repository: Repository, **options: Unpack[keywords.AddRepositoryOptions]) -> bool:
        """Fetches a repository's index, and stores it. False if it is stored with the same settings already."""
        operation = self._start("addRepository", keywords.AddRepositoryOptions, options, repository=repository)
        return decode(bool, operation.finish().json())

    def remove_repository(self, name: str) -> None:
        """Forgets a stored repository and its index."""
        self._start("removeRepository", name=name).finish()

    def update_repositories(self, *names: str, **options: Unpack[EventOptions]) -> list[RepositoryUpdate]:
        """Fetches the indexes of the named repositories, or else of all. One that fails does not stop the others."""
        operation = self._start("updateRepositories", EventOptions, options, names=names)
        return _updates(operation.finish())

    def list_repositories(self) -> list[Repository]:
        """Lists the names and URLs of the repositories, without their credentials."""
        operation = self._start("listRepositories")
        return _repositories(operation.finish())

    def login(self, host: str, **options: Unpack[keywords.LoginOptions]) -> None:
        """Tries the credentials of `access` on a registry, and stores them."""
        self._start("login", keywords.LoginOptions, options, host=host).finish()

    def logout(self, host: str) -> None:
        """Forgets the stored credentials of a registry."""
        self._start("logout", host=host).finish()

    def update_dependencies(self, path: Location, **options: Unpack[keywords.DependencyOptions]) -> DependencyUpdate:
        """Fills `charts/` with the latest versions that `Chart.yaml` allows, and writes `Chart.lock`."""
        operation = self._start("updateDependencies", keywords.DependencyOptions, options, path=path)
        return _dependencies(operation.finish())

    def build_dependencies(self, path: Location, **options: Unpack[keywords.DependencyOptions]) -> DependencyUpdate:
        """Fills `charts/` with the versions of `Chart.lock`. Without a lock, it updates."""
        operation = self._start("buildDependencies", keywords.DependencyOptions, options, path=path)
        return _dependencies(operation.finish())

    def list_dependencies(self, path: Location) -> DependencyList:
        """Compares what a chart declares with what it has."""
        operation = self._start("listDependencies", path=path)
        return decode(DependencyList, operation.finish().json())


class AsyncSources(_Client):
    """`Sources` for asyncio. `on_event` runs on the loop, and may be a coroutine function."""

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self.close()

    async def load(self, chart: str, **options: Unpack[keywords.PullOptions]) -> Chart:
        """Gets a chart by `repository/name`, by URL, by `oci://` reference, or by its name in `repo`."""
        operation = self._start("load", keywords.PullOptions, options, chart=chart)
        return _chart(await operation.finish_async())

    async def pull(self, chart: str, **options: Unpack[keywords.PullOptions]) -> Archive:
        """As `load`, but gets the chart's archive."""
        operation = self._start("pull", keywords.PullOptions, options, chart=chart)
        return _archive(await operation.finish_async())

    async def push(self, path: Location, remote: str, **options: Unpack[keywords.PushOptions]) -> OciLocation:
        """Puts a `.tgz`, and any `.prov` beside it, in a registry such as `oci://ghcr.io/team`."""
        operation = self._start("push", keywords.PushOptions, options, path=path, remote=remote)
        return decode(OciLocation, (await operation.finish_async()).json())

    async def package(self, path: Location, **options: Unpack[keywords.PackageOptions]) -> Archive:
        """Makes an archive of a folder. The same files give the same bytes."""
        operation = self._start("package", keywords.PackageOptions, options, path=path)
        return _archive(await operation.finish_async())

    async def verify(self, path: Location, **options: Unpack[keywords.VerifyOptions]) -> Archive:
        """Checks an archive on disk against its provenance file."""
        operation = self._start("verify", keywords.VerifyOptions, options, path=path)
        return _archive(await operation.finish_async())

    async def write_index(self, path: Location, **options: Unpack[keywords.IndexOptions]) -> str:
        """Writes the `index.yaml` of a folder of archives, and gives its path."""
        operation = self._start("writeIndex", keywords.IndexOptions, options, path=path)
        return decode(str, (await operation.finish_async()).json())

    async def search(self, query: str = "", **options: Unpack[keywords.SearchOptions]) -> list[SearchResult]:
        """Finds charts in the repositories' indexes, the best match first."""
        operation = self._start("search", keywords.SearchOptions, options, query=query)
        return decode(list[SearchResult], (await operation.finish_async()).json())

    async def add_repository(self, repository: Repository, **options: Unpack[keywords.AddRepositoryOptions]) -> bool:
        """Fetches a repository's index, and stores it. False if it is stored with the same settings already."""
        operation = self._start("addRepository", keywords.AddRepositoryOptions, options, repository=repository)
        return decode(bool, (await operation.finish_async()).json())

    async def remove_repository(self, name: str) -> None:
        """Forgets a stored repository and its index."""
        await self._start("removeRepository", name=name).finish_async()

    async def update_repositories(self, *names: str, **options: Unpack[EventOptions]) -> list[RepositoryUpdate]:
        """Fetches the indexes of the named repositories, or else of all. One that fails does not stop the others."""
        operation = self._start("updateRepositories", EventOptions, options, names=names)
        return _updates(await operation.finish_async())

    async def list_repositories(self) -> list[Repository]:
        """Lists the names and URLs of the repositories, without their credentials."""
        operation = self._start("listRepositories")
        return _repositories(await operation.finish_async())

    async def login(self, host: str, **options: Unpack[keywords.LoginOptions]) -> None:
        """Tries the credentials of `access` on a registry, and stores them."""
        await self._start("login", keywords.LoginOptions, options, host=host).finish_async()

    async def logout(self, host: str) -> None:
        """Forgets the stored credentials of a registry."""
        await self._start("logout", host=host).finish_async()

    async def update_dependencies(
        self, path: Location, **options: Unpack[keywords.DependencyOptions]
    ) -> DependencyUpdate:
        """Fills `charts/` with the latest versions that `Chart.yaml` allows, and writes `Chart.lock`."""
        operation = self._start("updateDependencies", keywords.DependencyOptions, options, path=path)
        return _dependencies(await operation.finish_async())

    async def build_dependencies(
        self, path: Location, **options: Unpack[keywords.DependencyOptions]
    ) -> DependencyUpdate:
        """Fills `charts/` with the versions of `Chart.lock`. Without a lock, it updates."""
        operation = self._start("buildDependencies", keywords.DependencyOptions, options, path=path)
        return _dependencies(await operation.finish_async())

    async def list_dependencies(self, path: Location) -> DependencyList:
        """Compares what a chart declares with what it has."""
        operation = self._start("listDependencies", path=path)
        return decode(DependencyList, (await operation.finish_async()).json())
