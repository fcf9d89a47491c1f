"""Programs in C, Go and Python, on each platform's packages."""

import os
import shutil
import subprocess
import sys
import tarfile
import zipfile

import pytest
from machines import PACKED, ROOT, TOOLS
from site_with_tls import SITE_OUTPUT, chart_site

HELLO = ROOT / "examples/charts/hello"
# conda-forge's names. It has no Python for musl.
PYTHONS = {"linux_arm64": ("linux-aarch64", "bin/python3.12"), "windows_amd64": ("win-64", "python.exe")}


@pytest.fixture(scope="session")
def expected(helm):
    flags = ["--namespace=demo", "--set-json=replicaCount=3", "--kube-version=1.34.0"]
    output = helm("template", "web", HELLO, *flags, text=False).stdout
    assert b"replicas: 3" in output
    return output


def as_text(output):
    """C and Python end the lines that they print with CR LF on Windows."""
    return output.replace(b"\r\n", b"\n")


@pytest.mark.parametrize("linking", ["static", "shared"])
def test_c(machine, expected, tmp_path, linking):
    bundle, program = machine.unpack("charthouse-c", tmp_path), tmp_path / "render.exe"
    if linking == "static":
        settings = (bundle / "lib/pkgconfig/charthouse.pc").read_text()
        libraries = [bundle / "lib/libcharthouse.a", *settings.partition("Libs.private:")[2].split()]
        libraries += ["-static", "-lgcc_eh"] if machine.target.is_musl else []
    elif machine.target.system == "windows":
        libraries = [f"-L{bundle / 'lib'}", "-lcharthouse"]
        shutil.copy(bundle / "bin/charthouse.dll", tmp_path)
    else:
        libraries = [f"-L{bundle / 'lib'}", "-lcharthouse", f"-Wl,-rpath,{bundle / 'lib'}"]
    source = [ROOT / "examples/c/render.c", "-I", bundle / "include"]
    subprocess.run([*machine.compiler, *source, *libraries, "-o", program], check=True)
    assert as_text(machine.ok(program, HELLO)) == expected


def test_go(machine, tmp_path):
    package = max(PACKED.glob("charthouse-go-*.tar.gz"), key=os.path.getmtime)
    with tarfile.open(package) as module:
        wanted = [it for it in module if not it.name.endswith(".a") or machine.target.go_name in it.name]
        module.extractall(tmp_path, wanted, filter="data")
    shutil.copy(ROOT / "tests/bindings/drivers/go/puller/main.go", tmp_path)
    module = "module app\ngo 1.24\nrequire charthouse v0.0.0\nreplace charthouse => ./charthouse-go\n"
    (tmp_path / "go.mod").write_text(module)
    env = {"CGO_ENABLED": "1", "GOOS": machine.target.system, "GOARCH": machine.target.architecture}
    flags = ["-ldflags=-extldflags=-static"] if machine.target.is_musl else []
    env |= {"CC": " ".join(machine.compiler)}
    subprocess.run(["go", "build", *flags, "-o", "app.exe"], cwd=tmp_path, env=os.environ | env, check=True)
    with chart_site(tmp_path) as (port, authority):
        url = f"https://localhost:{port}/app.tgz"
        output = machine.ok(tmp_path / "app.exe", url, "127.0.0.2", authority, env={"HELM_CACHE_HOME": tmp_path})
    assert output.decode() == SITE_OUTPUT.format("127.0.0.2")


def python_of(machine):
    if machine.is_host:
        return sys.executable
    platform, program = PYTHONS[machine.target.name]
    folder = TOOLS / f"python-{machine.target.name}"
    subprocess.run([ROOT / "tests/tools/install", folder, f"--platform={platform}", "python=3.12"], check=True)
    return folder / program


@pytest.mark.only(*PYTHONS, "linux_amd64", "darwin_arm64")
def test_python(machine, expected, tmp_path):
    (wheel,) = PACKED.glob(f"charthouse-*-{machine.target.wheel_tag}.whl")
    if machine.is_host:
        subprocess.run([sys.executable, "-m", "pip", "install", "--no-index", "--target", tmp_path, wheel], check=True)
    else:
        zipfile.ZipFile(wheel).extractall(tmp_path)
    example = ROOT / "examples/python/render.py"
    assert as_text(machine.ok(python_of(machine), example, HELLO, env={"PYTHONPATH": tmp_path})) == expected
