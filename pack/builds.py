"""A platform's command and libraries, ready to be packed."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from targets import MACOS, Target
from toolchain import FUNCTIONS, ROOT, TARGET_DIR, binutil, cargo_build, llvm, run, zig_folder


@dataclass(frozen=True)
class Build:
    target: Target
    folder: Path
    # Otherwise it is this machine's ordinary build, which needs none of the toolchain.
    is_portable: bool

    @classmethod
    def portable(cls, target: Target, profile: str) -> "Build":
        return cls(target, TARGET_DIR / "ready" / profile / target.name, is_portable=True)

    @property
    def static_library(self) -> Path:
        return self.folder / "libcharthouse.a"

    @property
    def shared_library(self) -> Path:
        return self.folder / self.target.shared_library

    @property
    def import_library(self) -> Path:
        """What a program on Windows links, to use the shared library."""
        return self.folder / "libcharthouse.dll.a"

    def tool(self, name: str) -> str:
        """One of GNU's binutils, for a Linux build. LLVM's linker would keep dead code when it joins objects."""
        return binutil(self.target, name) if self.is_portable else name


def make(target: Target, profile: str) -> None:
    built, build = cargo_build(target, profile), Build.portable(target, profile)
    shutil.rmtree(build.folder, ignore_errors=True)
    build.folder.mkdir(parents=True)
    shutil.copy(built / target.command, build.folder)
    whole = built / build.static_library.name
    match target.system:
        case "linux":
            tools = {name.upper(): build.tool(name) for name in ("ld", "objcopy", "ar")}
            run(ROOT / "ffi/slim-archive", whole, build.static_library, env=tools)
            if target.is_musl:
                _link_for_musl(build)
            else:
                shutil.copy(built / target.shared_library, build.folder)
        case "darwin":
            bitcode = ["--remove-section=__LLVM,__bitcode", "--remove-section=__LLVM,__cmdline"]
            run(llvm("llvm-objcopy"), "--strip-debug", *bitcode, whole, build.static_library)
            _link_for_macos(build)
        case _:
            for library in build.static_library, build.shared_library, build.import_library:
                shutil.copy(built / library.name, library)


def _link_for_musl(build: Build) -> None:
    """Cargo makes no shared library beside a static command."""
    flags = [f"--target={build.target.zig}", "-shared", "-s", "-Wl,-z,defs", "-o", str(build.shared_library)]
    archive = ["-Wl,--whole-archive", str(build.static_library), "-Wl,--no-whole-archive"]
    run(zig_folder() / "zig", "cc", *flags, *archive, "-lunwind")


def _link_for_macos(build: Build) -> None:
    """LLVM's linker, unlike Zig's, can keep all but the C ABI to itself."""
    flags = f"-dylib -dead_strip -x -arch arm64 -platform_version macos {MACOS} {MACOS}".split()
    flags += ["-install_name", f"@rpath/{build.shared_library.name}", "-o", str(build.shared_library)]
    flags += [word for name in FUNCTIONS for word in ("-u", f"_{name}", "-exported_symbol", f"_{name}")]
    system = [f"-F{ROOT / 'pack/macos'}", *build.target.system_libraries.split()]
    run(
        llvm("gcc-ld") / "ld64.lld",
        *flags,
        build.static_library,
        *system,
        zig_folder() / "lib/libc/darwin/libSystem.tbd",
    )
