"""Here `charthouse` and `helm` are Tools (see users.py) that share one new home folder."""

import shutil
import subprocess
from contextlib import ExitStack

import pytest
from keyrings import make_keyrings
from servers import Certificates, WebServer, docker_registry, issuing_tokens
from users import PASSWORD, tool, write_chart

VERSIONS = ("1.0.0", "1.2.0", "1.10.0+build.7", "2.0.0", "3.0.0-rc.1")


@pytest.fixture
def home(tmp_path):
    return tmp_path / "home"


@pytest.fixture
def work(charthouse):
    return charthouse.folder


@pytest.fixture
def charthouse(binary, home):
    return tool(binary, home)


@pytest.fixture
def helm(home):
    return tool("helm", home)


@pytest.fixture(scope="session")
def publisher(tmp_path_factory):
    helm = tool("helm", tmp_path_factory.mktemp("publisher"))
    assert helm.ok("version", "--short").startswith("v4.3.3"), "the reference is Helm 4.3.3"
    return helm


@pytest.fixture(scope="session")
def published(publisher):
    """A folder of archives with their index, all written by Helm: app in five versions, and db."""
    charts = [write_chart(publisher.folder / it, version=it, appVersion="7.0", keywords=["web"]) for it in VERSIONS]
    charts.append(write_chart(publisher.folder, "db", "0.5.0", description="Stores what an App keeps, " + "long " * 9))
    publisher.ok("package", *charts, "--destination=site")
    publisher.ok("repo", "index", "site")
    return publisher.folder / "site"


@pytest.fixture
def serve(published, tmp_path):
    """Starts a WebServer, by default on a copy of what is published."""
    with ExitStack() as stack:
        folder = shutil.copytree(published, tmp_path / "site")
        yield lambda **options: stack.enter_context(WebServer(**{"folder": folder} | options))


@pytest.fixture
def site(serve):
    return serve()


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    return Certificates(tmp_path_factory.mktemp("certificates"))


@pytest.fixture(scope="session")
def keys(tmp_path_factory):
    return make_keyrings(tmp_path_factory.mktemp("gpg"))


@pytest.fixture(scope="session")
def registry(tmp_path_factory, publisher, published):
    """The host of a registry without TLS or authentication, where Helm has pushed all that is published to charts/."""
    with docker_registry(tmp_path_factory.mktemp("registry")) as host:
        for archive in published.glob("*.tgz"):
            publisher.ok("push", archive, f"oci://{host}/charts", "--plain-http")
        yield host


@pytest.fixture
def gateway(registry, serve):
    """A WebServer in front of the registry, for the faults that it does not have."""
    server = serve(default=lambda handler: handler.forward(int(registry.split(":")[1])))
    server.chart = f"oci://{server.host}/charts/app"
    return server


@pytest.fixture(scope="session")
def password_registry(tmp_path_factory, certificates):
    """With TLS and basic authentication."""
    folder = tmp_path_factory.mktemp("registry")
    subprocess.run(["htpasswd", "-Bbc", "-C4", folder / "users", "ada", PASSWORD], check=True, capture_output=True)
    with docker_registry(folder, {"htpasswd": {"realm": "tests", "path": str(folder / "users")}}, certificates) as host:
        yield host


@pytest.fixture(scope="session")
def token_registry(tmp_path_factory, certificates):
    """With TLS and bearer tokens, as public registries have them."""
    with WebServer(tls=certificates.context(), default=issuing_tokens(certificates)) as issuer:
        auth = {"realm": issuer.url, "service": "registry", "issuer": "tests"}
        auth["rootcertbundle"] = str(certificates["lone.pem"])
        with docker_registry(tmp_path_factory.mktemp("registry"), {"token": auth}, certificates) as host:
            yield host
