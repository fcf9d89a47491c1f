"""Describes the public API of each surface, without its comments. As a program it writes the snapshots.

Usage: describe.py [SURFACE...]
"""

import dataclasses
import html
import inspect
import os
import re
import subprocess
import sys
import tempfile
import typing
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
sys.path.append(str(ROOT / "tests/tools"))

from rust_crate import rust_flags  # noqa: E402


def output_of(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def rust_texts(pattern, page):
    parts = re.findall(pattern, re.sub(r"<(/div|div[^>]*)>", "\n", page), re.DOTALL)
    return [html.unescape(re.sub(r"<[^>]*>", "", part)) for part in parts]


def rust_item(page):
    """The declarations on one of rustdoc's pages, less those that the compiler or other crates add."""
    page = re.split(r'<h2 id="(?:synthetic-impl|blanket-impl|required-methods|aliased-type)', page)[0]
    own, _, traits = page.partition('<h2 id="trait-implementations"')
    own = re.sub(r'<summary class="hideme">.*?</summary>|<a [^>]*class="tooltip".*?</a>', "", own)
    yield from rust_texts(r'<pre class="rust item-decl">(.*?)</pre>', own)
    methods = rust_texts(r'<h4 class="code-header">(pub .*?)</h4>', own)
    yield from sorted("    " + " ".join(text.split()).replace("( ", "(").replace(", )", ")") for text in methods)
    headers = rust_texts(r'<h3 class="code-header">(.*?)</h3>', traits)
    if names := {re.match(r"impl\S* (.*?) for ", text)[1] for text in headers} - {"StructuralPartialEq"}:
        yield "    impl " + ", ".join(sorted(names))


def rust():
    """Rustdoc's pages are the one stable form that shows what re-exports and macros give."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "api.rs")
        source.write_text("#[doc(inline)] pub use charthouse::*;")
        output_of("rustdoc", source, "--cap-lints=allow", "--out-dir", folder, *rust_flags())
        for page in sorted(Path(folder, "api").rglob("*.*.html")):
            text = page.read_text()
            if 'http-equiv="refresh"' not in text:
                module = page.parent.relative_to(Path(folder, "api")).parts
                yield "// " + "::".join(["charthouse", *module, page.name.split(".")[1]])
                yield from rust_item(text)


def c():
    """The header is a snapshot itself. This adds the names of the methods."""
    for source in ROOT / "core/bridge/src/lib.rs", *sorted(ROOT.glob("ffi/src/**/methods.rs")):
        for function in re.split(r"^pub fn ", source.read_text(), flags=re.MULTILINE)[1:]:
            if methods := re.findall(r'^ +"(\w+)" =>', function, re.MULTILINE):
                owner = re.search(r'unknown_method\("(.*?)"', function)[1]
                yield from (f"{owner}: {method}" for method in sorted(methods))


def go():
    text = output_of("go", "run", HERE / "exports.go", ROOT / "bindings/go")
    return (re.sub(r"(?<=\S)[\t\v]+", " ", line) for line in text.splitlines() if line.strip())


PYTHON_MODULES = re.compile(r"\b(charthouse\.(?:_generated\.|_)\w+|collections\.abc|typing)\.")


def python_function(name, function, decorator=""):
    prefix = "async " if inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function) else ""
    signature = re.sub(r"\*<class '(.*?)'>", r"Unpack[\1]", str(inspect.signature(function)))
    return f"{decorator}{prefix}def {name}{signature}"


def python_class(kind):
    yield f"class {kind.__name__}({', '.join(base.__name__ for base in kind.__bases__ if base.__name__[0] != '_')})"
    if typing.is_typeddict(kind) or dataclasses.is_dataclass(kind):
        fields = sorted(item for item in typing.get_type_hints(kind).items() if item[0][0] != "_")
        yield from (f"    {name}: {inspect.formatannotation(hint)}" for name, hint in fields)
    for name, member in inspect.getmembers_static(kind):
        function = getattr(member, "fget", None) or getattr(member, "__func__", member)
        if (name[0] != "_" or name in ("__enter__", "__aenter__")) and inspect.isfunction(function):
            yield "    " + python_function(name, function, "" if function is member else f"@{type(member).__name__} ")


def python():
    import charthouse

    items = {name: getattr(charthouse, name) for name in charthouse.__all__}
    # The keywords of a function are public even where the class that lists them is not.
    classes = [item for item in items.values() if inspect.isclass(item)]
    methods = [method for kind in classes for _, method in inspect.getmembers(kind, inspect.isroutine)]
    for function in [*methods, *filter(inspect.isfunction, items.values())]:
        for keywords in typing.get_args(getattr(function, "__annotations__", {}).get("options")):
            if typing.is_typeddict(keywords):
                items[keywords.__name__] = keywords
    for name, item in sorted(items.items()):
        if inspect.isclass(item):
            lines = python_class(item)
        else:
            lines = [python_function(name, item) if callable(item) else f"{name}: {type(item).__name__}"]
        yield from (PYTHON_MODULES.sub("", line) for line in lines)


def javascript():
    """The declarations that the package's entry exports."""
    folder = ROOT / "wasm/package/dist"
    exports = re.findall(
        r'export (?:type )?(\*|\{.*?\}) from "\./(.*?)\.js"', (folder / "index.d.ts").read_text(), re.S
    )
    declarations = []
    for names, module in exports:
        text = re.sub(r"\s*/\*\*.*?\*/", "", (folder / f"{module}.d.ts").read_text(), flags=re.DOTALL)
        for declaration in re.split(r"\n(?=export |import |declare |interface |type )", text):
            found = re.match(r"export (?:declare )?\w+ (\w+)", declaration.strip())
            if found and (names == "*" or found[1] in re.findall(r"\w+", names)):
                declarations.append((found[1], declaration.strip()))
    return (declaration for _, declaration in sorted(declarations))


def cli(*words):
    text = output_of(os.environ.get("CHARTHOUSE", ROOT / "target/release/charthouse"), *words, "--help")
    yield re.search(r"^Usage: (.*)", text, re.MULTILINE)[1]
    flags = re.findall(r"^ {2,6}(?:(-\w), )?(--[\w-]+\S*(?: \[?<.*?>\S*)?)", text, re.MULTILINE)
    yield from sorted(f"    {flag} {short}".rstrip() for short, flag in flags)
    commands = "".join(re.findall(r"^Commands:\n((?:.+\n)+)", text, re.MULTILINE))
    for command in sorted(set(re.findall(r"^  (\w[\w-]*)", commands, re.MULTILINE)) - {"help"}):
        yield from cli(*words, command)


SURFACES = {surface.__name__: surface for surface in (rust, c, go, python, javascript, cli)}


def describe(surface):
    return "".join(line + "\n" for line in SURFACES[surface]())


def snapshot(surface):
    return HERE / f"{surface}.txt"


if __name__ == "__main__":
    for name in sys.argv[1:] or SURFACES:
        snapshot(name).write_text(describe(name))
