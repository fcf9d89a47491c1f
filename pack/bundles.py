"""The packages of the command, of the C library and of Python."""

import hashlib
import sys
from pathlib import Path

from archives import VERSION, Files, write_tar, write_zip
from builds import Build
from toolchain import ROOT, run


def command(build: Build, into: Path) -> None:
    _write("charthouse", build, into, {build.target.command: build.folder / build.target.command})


def c_library(build: Build, into: Path) -> None:
    settings = (ROOT / "ffi/charthouse.pc.in").read_text().replace("@VERSION@", VERSION)
    files: Files = {
        "include/charthouse.h": ROOT / "ffi/include/charthouse.h",
        "lib/libcharthouse.a": build.static_library,
        "lib/pkgconfig/charthouse.pc": settings.replace("@LIBRARIES@", build.target.system_libraries),
    }
    if build.target.system == "windows":
        files[f"bin/{build.shared_library.name}"] = build.shared_library
        files[f"lib/{build.import_library.name}"] = build.import_library
    else:
        files[f"lib/{build.shared_library.name}"] = build.shared_library
    _write("charthouse-c", build, into, files)


def wheel(build: Build, into: Path) -> None:
    tag = build.target.wheel_tag if build.is_portable else ""
    settings = {"CHARTHOUSE_LIBRARY": str(build.shared_library), "CHARTHOUSE_WHEEL_TAG": tag}
    hatchling = Path(sys.executable).with_name("hatchling")
    run(hatchling, "build", "--target=wheel", f"--directory={into}", cwd=ROOT / "bindings/python", env=settings)
    if tag.startswith("manylinux"):
        verdict = run("auditwheel", "show", into / f"charthouse-{VERSION}-py3-none-{tag}.whl")
        if f'is consistent with the following platform tag: "{tag}"' not in " ".join(verdict.split()):
            raise SystemExit(f"the wheel needs more than {tag} allows:{verdict}")


def checksums(folder: Path) -> None:
    """In the form that `sha256sum --check` reads."""
    sums = folder / "SHA256SUMS"
    packages = sorted(path for path in folder.iterdir() if path.is_file() and path != sums)
    sums.write_text("".join(f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}\n" for path in packages))


def _write(kind: str, build: Build, into: Path, files: Files) -> None:
    name, files = f"{kind}-{VERSION}-{build.target.name}", files | {"LICENSE": ROOT / "LICENSE"}
    if build.target.system == "windows":
        write_zip(into / f"{name}.zip", name, files)
    else:
        write_tar(into / f"{name}.tar.gz", name, files)
