"""Sources from Python and from C."""

import asyncio
import multiprocessing
import os
import subprocess
import threading
import time
from dataclasses import replace
from pathlib import Path

import charthouse as package
import pytest
from charthouse import Access, Repository, RetryPolicy, Signing, Sources, Values
from keyrings import PHRASE
from servers import BASIC, answer
from tunnel import Tunnel
from users import PASSWORD, contents, sha256, write_chart, write_files

ROOT = Path(__file__).resolve().parents[2]
ADA = Access(username="ada", password=PASSWORD)


@pytest.fixture(autouse=True)
def environment(helm, monkeypatch):
    for name in [name for name in os.environ if name.upper().endswith("_PROXY") or name.startswith("HELM_")]:
        monkeypatch.delenv(name)
    for name, value in helm.environment.items():
        monkeypatch.setenv(name, value)


def test_in_memory_no_file_of_the_home_is_read_or_written(serve, certificates, password_registry, published, home):
    site = serve(tls=certificates.context(asks_client=True), authorization="Bearer word")
    names = ("config/repositories.yaml", "config/registry/config.json", "docker/config.json")
    before = contents(write_files(home, dict.fromkeys(names, "{damaged")))
    ca, cert, key = (certificates[name].read_text() for name in ("ca.pem", "client.pem", "client.key"))
    shop = Repository("shop", site.url, Access(token="word", ca_pem=ca, cert_pem=cert, key_pem=key))
    with Sources(in_memory=True, repositories=[shop], registries={password_registry: Access(ca_pem=ca)}) as sources:
        assert 'version: "1.2.0"' in sources.load("shop/app", version="~1.2").render().manifest
        assert [found.name for found in sources.search("stores")] == ["shop/db"]
        remote = f"oci://{password_registry}/python"
        sources.login(password_registry, access=ADA)
        location = sources.push(published / "db-0.5.0.tgz", remote)
        assert sources.pull(f"{remote}/db").oci == location
        sources.logout(password_registry)
        with pytest.raises(package.SourceError, match="no credentials were sent"):
            sources.pull(f"{remote}/db")
    assert contents(home) == before and "word" not in repr(shop) and PASSWORD not in repr(ADA)
    with pytest.raises(package.RequestError, match="closed"):
        sources.search()


def test_repositories_are_shared_with_helm(serve, helm):
    site, sources = serve(authorization=BASIC), Sources()
    assert [sources.add_repository(Repository("shop", site.url, ADA)) for _ in range(2)] == [True, False]
    assert helm.version("shop/app") == "2.0.0" and sources.list_repositories() == [Repository("shop", site.url)]
    site.rules["/index.yaml"] = answer(404)
    [update] = sources.update_repositories("shop")
    assert (update.name, update.error.code) == ("shop", "not_found")
    sources.remove_repository("shop")
    assert sources.update_repositories() == []


def test_an_archive_and_its_events(site, work):
    events, data = [], (site.folder / "app-2.0.0.tgz").read_bytes()
    archive = Sources().pull("app", repo=site.url, destination=work, on_event=events.append)
    assert (archive.bytes, archive.digest, archive.metadata.app_version) == (data, f"sha256:{sha256(data)}", "7.0")
    assert Path(archive.path).read_bytes() == data
    assert (events[-1].type, events[-1].url, events[-1].total) == ("download", site.url + "/app-2.0.0.tgz", len(data))


def test_publishing_and_dependencies(site, keys, work):
    sources, signing = Sources(in_memory=True), Signing(key="locked", keyring=keys / "secret", passphrase=PHRASE)
    archive = sources.package(write_chart(work, "signed"), version="4.0.0", sign=signing, destination=site.folder)
    assert sources.verify(archive.path, keyring=keys / "public").signer.identities == ["locked <locked@example.com>"]
    assert sources.write_index(site.folder) == str(site.folder / "index.yaml")
    chart = write_chart(work, "top", dependencies=[{"name": "signed", "version": "^4", "repository": site.url}])
    assert sources.list_dependencies(chart).dependencies[0].status == "missing"
    update = sources.update_dependencies(chart, verify=True, keyring=(keys / "public.asc").read_text())
    assert update.dependencies[0].version == "4.0.0" and update.repositories[0].error is None
    assert sources.build_dependencies(chart, skip_refresh=True) == replace(update, repositories=[])
    assert sources.list_dependencies(chart).dependencies[0].status == "ok"
    with pytest.raises(package.RequestError, match="no default keyring"):
        sources.verify(archive.path)


def test_urls_are_fetched_only_where_that_is_allowed(site, work):
    write_files(site.folder, {"blue.yaml": "colour: blue", "schema.json": '{"required": ["colour"]}'})
    chart = package.Chart.load(write_chart(work, files={"values.schema.json": f'{{"$ref": "{site.url}/schema.json"}}'}))
    allowed, values = Sources(in_memory=True).allow_fetching(chart), Values.file(site.url + "/blue.yaml")
    with pytest.raises(package.ChartError, match="may not be fetched"):
        chart.render()
    with pytest.raises(package.RequestError, match="not allowed"):
        chart.render(values=values)
    assert not site.seen and "colour: blue" in allowed.render(values=values).manifest
    with pytest.raises(package.ValuesError):
        allowed.render(set="colour=null")


def test_options(serve):
    site = serve()
    url = site.url + "/db-0.5.0.tgz"
    with Tunnel(site.server_port, login="gate:keeper") as proxy:
        assert Sources(proxy=f"http://gate:keeper@{proxy.address}").pull(url).file_name == "db-0.5.0.tgz" and proxy.seen
    for options in ({"max_download_size": 10}, {"limits": package.Limits(file_size=10)}):
        with pytest.raises(package.LimitError):
            Sources(**options).load(url)
    site.rules["/db-0.5.0.tgz"], site.seen = answer(503), []
    with pytest.raises(package.SourceError) as raised:
        Sources(retry=RetryPolicy(attempts=4, interval=0.001)).load(url)
    assert raised.value.retryable and len(site.seen) == 4
    with pytest.raises(package.SourceError, match="nearest"):
        Sources().load("app", repo=site.url, version="9")
    with pytest.raises(TypeError, match="verison"):
        Sources().load("app", verison="1")


def test_asyncio_and_cancellation(site):
    has_begun, is_over = threading.Event(), threading.Event()
    site.rules["/stalled.tgz"] = lambda _: (has_begun.set(), is_over.wait(60))

    async def main():
        async with package.AsyncSources(in_memory=True) as sources:
            stalled = asyncio.create_task(sources.pull(site.url + "/stalled.tgz"))
            charts = await asyncio.gather(*(sources.load(name, repo=site.url) for name in ("app", "db")))
            assert [chart.metadata.version for chart in charts] == ["2.0.0", "0.5.0"]
            await asyncio.to_thread(has_begun.wait, 30)
            stalled.cancel()
            with pytest.raises(asyncio.CancelledError):
                await stalled

    start = time.monotonic()
    asyncio.run(main())
    is_over.set()
    assert time.monotonic() - start < 50, "it waited for the server"


def test_a_forked_child_needs_sources_of_its_own(site):
    sources = Sources(in_memory=True)
    chart = sources.load("app", repo=site.url)

    def child():
        with pytest.raises(package.RequestError, match="forked"):
            sources.load("app", repo=site.url)
        assert Sources(in_memory=True).load("app", repo=site.url).render() == chart.render()

    process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
    process.start()
    process.join(30)
    assert process.exitcode == 0 and sources.load("db", repo=site.url)


def test_c(site, work):
    libraries = [ROOT / "target/stage/libcharthouse.a", "-lm", "-ldl", "-lpthread"]
    compiler = ["cc", "-I", ROOT / "ffi/include", ROOT / "ffi/tests/sources.c", *libraries, "-o", work / "sources"]
    subprocess.run(compiler, check=True)
    (site.folder / "blue.yaml").write_text("colour: blue")
    done = subprocess.run([work / "sources", site.url], capture_output=True, timeout=60)
    assert done.stdout == (site.folder / "db-0.5.0.tgz").read_bytes() and done.returncode == 0, done.stderr


def test_a_getter_serves_other_schemes(published, work):
    asked = []

    def getter(url, access):
        asked.append((url, access.username, threading.current_thread()))
        return (published / url.removeprefix("bucket://shop/")).read_bytes()

    async def later(url, access):
        return getter(url, access)

    async def load_later():
        async with package.AsyncSources(in_memory=True, getter=later) as sources:
            return await sources.load("bucket://shop/db-0.5.0.tgz")

    with Sources(in_memory=True, repositories=[Repository("shop", "bucket://shop", ADA)], getter=getter) as sources:
        assert sources.load("shop/db").metadata.version == "0.5.0"
        names = ("index.yaml", "db-0.5.0.tgz")
        assert asked == [(f"bucket://shop/{name}", "ada", threading.current_thread()) for name in names]
        needs = [{"name": name, "version": "*", "repository": "@shop"} for name in ("app", "db")]
        assert len(sources.update_dependencies(write_chart(work, "top", dependencies=needs)).dependencies) == 2
        with pytest.raises(package.SourceError) as failure:
            sources.load("bucket://shop/absent.tgz")
        assert isinstance(failure.value.__cause__, FileNotFoundError)
    assert asyncio.run(load_later()).metadata.name == "db"
    with Sources(in_memory=True) as sources, pytest.raises(package.Error) as refusal:
        sources.load("bucket://shop/db-0.5.0.tgz")
    assert refusal.value.code == "invalid_request"
