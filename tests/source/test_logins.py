"""Docker's file and helpers as Go reads them, and redirects to a registry's storage, beside Helm."""

import base64
import json
import os
import signal
import subprocess

import pytest
from servers import BASIC, answer
from users import PASSWORD, sha256, write_files

AUTH = BASIC.removeprefix("Basic ")


@pytest.fixture
def both(helm, charthouse):
    return [helm, charthouse]


@pytest.fixture
def pull(gateway):
    gateway.authorization = BASIC
    return ("pull", gateway.chart, "--version=2.0.0", "--plain-http")


def test_dockers_file_is_read_as_go_reads_it(both, charthouse, gateway, pull, home):
    def config(entry, key=gateway.host):
        return json.dumps({"auths": {key: entry}})

    for text in [
        config({"auth": f"{AUTH[:8]}\n{AUTH[8:16]}\r\n{AUTH[16:]}\n"}),
        config({"Username": "ada", "PASSWORD": PASSWORD}),
        config({"Auth": AUTH, "identitytoken": "", "email": None}, key=f"https://{gateway.host}/v2/"),
        config({"auth": AUTH}) + "\n}\n",
    ]:
        write_files(home, {"docker/config.json": text, "config/registry/config.json": "null"})
        for tool in both:
            tool.ok(*pull)
    write_files(home, {"docker/config.json": "\ufeff" + config({"auth": AUTH})})
    charthouse.ok(*pull)
    write_files(home, {"docker/config.json": config({"auth": base64.b64encode(b"hunter2").decode()})})
    error = charthouse.fails(*pull)
    assert "USER:PASSWORD" in error and "hunter2" not in error


@pytest.mark.parametrize(
    "flags", [("--username=", "--password="), ("--username=ada",), ("--username=bob", "--password=")]
)
def test_half_a_login_leaves_the_stored_one(both, gateway, pull, home, serve, flags):
    write_files(home, {"docker/config.json": json.dumps({"auths": {gateway.host: {"auth": AUTH}}})})
    both[0].ok("repo", "add", "shop", serve(authorization=BASIC).url, "--username=ada", "--password", PASSWORD)
    for tool in both:
        tool.ok(*pull, *flags)
        tool.ok("pull", "shop/db", *flags)


def test_a_helper_prompts_and_leaves_an_agent(both, charthouse, pull, home):
    printed = json.dumps({"username": "ada", "secret": PASSWORD})
    write_files(home, {"docker/config.json": '{"credsStore": "agent"}'})
    # Helm waits for an agent that holds the helper's output, and we do not.
    for tool, redirect in [*((tool, ">/dev/null") for tool in both), (charthouse, "")]:
        script = (
            f"#!/bin/sh\necho Touch your key >&2\nsleep 120 {redirect} &\necho $! >>{home}/agents\necho '{printed}'\n"
        )
        write_files(home, {"bin/docker-credential-agent": script})
        (home / "bin/docker-credential-agent").chmod(0o700)
        with open(home / "stderr", "w") as stderr:
            options = {"cwd": tool.folder, "env": tool.environment, "stdout": subprocess.DEVNULL, "stderr": stderr}
            subprocess.run([tool.program, *pull], check=True, timeout=50, **options)
        assert "Touch your key" in (home / "stderr").read_text()
    for agent in (home / "agents").read_text().split():
        os.kill(int(agent), signal.SIGKILL)


@pytest.mark.parametrize(
    "target",
    [
        "/a//b%2Fc/data?se=2030-01-01T00%3A00%3A00Z&sig=a%2Bb%2f%3D",
        "/data?a=b|c&d={1}&e=[2]&f=~^&g=x;y=%22z%22",
        "/data?disposition=filename*=UTF-8''app.tgz&escaped=%27&&empty=",
    ],
)
def test_a_signed_url_is_passed_on_unchanged(both, gateway, serve, published, target):
    archive = (published / "app-2.0.0.tgz").read_bytes()
    store = serve(default=answer(200, archive))
    gateway.rules[f"/v2/charts/app/blobs/sha256:{sha256(archive)}"] = answer(307, Location=store.url + target)
    for number, tool in enumerate(both):
        store.seen.clear()
        tool.ok("pull", gateway.chart, "--version=2.0.0", "--plain-http", "--content-cache", f"cache-{number}")
        assert store.seen == [(target, None)], tool.program
