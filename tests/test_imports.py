"""The modules of a crate import each other in no circle, at any level of its tree.

A name counts for the module that defines it, however often it is re-exported on the way. The items in a `mod.rs` count
as one more child of that module. Tests are left out.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
CRATES = ["bindings/cli", "core/check", "core/release"]

NOT_CODE = re.compile(r"""//[^\n]*|\bb?r(#*)".*?"\1|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)'""", re.DOTALL)
TESTS = re.compile(r"#\[cfg\(test\)\]\s*mod \w+(?:;| \{.*?^\})", re.DOTALL | re.MULTILINE)
USE = re.compile(r"\buse ([^;<]+);")
VISIBILITY = re.compile(r"\bpub\([^)]*\)")

Name = tuple[str, ...]


@dataclass
class Module:
    imports: dict[str, Name]
    """The paths as written, by the name that each brings into scope."""
    paths: set[Name]
    """Every name and path in its code."""


def imported(tree: str) -> Iterator[tuple[str, Name]]:
    """Each name of a `use`, with its path."""
    prefixes: list[Name] = [()]
    for written, alias, end in re.findall(r"\s*([\w:*]*)(?: as (\w+))?\s*([{},])", tree + ","):
        path = prefixes[-1] + tuple(part for part in written.split("::") if part and written != "self")
        if end == "{":
            prefixes.append(path)
        elif written:
            yield alias or path[-1], path
        if end == "}":
            prefixes.pop()


def read_modules(file: Path, name: Name = ()) -> dict[Name, Module]:
    code = VISIBILITY.sub("", TESTS.sub("", NOT_CODE.sub("", file.read_text())))
    imports = {alias: path for tree in USE.findall(code) for alias, path in imported(tree)}
    assert imports.get("*", ("",))[0] not in ("crate", "super", "self"), f"{file} hides what it imports behind a *"
    body = re.sub(r"\bmod \w+;", "", USE.sub("", code))
    paths = {tuple(path.split("::")) for path in re.findall(r"(?<![\w.])(?<!::)\w+(?:::\w+)*", body)}
    modules = {name: Module(imports, paths)}
    folder = file.parent if file.stem in ("lib", "main", "mod") else file.with_suffix("")
    for child in re.findall(r"\bmod (\w+);", code):
        own = folder / f"{child}.rs"
        modules |= read_modules(own if own.exists() else folder / child / "mod.rs", (*name, child))
    return modules


def home_of(path: Name, module: Name, modules: dict[Name, Module]) -> Name:
    """The module that defines what `path` means in `module`. That is `module` itself for an item of another crate."""
    first, rest = path[0], path[1:]
    steps = {"crate": (), "super": module[:-1], "self": module}
    if first in steps or (rest and (*module, first) in modules):
        inner = steps.get(first, (*module, first))
        is_module = inner + rest in modules and not modules[inner].imports.keys() & rest
        return inner + rest if is_module else home_of(rest, inner, modules)
    target = modules[module].imports.get(first)
    # `use a::a` means the module or crate `a` in a longer path, and its function otherwise.
    if target is None or (target[0] == first and (rest or len(target) == 1)):
        return module
    return home_of(target + rest, module, modules)


def circles(modules: dict[Name, Module]) -> Iterator[str]:
    """One circle for each module whose children have any."""
    levels: dict[Name, dict[Name, dict[Name, str]]] = defaultdict(lambda: defaultdict(dict))
    for name, module in modules.items():
        for path in sorted(module.paths):
            home = home_of(path, name, modules)
            if home != name:
                depth = next(n for n in range(len(name) + 1) if name[: n + 1] != home[: n + 1])
                reason = f"{'::'.join(name) or 'the root'} uses {'::'.join(path)}"
                levels[name[:depth]][name[: depth + 1]].setdefault(home[: depth + 1], reason)
    for uses in levels.values():
        try:
            TopologicalSorter(uses).prepare()
        except CycleError as error:
            circle = error.args[1][::-1]
            yield ", ".join(uses[user][used] for user, used in zip(circle, circle[1:], strict=False))


@pytest.mark.parametrize("crate", CRATES)
def test_no_module_imports_in_a_circle(crate: str) -> None:
    root = next(file for file in (ROOT / crate / "src/lib.rs", ROOT / crate / "src/main.rs") if file.exists())
    found = list(circles(read_modules(root)))
    assert not found, "\n".join(found)


def test_a_circle_is_found_through_a_re_export(tmp_path: Path) -> None:
    (tmp_path / "a").mkdir()
    (tmp_path / "lib.rs").write_text("mod a; mod b; pub use self::b::{self as other, B};")
    (tmp_path / "a/mod.rs").write_text("mod inner; pub use inner::A;")
    (tmp_path / "a/inner.rs").write_text("use crate::B; pub struct A(B);")
    (tmp_path / "b.rs").write_text("pub struct B; // crate::a::A")
    assert not list(circles(read_modules(tmp_path / "lib.rs")))
    (tmp_path / "b.rs").write_text("pub struct B(Box<crate::a::A>);")
    assert len(list(circles(read_modules(tmp_path / "lib.rs")))) == 1
