"""The platforms that packages are built for."""

import platform
from dataclasses import dataclass

GLIBC = "2.17"
MACOS = "11.0"


@dataclass(frozen=True)
class Target:
    system: str
    architecture: str
    rust: str
    zig: str
    wheel_tag: str

    @property
    def is_musl(self) -> bool:
        return self.rust.endswith("-musl")

    @property
    def go_name(self) -> str:
        return f"{self.system}_{self.architecture}"

    @property
    def name(self) -> str:
        return self.go_name + ("_musl" if self.is_musl else "")

    @property
    def command(self) -> str:
        return "charthouse.exe" if self.system == "windows" else "charthouse"

    @property
    def shared_library(self) -> str:
        return {"linux": "libcharthouse.so", "darwin": "libcharthouse.dylib", "windows": "charthouse.dll"}[self.system]

    @property
    def system_libraries(self) -> str:
        """What a program links beside the static library. bindings/go/link.go has the same for Go."""
        return {
            "linux": "-lm -ldl -lpthread",
            "darwin": "-framework Security -framework CoreFoundation",
            "windows": "-lws2_32 -lcrypt32 -lbcrypt -lntdll -luserenv -ladvapi32 -lgcc_eh",
        }[self.system]


def _linux(architecture: str, processor: str) -> list[Target]:
    rust, zig = f"{processor}-unknown-linux", f"{processor}-linux"
    manylinux = f"manylinux_{GLIBC.replace('.', '_')}_{processor}"
    return [
        Target("linux", architecture, f"{rust}-gnu", f"{zig}-gnu.{GLIBC}", manylinux),
        Target("linux", architecture, f"{rust}-musl", f"{zig}-musl", f"musllinux_1_2_{processor}"),
    ]


TARGETS = [
    *_linux("amd64", "x86_64"),
    *_linux("arm64", "aarch64"),
    Target("darwin", "arm64", "aarch64-apple-darwin", f"aarch64-macos.{MACOS}", "macosx_11_0_arm64"),
    Target("windows", "amd64", "x86_64-pc-windows-gnu", "x86_64-windows-gnu", "win_amd64"),
]


def host_name() -> str:
    system, processor = platform.system().lower(), platform.machine().lower()
    is_musl = system == "linux" and platform.libc_ver()[0] != "glibc"
    architecture = {"x86_64": "amd64", "aarch64": "arm64"}.get(processor, processor)
    return f"{system}_{architecture}" + ("_musl" if is_musl else "")


def find(name: str) -> Target:
    """By our name or by Rust's."""
    name = host_name() if name == "host" else name
    for target in TARGETS:
        if name in (target.name, target.rust):
            return target
    raise SystemExit(f"there are no packages for {name}: choose from {', '.join(each.name for each in TARGETS)}")


def choose(names: list[str]) -> list[Target]:
    return TARGETS if names == ["all"] else list(dict.fromkeys(map(find, names)))
