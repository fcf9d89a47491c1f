"""How this machine runs the programs of a platform: as they are, under QEMU, or under Wine."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TOOLS = Path(os.environ.get("TOOLS", ROOT / ".tools")).resolve()
PACKED = Path(os.environ.get("PACKED", ROOT / "dist/platforms")).resolve()
sys.path.append(str(ROOT / "pack"))

import targets  # noqa: E402

HOST = targets.host_name()
# The runtime of its sanitiser needs a newer musl than Debian has.
ZIG = [shutil.which(TOOLS / "cross/bin/python") or sys.executable, "-m", "ziglang", "cc", "-fno-sanitize=all"]
# Debian's, by the platform that they compile for.
COMPILERS = {
    "linux_arm64": "aarch64-linux-gnu-gcc",
    "windows_amd64": "x86_64-w64-mingw32-gcc",
}


def chosen_targets():
    """Of all, macOS is left out on other systems, as nothing there can run its programs."""
    names = os.environ.get("PLATFORMS", "host").split()
    return [each for each in targets.choose(names) if names != ["all"] or each.system != "darwin" or each.name == HOST]


@dataclass
class Machine:
    target: targets.Target
    emulator: list = field(default_factory=list)
    env: dict = field(default_factory=dict)

    @property
    def is_host(self):
        return self.target.name == HOST

    @property
    def is_wine(self):
        return self.emulator == ["wine"]

    @property
    def compiler(self):
        if self.is_host:
            return ["gcc" if self.target.system == "windows" else "cc"]
        return [COMPILERS[self.target.name]] if self.target.name in COMPILERS else [*ZIG, f"--target={self.target.zig}"]

    def path(self, path):
        """As the platform's programs spell it."""
        return "Z:" + str(path).replace("/", "\\") if self.is_wine else str(path)

    def start(self, program, *arguments, env=None, **options):
        """A value of None takes a variable away."""
        words = [self.path(word) if isinstance(word, Path) else word for word in arguments]
        clean = {name: value for name, value in os.environ.items() if not name.startswith(("HELM_", "XDG_"))}
        given = clean | {"KUBECONFIG": None} | self.env | (env or {})
        given = {name: self.path(it) if isinstance(it, Path) else it for name, it in given.items() if it is not None}
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        return subprocess.Popen([*self.emulator, str(program), *words], env=given, **options)

    def run(self, *command, **options):
        with self.start(*command, **options) as process:
            try:
                stdout, stderr = process.communicate(timeout=600)
            finally:
                process.kill()
        return subprocess.CompletedProcess(command, process.returncode, stdout, stderr.decode(errors="replace"))

    def ok(self, *command, **options):
        done = self.run(*command, **options)
        assert done.returncode == 0, f"{command}: {done.stderr}"
        return done.stdout

    def unpack(self, kind, folder):
        (package,) = (
            path for end in ("tar.gz", "zip") for path in PACKED.glob(f"{kind}-[0-9]*-{self.target.name}.{end}")
        )
        shutil.unpack_archive(package, folder, **({} if package.suffix == ".zip" else {"filter": "data"}))
        return folder / package.name.removesuffix(".zip").removesuffix(".tar.gz")


@contextmanager
def machine_for(target):
    if target.name == HOST or target.go_name == HOST:
        yield Machine(target)
    elif target.system == "linux":
        processor = target.rust.partition("-")[0]
        yield Machine(target, [f"qemu-{processor}", "-L", f"/usr/{processor}-linux-gnu"])
    else:
        assert target.system == "windows", f"{target.name} runs only on its own system"
        with wine() as env:
            yield Machine(target, ["wine"], env)


@contextmanager
def wine():
    """One server for all programs, as it takes seconds to start."""
    prefix = ROOT / "target/wine"
    prefix.mkdir(parents=True, exist_ok=True)
    env = {"WINEPREFIX": str(prefix), "WINEDEBUG": "-all", "WINEDLLOVERRIDES": "mscoree,mshtml=", "LC_ALL": "C.UTF-8"}
    options = {"env": os.environ | env, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    subprocess.run(["wineserver", "--persistent"], **options)
    try:
        subprocess.run(["wineboot"], check=True, **options)
        if not (library := prefix / "drive_c/windows/system32/bcryptprimitives.dll").exists():
            source = Path(__file__).with_name("wine_entropy.c")
            subprocess.run([COMPILERS["windows_amd64"], "-shared", source, "-o", library], check=True)
        yield env
    finally:
        subprocess.run(["wineserver", "--kill"], **options)
