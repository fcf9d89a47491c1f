"""A platform's command and libraries, ready to be packed."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from targets import Target
from toolchain import PREFIX, ROOT, TARGET_DIR, binutil, cargo_build, llvm, run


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
    _slim(built / build.static_library.name, build)
    if target.is_musl:
        # Cargo makes no shared library beside a static command.
        archive = ["-Wl,--whole-archive", str(build.static_library), "-Wl,--no-whole-archive"]
        zig = [str(PREFIX / "bin/python"), "-m", "ziglang", "cc", f"--target={target.zig}"]
        run(*zig, "-shared", "-s", "-Wl,-z,defs", *archive, "-lunwind", "-o", build.shared_library)
    else:
        shutil.copy(built / target.shared_library, build.folder)
    if target.system == "windows":
        shutil.copy(built / build.import_library.name, build.folder)


def _slim(whole: Path, build: Build) -> None:
    if build.target.system == "linux":
        tools = {name.upper(): build.tool(name) for name in ("ld", "objcopy", "ar")}
        run(ROOT / "ffi/slim-archive", whole, build.static_library, env=tools)
        return
    # The objects of the other two formats stay apart.
    bitcode = ["__LLVM,__bitcode", "__LLVM,__cmdline"] if build.target.system == "darwin" else [".llvmbc", ".llvmcmd"]
    removals = [f"--remove-section={name}" for name in bitcode]
    run(llvm("llvm-objcopy"), "--strip-debug", *removals, whole, build.static_library)
