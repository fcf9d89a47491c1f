"""How a Go program gets the module, and what it then needs of the system that it runs on."""

import os
import shutil
import subprocess
import sys

import pytest
from packages import ROOT, VERSION, compile_go, run
from site_with_tls import SITE_OUTPUT, chart_site

PULLER = ROOT / "tests/bindings/drivers/go/puller"
MODULE = "example.com/Team/charthouse"


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    """Runs `go` in a program that has got the module from a proxy."""
    folder = tmp_path_factory.mktemp("app")
    proxy = tmp_path_factory.mktemp("proxy")
    pack = [sys.executable, ROOT / "pack/pack.py", "go-proxy", "--from", ROOT / "target/stage"]
    run(*pack, "--into", proxy, "--module", MODULE)
    (folder / "main.go").write_text((PULLER / "main.go").read_text().replace('"charthouse"', f'"{MODULE}"'))
    settings = {"GOPROXY": proxy.as_uri(), "GONOSUMDB": MODULE, "GOFLAGS": "-modcacherw"}
    settings["GOMODCACHE"] = str(tmp_path_factory.mktemp("modules"))

    def go(*arguments, **env):
        return subprocess.run(
            ["go", *map(str, arguments)], cwd=folder, env=os.environ | settings | env, capture_output=True, text=True
        )

    go("mod", "init", "app")
    assert f"added {MODULE} v{VERSION}" in go("get", MODULE).stderr
    go.folder = folder
    return go


def test_a_program_needs_no_libgcc(go_module, tmp_path):
    libraries = run("ldd", compile_go(go_module, PULLER, tmp_path))
    assert b"libc.so" in libraries and b"libgcc_s" not in libraries


def test_a_static_program_resolves_names_and_trusts_the_system_in_an_empty_root(app, tmp_path):
    root = tmp_path / "root"
    built = app("build", "-tags=netgo,osusergo", "-ldflags=-extldflags=-static", "-o", root / "app")
    assert (built.returncode, built.stderr) == (0, "")
    (root / "etc/ssl/certs").mkdir(parents=True)
    (root / "etc/hosts").write_text("127.0.0.1 charts.corp.test\n192.0.2.7 db.corp.test\n2001:db8::7 new.corp.test\n")
    with chart_site(tmp_path) as (port, authority):
        url = f"https://charts.corp.test:{port}/app.tgz"
        command = [shutil.which("unshare"), "--map-root-user", f"--root={root}", "/app", url]
        refused = subprocess.run([*command, "db.corp.test"], env={}, capture_output=True, text=True)
        assert refused.returncode == 1 and "certificate" in refused.stderr
        shutil.copy(authority, root / "etc/ssl/certs/ca-certificates.crt")
        for name, address in ("db.corp.test", "192.0.2.7"), ("new.corp.test", "2001:db8::7"):
            assert subprocess.check_output([*command, name], env={}, text=True) == SITE_OUTPUT.format(address)
        # HOME is not set, so Helm's settings are in the home that this file names.
        (root / "etc/passwd").write_text("root:x:0:0::/home/ada:/bin/sh\n")
        (root / "home/ada/.config/helm").mkdir(parents=True)
        (root / "home/ada/.config/helm/repositories.yaml").write_text("repositories: 3")
        unsound = subprocess.run([*command, "db.corp.test"], env={}, capture_output=True, text=True)
        assert "/home/ada/.config/helm/repositories.yaml" in unsound.stderr


def test_a_vendored_module_has_all_that_it_needs(app):
    assert app("mod", "vendor", "-o", app.folder / "kept").returncode == 0
    vendored = {path.suffix for path in (app.folder / "kept" / MODULE).iterdir()}
    assert vendored >= {".a", ".c", ".h", ".go"}


def test_without_cgo_one_sentence_says_so(app):
    built = app("build", CGO_ENABLED="0")
    _package, error = built.stderr.splitlines()
    advice = "build with CGO_ENABLED=1 and a C compiler, as calls to Charthouse are only allowed in cgo-generated code"
    assert built.returncode == 1 and error.endswith(advice)
