"""A user installs each package and renders with its example."""

import re
import zipfile

import pytest
from packages import HELLO, ROOT, VERSION, compile_c, compile_go, package, run

EXAMPLES = ROOT / "examples"
ARGUMENTS = ["template", "web", HELLO, "--namespace=demo", "--set-json=replicaCount=3", "--kube-version=1.34.0"]


@pytest.fixture(scope="module")
def expected(helm):
    done = helm(*ARGUMENTS, text=False)
    assert b"replicas: 3" in done.stdout
    return done.stdout


@pytest.mark.parametrize("static", [False, True])
def test_the_c_bundle(c_bundle, static, expected, tmp_path):
    program = compile_c(c_bundle, EXAMPLES / "c/render.c", tmp_path, static)
    assert run(program, HELLO) == expected
    assert (b"libcharthouse" in run("ldd", program)) != static


def test_the_c_abi(c_bundle, tmp_path):
    program = compile_c(c_bundle, ROOT / "ffi/tests/abi.c", tmp_path)
    assert run("valgrind", "--quiet", "--leak-check=full", "--error-exitcode=1", program) == b"ok\n"
    assert run(program, "soak") == b"ok\n"


def test_the_libraries_export_the_header_and_nothing_else(c_bundle):
    declared = set(re.findall(r"(charthouse_\w+)\(", (c_bundle / "include/charthouse.h").read_text()))
    for library, table in ("libcharthouse.so", "--dynamic"), ("libcharthouse.a", "--extern-only"):
        symbols = run("nm", table, "--defined-only", c_bundle / "lib" / library).decode()
        assert set(re.findall(r"^\w+ \w (\S+)", symbols, re.MULTILINE)) == declared


def test_the_wheel(python, expected):
    assert run(python, EXAMPLES / "python/render.py", HELLO) == expected
    wheel = package(f"charthouse-{VERSION}-py3-none-*.whl")
    assert "charthouse/py.typed" in zipfile.ZipFile(wheel).namelist()
    assert wheel.stat().st_size <= 10_000_000


def test_the_go_module(go_module, expected, tmp_path):
    program = compile_go(go_module, EXAMPLES / "go/render", tmp_path)
    assert run(program, HELLO) == expected
    assert b"libcharthouse" not in run("ldd", program)
    assert run("go", "list", "-m", "all", cwd=go_module) == b"charthouse\n"


def test_the_rust_example(expected):
    assert run(ROOT / "target/debug/examples/render", HELLO) == expected


def test_every_error_code_has_a_name_in_python_and_go():
    codes = re.findall(r'Self::\w+ => "(\w+)"', (ROOT / "core/model/src/error.rs").read_text())
    assert "invalid_values" in codes
    for file in "python/src/charthouse/_errors.py", "go/errors.go":
        text = (ROOT / "bindings" / file).read_text()
        assert [code for code in codes if f'"{code}"' not in text] == [], file


class TestFromGit:
    """These build the last commit. Unoptimised builds that share their dependencies keep them short."""

    CARGO = {"CARGO_TARGET_DIR": str(ROOT / "target/from-git"), "CARGO_INCREMENTAL": "0"}

    def test_pip(self, pip_install, expected):
        url = f"git+{ROOT.as_uri()}#subdirectory=bindings/python"
        python = pip_install(url, env=self.CARGO | {"CHARTHOUSE_PROFILE": "dev"})
        assert run(python, EXAMPLES / "python/render.py", HELLO) == expected

    def test_cargo(self, expected, tmp_path):
        options = ["--locked", "--debug", "--root", tmp_path]
        run("cargo", "install", "--git", ROOT.as_uri(), "charthouse-cli", *options, env=self.CARGO, cwd=tmp_path)
        assert run(tmp_path / "bin/charthouse", *ARGUMENTS) == expected
