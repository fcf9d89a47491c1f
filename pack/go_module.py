"""The Go module, with an archive for each GOOS and GOARCH.

Go cannot tell musl from glibc, but its C compiler can. So an archive for Linux holds the library twice, the second time
under other names, which the header chooses where there is no glibc. The linker takes only the one that is called.
"""

import json
import re
from pathlib import Path
from tempfile import TemporaryDirectory

from archives import VERSION, Files, size_of, write_tar, write_zip
from builds import Build
from targets import TARGETS
from toolchain import FUNCTIONS, HEADER, ROOT, run

SOURCE = ROOT / "bindings/go"
NAMES_FOR_MUSL = {name: name.replace("_", "_musl_", 1) for name in FUNCTIONS}
# bindings/go/host_linux.c has these.
ANSWERED_BY_GO = {name: f"charthouse_go_{name}" for name in ("getaddrinfo", "freeaddrinfo", "getpwuid_r")}
# The go command takes no more, packed or unpacked.
LARGEST_MODULE = 500 << 20


def header() -> str:
    renames = "".join(f"#pragma redefine_extname {old} {new}\n" for old, new in NAMES_FOR_MUSL.items())
    return f"#include <stdint.h>\n#if defined(__linux__) && !defined(__GLIBC__)\n{renames}#endif\n\n{HEADER}"


def archives(builds: list[Build], into: Path) -> Files:
    """Those for Linux are written into the folder."""
    found: Files = {}
    for build in builds:
        name = f"libcharthouse_{build.target.go_name}.a"
        if build.target.system != "linux":
            found[name] = build.static_library
            continue
        if name not in found:
            (into / name).unlink(missing_ok=True)
        _add_member(build, into / name)
        found[name] = into / name
    return found


def _add_member(build: Build, archive: Path) -> None:
    names = ANSWERED_BY_GO | (NAMES_FOR_MUSL if build.target.is_musl else {})
    renames = [f"--redefine-sym={old}={new}" for old, new in names.items()]
    with TemporaryDirectory() as work:
        member = Path(work, f"{build.target.name}.o")
        run(build.tool("ar"), "x", build.static_library, cwd=Path(work))
        run(build.tool("objcopy"), *renames, Path(work, "charthouse.o"), member)
        run(build.tool("ar"), "rcsD", archive, member)


def _sources() -> Files:
    paths = [*SOURCE.glob("*.go"), *SOURCE.glob("*.c"), SOURCE / "go.mod", ROOT / "LICENSE"]
    files: Files = {path.name: path for path in paths if not path.name.endswith("_test.go")}
    return files | {"charthouse.h": header()}


def tarball(builds: list[Build], into: Path) -> None:
    """The module under its default path, for a `replace`."""
    platform = "all" if len(builds) == len(TARGETS) else "-".join(build.target.name for build in builds)
    with TemporaryDirectory() as work:
        files = _sources() | archives(builds, Path(work))
        write_tar(into / f"charthouse-go-{VERSION}-{platform}.tar.gz", "charthouse-go", files)


def proxy(builds: list[Build], into: Path, module: str) -> None:
    """The files that GOPROXY asks for. Earlier versions in the folder stay listed."""
    if not re.fullmatch(r"[a-z0-9-]+(\.[a-z0-9-]+)+(/[\w~-]+(\.[\w~-]+)*)*", module, re.ASCII):
        raise SystemExit(f"{module!r} is no path of a module: it needs the form example.com/team/charthouse")
    version, declaration = f"v{VERSION}", (SOURCE / "go.mod").read_text().replace("charthouse", module, 1)
    # A proxy spells a capital with a mark, for file systems that ignore case.
    folder = into / re.sub("(?=[A-Z])", "!", module).lower() / "@v"
    with TemporaryDirectory() as work:
        files = _sources() | archives(builds, Path(work)) | {"go.mod": declaration}
        if (size := size_of(files)) > LARGEST_MODULE:
            advice = "use PROFILE=release, or name fewer platforms in TARGET"
            raise SystemExit(f"the module has {size >> 20} MiB, and Go takes {LARGEST_MODULE >> 20}: {advice}")
        folder.mkdir(parents=True, exist_ok=True)
        write_zip(folder / f"{version}.zip", f"{module}@{version}", files)
    (folder / f"{version}.mod").write_text(declaration)
    (folder / f"{version}.info").write_text(json.dumps({"Version": version}) + "\n")
    (folder / "list").write_text("".join(f"{path.stem}\n" for path in sorted(folder.glob("*.info"))))
