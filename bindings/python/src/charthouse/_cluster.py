"""Releases on a cluster, in the records that Helm itself reads and writes."""

from collections.abc import AsyncGenerator, Generator, Mapping
from contextlib import aclosing, closing
from typing import Any, Self, TypeVar, Unpack, cast

from ._chart import Chart
from ._errors import error
from ._generated import release_keywords as keywords
from ._generated.diff_types import Diff
from ._generated.release_types import Drift, Endpoint, Outcome, RefreshedTokens, Release, ReleaseStatus
from ._generated.render_keywords import RenderOptions
from ._json import decode
from ._memory import Memory
from ._native import Handle, Result
from ._operation import Operation, call, connect, in_memory
from ._rendered import Rendered, lazily
from ._requests import encode

T = TypeVar("T")


def _read(kind: type[T], result: Result) -> T:
    return cast(T, lazily(result)) if kind is Rendered else decode(kind, result.json())


def _finish(kind: type[T], operation: Operation) -> T:
    return _read(kind, operation.finish())


async def _finish_async(kind: type[T], operation: Operation) -> T:
    return _read(kind, await operation.finish_async())


class _Connection:
    def __init__(self, handle: Handle) -> None:
        if not isinstance(handle, Handle):
            raise TypeError(f"make one with {type(self).__name__}.connect")
        self._handle: Handle | None = handle
        self._namespace: str = call(handle, "namespace")

    @property
    def namespace(self) -> str:
        """The namespace of operations that name none."""
        return self._namespace

    def refreshed_tokens(self) -> RefreshedTokens | None:
        """The newest tokens of the kubeconfig's OIDC provider, if this cluster has refreshed them.

        A kubeconfig file has them already. One that was given as text is never written, so keep the new text.
        """
        tokens = call(self._open(), "refreshedTokens")
        return None if tokens is None else decode(RefreshedTokens, tokens)

    def set_token(self, token: str) -> None:
        """Has every later request carry this bearer token, also those of the operations that run."""
        call(self._open(), "setToken", encode({}, token=token))

    def close(self) -> None:
        """Frees the connections once running operations have ended, as dropping the last reference does."""
        self._handle = None

    def _open(self) -> Handle:
        if (handle := self._handle) is None:
            raise error("invalid_request", "the cluster is closed")
        return handle

    def _start(
        self, method: str, known: type, options: Mapping[str, Any], name: str | None = None, chart: Chart | None = None
    ) -> Operation:
        handle = self._open()
        if not isinstance(chart, Chart | None):
            raise TypeError(f"{method} takes a Chart, then the release's name")
        return Operation(handle, method, known, options, name, chart._handle if chart else None)


class Cluster(_Connection):
    """A cluster, with its connections and its cached list of APIs. Threads can share it; a forked child cannot.

    After Ctrl-C an operation records that it failed, and then raises KeyboardInterrupt.
    """

    @classmethod
    def connect(cls, **options: Unpack[keywords.ClusterOptions]) -> Self:
        """Reads the kubeconfig and its credentials. It sends no request, and only a request fails if there is none."""
        return cls(connect(options))

    @staticmethod
    def in_memory(**options: Unpack[keywords.MemoryOptions]) -> "MemoryCluster":
        """A cluster for unit tests. Operations run as on a real one, and workloads are ready at once."""
        return MemoryCluster(in_memory(options))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def watch_drift(self, name: str, **options: Unpack[keywords.DriftOptions]) -> Generator[Drift]:
        """Yields drift, first what there is and then as it happens, until it is closed."""
        operation = self._start("watchDrift", keywords.DriftOptions, options, name)
        with closing(operation.events()) as events:
            yield from (decode(Drift, event) for event in events if event["type"] == "drift")
        operation.result()

    def install(self, chart: Chart, name: str, **options: Unpack[keywords.InstallOptions]) -> Outcome:
        """Installs a chart as a new release."""
        return _finish(Outcome, self._start("install", keywords.InstallOptions, options, name, chart))

    def upgrade(self, chart: Chart, name: str, **options: Unpack[keywords.UpgradeOptions]) -> Outcome:
        """Upgrades a release. With `install` and `skip_unchanged`, ensures that it has this chart and these values."""
        return _finish(Outcome, self._start("upgrade", keywords.UpgradeOptions, options, name, chart))

    def diff_upgrade(self, chart: Chart, name: str, **options: Unpack[keywords.DiffUpgradeOptions]) -> Diff:
        """Shows what an upgrade would change. It writes nothing."""
        return _finish(Diff, self._start("diffUpgrade", keywords.DiffUpgradeOptions, options, name, chart))

    def diff_revision(self, name: str, **options: Unpack[keywords.DiffRevisionOptions]) -> Diff:
        """Shows what differs between two revisions."""
        return _finish(Diff, self._start("diffRevision", keywords.DiffRevisionOptions, options, name))

    def render(self, chart: Chart, name: str | None = None, **options: Unpack[RenderOptions]) -> Rendered:
        """Renders a chart with the cluster's version and APIs, and its objects behind `lookup`. It writes nothing."""
        return _finish(Rendered, self._start("render", RenderOptions, options, name, chart))

    def rollback(self, name: str, **options: Unpack[keywords.RollbackOptions]) -> Outcome:
        """Makes an earlier revision the latest."""
        return _finish(Outcome, self._start("rollback", keywords.RollbackOptions, options, name))

    def uninstall(self, name: str, **options: Unpack[keywords.UninstallOptions]) -> Outcome:
        """Deletes a release's objects and records."""
        return _finish(Outcome, self._start("uninstall", keywords.UninstallOptions, options, name))

    def test(self, name: str, **options: Unpack[keywords.TestOptions]) -> Outcome:
        """Runs a release's test hooks."""
        return _finish(Outcome, self._start("test", keywords.TestOptions, options, name))

    def get(self, name: str, **options: Unpack[keywords.GetOptions]) -> Release:
        """Reads one revision."""
        return _finish(Release, self._start("get", keywords.GetOptions, options, name))

    def history(self, name: str, **options: Unpack[keywords.HistoryOptions]) -> list[Release]:
        """Lists a release's revisions, oldest first."""
        return _finish(list[Release], self._start("history", keywords.HistoryOptions, options, name))

    def status(self, name: str, **options: Unpack[keywords.StatusOptions]) -> ReleaseStatus:
        """Reads one revision and the state of its objects."""
        return _finish(ReleaseStatus, self._start("status", keywords.StatusOptions, options, name))

    def wait(self, name: str, **options: Unpack[keywords.WaitOptions]) -> ReleaseStatus:
        """Waits until the objects of an existing release are ready."""
        return _finish(ReleaseStatus, self._start("wait", keywords.WaitOptions, options, name))

    def drift(self, name: str, **options: Unpack[keywords.DriftOptions]) -> list[Drift]:
        """Finds the objects that are missing or differ from the release's manifest."""
        return _finish(list[Drift], self._start("drift", keywords.DriftOptions, options, name))

    def endpoints(self, name: str, **options: Unpack[keywords.EndpointsOptions]) -> list[Endpoint]:
        """Finds the addresses at which a release can be reached."""
        return _finish(list[Endpoint], self._start("endpoints", keywords.EndpointsOptions, options, name))

    def list(self, **options: Unpack[keywords.ListOptions]) -> list[Release]:
        """Lists releases, each at its latest revision."""
        return _finish(list[Release], self._start("list", keywords.ListOptions, options))


class AsyncCluster(_Connection):
    """`Cluster` for asyncio. Callbacks run on the loop, and may be coroutine functions.

    When its task is cancelled an operation records that it failed, and then raises CancelledError.
    """

    @classmethod
    async def connect(cls, **options: Unpack[keywords.ClusterOptions]) -> Self:
        """Reads the kubeconfig and its credentials. It sends no request, and only a request fails if there is none."""
        import asyncio  # It would double the time that `import charthouse` takes.

        return await asyncio.to_thread(lambda: cls(connect(options)))

    @staticmethod
    def in_memory(**options: Unpack[keywords.MemoryOptions]) -> "AsyncMemoryCluster":
        """A cluster for unit tests. Operations run as on a real one, and workloads are ready at once."""
        return AsyncMemoryCluster(in_memory(options))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self.close()

    async def watch_drift(self, name: str, **options: Unpack[keywords.DriftOptions]) -> AsyncGenerator[Drift]:
        """Yields drift, first what there is and then as it happens, until it is closed."""
        operation = self._start("watchDrift", keywords.DriftOptions, options, name)
        async with aclosing(operation.async_events()) as events:
            async for event in events:
                if event["type"] == "drift":
                    yield decode(Drift, event)
        operation.result()

    async def install(self, chart: Chart, name: str, **options: Unpack[keywords.InstallOptions]) -> Outcome:
        """Installs a chart as a new release."""
        return await _finish_async(Outcome, self._start("install", keywords.InstallOptions, options, name, chart))

    async def upgrade(self, chart: Chart, name: str, **options: Unpack[keywords.UpgradeOptions]) -> Outcome:
        """Upgrades a release. With `install` and `skip_unchanged`, ensures that it has this chart and these values."""
        return await _finish_async(Outcome, self._start("upgrade", keywords.UpgradeOptions, options, name, chart))

    async def diff_upgrade(self, chart: Chart, name: str, **options: Unpack[keywords.DiffUpgradeOptions]) -> Diff:
        """Shows what an upgrade would change. It writes nothing."""
        return await _finish_async(Diff, self._start("diffUpgrade", keywords.DiffUpgradeOptions, options, name, chart))

    async def diff_revision(self, name: str, **options: Unpack[keywords.DiffRevisionOptions]) -> Diff:
        """Shows what differs between two revisions."""
        return await _finish_async(Diff, self._start("diffRevision", keywords.DiffRevisionOptions, options, name))

    async def render(self, chart: Chart, name: str | None = None, **options: Unpack[RenderOptions]) -> Rendered:
        """Renders a chart with the cluster's version and APIs, and its objects behind `lookup`. It writes nothing."""
        return await _finish_async(Rendered, self._start("render", RenderOptions, options, name, chart))

    async def rollback(self, name: str, **options: Unpack[keywords.RollbackOptions]) -> Outcome:
        """Makes an earlier revision the latest."""
        return await _finish_async(Outcome, self._start("rollback", keywords.RollbackOptions, options, name))

    async def uninstall(self, name: str, **options: Unpack[keywords.UninstallOptions]) -> Outcome:
        """Deletes a release's objects and records."""
        return await _finish_async(Outcome, self._start("uninstall", keywords.UninstallOptions, options, name))

    async def test(self, name: str, **options: Unpack[keywords.TestOptions]) -> Outcome:
        """Runs a release's test hooks."""
        return await _finish_async(Outcome, self._start("test", keywords.TestOptions, options, name))

    async def get(self, name: str, **options: Unpack[keywords.GetOptions]) -> Release:
        """Reads one revision."""
        return await _finish_async(Release, self._start("get", keywords.GetOptions, options, name))

    async def history(self, name: str, **options: Unpack[keywords.HistoryOptions]) -> list[Release]:
        """Lists a release's revisions, oldest first."""
        return await _finish_async(list[Release], self._start("history", keywords.HistoryOptions, options, name))

    async def status(self, name: str, **options: Unpack[keywords.StatusOptions]) -> ReleaseStatus:
        """Reads one revision and the state of its objects."""
        return await _finish_async(ReleaseStatus, self._start("status", keywords.StatusOptions, options, name))

    async def wait(self, name: str, **options: Unpack[keywords.WaitOptions]) -> ReleaseStatus:
        """Waits until the objects of an existing release are ready."""
        return await _finish_async(ReleaseStatus, self._start("wait", keywords.WaitOptions, options, name))

    async def drift(self, name: str, **options: Unpack[keywords.DriftOptions]) -> list[Drift]:
        """Finds the objects that are missing or differ from the release's manifest."""
        return await _finish_async(list[Drift], self._start("drift", keywords.DriftOptions, options, name))

    async def endpoints(self, name: str, **options: Unpack[keywords.EndpointsOptions]) -> list[Endpoint]:
        """Finds the addresses at which a release can be reached."""
        return await _finish_async(list[Endpoint], self._start("endpoints", keywords.EndpointsOptions, options, name))

    async def list(self, **options: Unpack[keywords.ListOptions]) -> list[Release]:
        """Lists releases, each at its latest revision."""
        return await _finish_async(list[Release], self._start("list", keywords.ListOptions, options))


class MemoryCluster(Cluster, Memory):
    """A `Cluster` whose objects are in memory, with the means to seed and read them, and to make things fail."""


class AsyncMemoryCluster(AsyncCluster, Memory):
    """`MemoryCluster` for asyncio. What seeds, reads or makes things fail needs no `await`."""
