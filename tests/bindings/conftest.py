"""Each package, installed outside the checkout."""

import shutil
import sys

import pytest
from packages import ROOT, VERSION, compile_c, compile_go, package, run, unpack

DRIVERS = ROOT / "tests/bindings/drivers"


@pytest.fixture(scope="session")
def c_bundle(tmp_path_factory):
    return unpack(f"charthouse-c-{VERSION}-*.tar.gz", tmp_path_factory.mktemp("c"))


@pytest.fixture(scope="session")
def go_module(tmp_path_factory):
    return unpack(f"charthouse-go-{VERSION}-*.tar.gz", tmp_path_factory.mktemp("go"))


@pytest.fixture(scope="session")
def pip_install(tmp_path_factory):
    """Installs into a new virtual environment, and returns its Python."""

    def install(*arguments, env=None):
        folder = tmp_path_factory.mktemp("venv")
        run(sys.executable, "-m", "venv", "--without-pip", folder)
        run(sys.executable, "-m", "pip", "--python", folder / "bin/python", "install", *arguments, env=env)
        return folder / "bin/python"

    return install


@pytest.fixture(scope="session")
def python(pip_install):
    return pip_install("--no-index", package(f"charthouse-{VERSION}-*.whl"))


@pytest.fixture(params=["c", "python", "go", "node"])
def driver(request, tmp_path):
    installed = request.getfixturevalue
    match request.param:
        case "c":
            return [compile_c(installed("c_bundle"), DRIVERS / "driver.c", tmp_path)]
        case "python":
            return [installed("python"), DRIVERS / "driver.py"]
        case "go":
            return [compile_go(installed("go_module"), DRIVERS / "go", tmp_path)]
    run("npm", "install", "--offline", "--prefix", tmp_path, package(f"charthouse-{VERSION}.tgz"))
    return ["node", shutil.copy(DRIVERS / "driver.mjs", tmp_path)]
