"""One cluster for the whole run, and a namespace of its own for each test.

Here `charthouse`, `helm`, `helm3` and `kubectl` are Programs (see clients.py) whose default namespace is the test's.
With CHARTHOUSE_TEST_IN_MEMORY, the path of the example serve_memory, the cluster is the one in memory.
"""

import os
import threading
from contextlib import ExitStack
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from clients import Account, Program, create_namespace, derive_kubeconfig
from control_plane import PROGRAMS, TOOLS, start_cluster
from memory_plane import start_in_memory
from proxy import Proxy


def pytest_configure(config):
    config.addinivalue_line("markers", "exhaustive: runs in `make test-cluster-exhaustive` only")
    config.addinivalue_line("markers", "needs_server(what): needs what the cluster in memory does not model")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        # A parameter may name the fixture of a tool.
        parameters = map(str, item.callspec.params.values()) if hasattr(item, "callspec") else []
        if {"helm", "helm3", "account", "proxy"} & {*item.fixturenames, *parameters}:
            item.add_marker(pytest.mark.needs_server("protobuf, rights or TLS"))


@pytest.fixture(scope="session")
def cluster():
    """The administrator's kubeconfig: of the cluster that control_plane.py runs around us, or else of a new one."""
    with ExitStack() as stack:
        if server := os.environ.get("CHARTHOUSE_TEST_IN_MEMORY"):
            yield start_in_memory(stack, server)
        else:
            yield Path(os.environ.get("CHARTHOUSE_TEST_KUBECONFIG") or start_cluster(stack))


@pytest.fixture
def namespace(cluster):
    """It is never deleted, which would cost the cluster more than most tests do."""
    return create_namespace(Program(PROGRAMS / "kubectl", cluster))


@pytest.fixture
def kubeconfig(cluster, namespace):
    return derive_kubeconfig(cluster, namespace)


@pytest.fixture
def kubectl(kubeconfig):
    return Program(PROGRAMS / "kubectl", kubeconfig)


@pytest.fixture
def charthouse(binary, kubeconfig):
    return Program(binary, kubeconfig)


@pytest.fixture
def helm(kubeconfig):
    return Program(TOOLS / "helm-4/bin/helm", kubeconfig)


@pytest.fixture
def helm3(kubeconfig):
    return Program(TOOLS / "helm-3/bin/helm", kubeconfig)


@pytest.fixture
def proxy(kubeconfig):
    with Proxy(kubeconfig) as proxy:
        yield proxy


@pytest.fixture
def account(kubectl, namespace):
    """Makes an Account: `charthouse.using(user.kubeconfig)` acts as it, and `user.requests()` says what it asked."""
    return lambda cluster_wide=False: Account(kubectl, namespace, cluster_wide)


@pytest.fixture
def repository(helm, tmp_path):
    """The URL of a repository with hello 1.0.0, hello 1.1.0 and ahoy.yaml, and flags for settings of the test's own."""
    site = tmp_path / "site"
    for version in ("1.0.0", "1.1.0"):
        helm.ok("package", Path(__file__).parents[2] / "examples/charts/hello", "--version", version, "-d", site)
    helm.ok("repo", "index", site)
    (site / "ahoy.yaml").write_text("greeting: Ahoy")
    flags = [f"--{name}={tmp_path / name}" for name in ("repository-config", "repository-cache", "content-cache")]
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", flags
        server.shutdown()
