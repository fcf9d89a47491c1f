"""What Rust offers has the same name on the other surfaces. This reads the snapshots, and ignores case and `_`."""

import re

import pytest
from describe import ROOT, snapshot

TEXT = {surface: snapshot(surface).read_text() for surface in ("rust", "c", "go", "python", "javascript")}
BLOCKS = {
    "rust": r"^pub struct (\w+)(.*?)^//",
    "go": r"^type (\w+) struct \{$(.*?)^\}",
    "python": r"^class (\w+)\(.*?\)$(.*?)(?=^\S)",
    "javascript": r"^export (?:interface|declare class) (\w+)(.*?)^\}",
}
FIELD = {
    "rust": r"^    pub (\w+):",
    "go": r"^\t(\w+)",
    "python": r"^    (\w+):",
    "javascript": r'^    "?([\w-]+)"?\??:',
}
# Rust nests or renames these, and JSON does not.
RUST_ONLY = {"Hook.object", "Hook.schedule", "ReleaseHook.schedule", "Metadata.chart_type"}
# JavaScript has no resolver.
JAVASCRIPT_LACKS = {"RenderRequest.enable_dns"}
# Python has these as arguments, or spreads them into keywords.
PYTHON_ARGUMENTS = {"name", "options", "chart", "path", "query", "repository", "host", "remote"}


def plain(name):
    return re.sub("[_-]", "", name).lower()


def fields(surface):
    blocks = re.findall(BLOCKS[surface], TEXT[surface], re.MULTILINE | re.DOTALL)
    return {name: re.findall(FIELD[surface], body, re.MULTILINE) for name, body in blocks}


def between(surface, start, end=r"^\S"):
    return re.search(f"^{start}.*?\n(.*?){end}", TEXT[surface], re.MULTILINE | re.DOTALL)[1]


def variants(enum):
    return re.findall(r"^    (\w+)", between("rust", f"pub enum {enum} "), re.MULTILINE)


def methods(surface, owner):
    match surface:
        case "rust":
            found = re.findall(r"fn (\w+)\(&self", between("rust", f"pub struct {owner}\\b", "^//"))
            return [name for name in found if not name.endswith("_with")]
        case "c":
            return re.findall(rf"^a (?:set of )?{owner.lower()}: (\w+)", TEXT["c"], re.MULTILINE)
        case "go":
            return re.findall(rf"^func \(\w \*{owner}\) (\w+)", TEXT["go"], re.MULTILINE)
        case "python":
            return re.findall(r"def (\w+)", between("python", rf"class {owner}\("))
    return re.findall(r"(\w+)\(", between("javascript", f"export declare class {owner} "))


@pytest.mark.parametrize(
    ("surface", "owner"),
    [(surface, "Chart") for surface in ("c", "go", "python", "javascript")]
    + [("c", "Cluster"), ("go", "Cluster"), ("python", "Cluster"), ("python", "AsyncCluster")]
    + [("c", "Sources"), ("go", "Sources"), ("python", "Sources"), ("python", "AsyncSources")],
)
def test_methods(surface, owner):
    wanted = set(map(plain, methods("rust", owner.removeprefix("Async"))))
    assert wanted & {"render", "pull"}
    # Only Rust has hosts.
    wanted = {"allowfetching" if name == "host" else name for name in wanted}
    # Python takes a getter as a keyword of the constructor, and C by a flag of the operation.
    if owner.endswith("Sources") and surface != "go":
        wanted.remove("withgetter")
    assert wanted - set(map(plain, methods(surface, owner))) == set()


@pytest.mark.parametrize("surface", ["go", "python", "javascript"])
def test_fields(surface):
    theirs, missing, compared = fields(surface), set(), 0
    for name, wanted in fields("rust").items():
        keywords = name.replace("Request", "Options") if surface == "python" else name
        if present := theirs.get(keywords):
            present = set(map(plain, present)) | (PYTHON_ARGUMENTS if keywords != name else set())
            missing |= {f"{name}.{field}" for field in wanted if plain(field) not in present}
            compared += 1
    assert compared > 15
    assert missing - RUST_ONLY == (JAVASCRIPT_LACKS if surface == "javascript" else set())


@pytest.mark.parametrize("surface", ["go", "python", "javascript"])
def test_constructors_and_derived_values(surface):
    wanted = {*variants("Values"), "load", "from_archive", "from_files", "has_changes"}
    present = re.findall(r"(?:func(?: \(.*?\))?|def|static|readonly) (\w+)", TEXT[surface])
    assert set(map(plain, wanted)) - set(map(plain, present)) == set()


def test_go_has_a_constant_for_each_variant():
    constants = re.findall(r'^\t\w+ (\w+) = "(.*)"', TEXT["go"], re.MULTILINE)
    enums = {plain(name): name for name in re.findall(r"^pub enum (\w+)", TEXT["rust"], re.MULTILINE)}
    for kind in {kind for kind, _ in constants}:
        wanted = variants(enums[plain(kind.removesuffix("Type"))])
        assert {plain(value) for owner, value in constants if owner == kind} == set(map(plain, wanted)), kind


@pytest.mark.parametrize("file", ["bindings/python/src/charthouse/_errors.py", "docs/python.md"])
def test_each_error_code_has_a_python_class(file):
    named = set(map(plain, re.findall(r'["`](\w+)["`]', (ROOT / file).read_text())))
    assert set(map(plain, variants("ErrorCode"))) - named == set()
