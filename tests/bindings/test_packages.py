"""A user installs each package and renders with its example."""

import re
import shutil
import zipfile

import pytest
from packages import DIST, HELLO, ROOT, VERSION, blocks, compile_c, package, run

EXAMPLES = ROOT / "examples"
ARGUMENTS = ["template", "web", HELLO, "--namespace=demo", "--set-json=replicaCount=3", "--kube-version=1.34.0"]


@pytest.fixture(scope="module")
def expected(helm):
    done = helm(*ARGUMENTS, text=False)
    assert b"replicas: 3" in done.stdout
    return done.stdout


@pytest.fixture
def follow_the_manual(tmp_path):
    """Runs the first commands of a page, in a folder that stands for a clone, and returns what they print."""
    (tmp_path / "dist").symlink_to(DIST)
    (tmp_path / "examples").symlink_to(EXAMPLES)
    return lambda page: run("sh", "-ec", blocks(ROOT / "docs" / page, "sh")[0], cwd=tmp_path, env={"GOPROXY": "off"})


def test_the_c_bundle(follow_the_manual, expected, tmp_path):
    assert follow_the_manual("c.md") == expected
    assert b"libcharthouse" in run("ldd", tmp_path / "render")


def test_the_c_bundle_linked_statically(c_bundle, expected, tmp_path):
    program = compile_c(c_bundle, EXAMPLES / "c/render.c", tmp_path, static=True)
    assert run(program, HELLO) == expected
    assert b"libcharthouse" not in run("ldd", program)


def test_the_c_abi(c_bundle, tmp_path):
    program = compile_c(c_bundle, ROOT / "ffi/tests/abi.c", tmp_path)
    flags = ["--quiet", "--leak-check=full", "--error-exitcode=1", f"--suppressions={ROOT / 'ffi/tests/valgrind.supp'}"]
    assert run("valgrind", *flags, program) == b"ok\n"
    assert run(program, "soak") == b"ok\n"


def test_a_cluster_in_memory_from_c(c_bundle, tmp_path):
    assert run(compile_c(c_bundle, ROOT / "ffi/tests/memory.c", tmp_path), HELLO) == b"ok\n"


def test_the_libraries_export_the_header_and_nothing_else(c_bundle):
    declared = set(re.findall(r"(charthouse_\w+)\(", (c_bundle / "include/charthouse.h").read_text()))
    for library, table in ("libcharthouse.so", "--dynamic"), ("libcharthouse.a", "--extern-only"):
        symbols = run("nm", table, "--defined-only", c_bundle / "lib" / library).decode()
        assert set(re.findall(r"^\w+ \w (\S+)", symbols, re.MULTILINE)) == declared


def test_a_slimmed_archive_still_catches_panics(tmp_path):
    """No input makes the real library panic."""
    (tmp_path / "lib.rs").write_text("""
        #[unsafe(no_mangle)]
        extern "C" fn charthouse_abi_version() -> u32 { std::panic::catch_unwind(|| panic!()).unwrap_or(7) }""")
    (tmp_path / "main.c").write_text("#include <charthouse.h>\nint main(void) { return charthouse_abi_version() - 7; }")
    run("rustc", "--edition=2024", "--crate-type=staticlib", "lib.rs", "-o", "whole.a", cwd=tmp_path)
    run(ROOT / "ffi/slim-archive", "whole.a", "slim.a", cwd=tmp_path)
    run("cc", "-I", ROOT / "ffi/include", "main.c", "slim.a", "-lm", "-ldl", "-lpthread", cwd=tmp_path)
    assert run(tmp_path / "a.out") == b""


def test_the_wheel(python, expected, binary):
    assert run(python, EXAMPLES / "python/render.py", HELLO) == expected
    wheel = package(f"charthouse-{VERSION}-py3-none-*.whl")
    assert "charthouse/py.typed" in zipfile.ZipFile(wheel).namelist()
    # A release build is less than half as large as any other.
    assert wheel.stat().st_size <= (13_000_000 if binary.parent.name == "release" else 25_000_000)


def test_the_go_module(follow_the_manual, expected, tmp_path):
    app = shutil.copytree(EXAMPLES / "go/render", tmp_path / "path/to/app")
    run("go", "mod", "init", "app", cwd=app)
    follow_the_manual("go.md")
    run("go", "build", cwd=app)
    assert run(app / "app", HELLO) == expected
    assert b"libcharthouse" not in run("ldd", app / "app")
    assert run("go", "list", "-m", "all", cwd=app / "charthouse-go") == b"charthouse\n"


def test_the_rust_example(expected):
    assert run(ROOT / "target/debug/examples/render", HELLO) == expected


@pytest.fixture(scope="module")
def repository():
    """The tracked files as they are now, in one commit: the checkout may be shallow, or have changes."""
    folder = ROOT / "target/from-git/charthouse.git"
    shutil.rmtree(folder, ignore_errors=True)
    run("git", "init", "--bare", folder)
    git = ["git", f"--git-dir={folder}", "--work-tree=.", "-c", "user.name=test", "-c", "user.email=test@test"]
    run(*git, "update-index", "--add", "--remove", "--stdin", input=run("git", "ls-files", cwd=ROOT), cwd=ROOT)
    run(*git, "commit", "--no-gpg-sign", "--no-verify", "--message=Test", cwd=ROOT)
    return folder.as_uri()


class TestFromGit:
    """These build on the dependencies of the checkout's dev build, whose results stay in place."""

    CARGO = {
        "CARGO_BUILD_BUILD_DIR": str(ROOT / "target"),
        "CARGO_TARGET_DIR": str(ROOT / "target/from-git"),
        "CARGO_INCREMENTAL": "0",
    }

    def test_pip(self, repository, pip_install, expected):
        url = f"git+{repository}#subdirectory=bindings/python"
        python = pip_install(url, env=self.CARGO | {"CHARTHOUSE_PROFILE": "dev"})
        assert run(python, EXAMPLES / "python/render.py", HELLO) == expected

    def test_cargo(self, repository, expected, tmp_path):
        options = ["--locked", "--debug", "--root", tmp_path]
        run("cargo", "install", "--git", repository, "charthouse-cli", *options, env=self.CARGO, cwd=tmp_path)
        assert run(tmp_path / "bin/charthouse", *ARGUMENTS) == expected
