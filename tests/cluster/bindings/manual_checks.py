"""The samples in the manual. Those of one page and language make one program, which runs on a real cluster."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from clients import Program

ROOT = Path(__file__).resolve().parents[3]
sys.path.append(str(ROOT / "tests/tools"))

from rust_crate import rust_flags  # noqa: E402

RENDERED, LINTED, DIFFED = "replicas: 3", "did you mean `replicaCount`?", "+  replicas: 3"
PRINTS = {
    ("c", "c"): [RENDERED, "+  replicas: 2", '"type":"ready"'],
    ("go", "go"): [RENDERED, LINTED, "absent 1", "replicaCount"],
    ("python", "python"): [RENDERED, LINTED, DIFFED, "6 [['replicaCount']]", "absent 1", "Ahoy", "+  replicas: 2"],
    ("rust", "rust"): [RENDERED, LINTED, DIFFED, "Some(Absent)"],
    ("testing", "python"): ["['missing']", "not_ready True"],
    ("../README", "python"): [RENDERED],
}
C_PROGRAM = """\
#include <charthouse.h>
#include <stdio.h>
#include <string.h>
int main(void) {
SAMPLES
}
"""
GO_PROGRAM = """\
package main
import ("charthouse"; "context"; IMPORTS)
func run(ctx context.Context) error {
SAMPLES
return nil
}
func main() {
    if err := run(context.Background()); err != nil { panic(err) }
}
"""
RUST_PROGRAM = """\
fn main() -> Result<(), Box<dyn std::error::Error>> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
SAMPLES
        Ok(())
    })
}
"""


def samples(page, language):
    return "".join(re.findall(rf"^```{language}\n(.*?)^```", (ROOT / f"docs/{page}.md").read_text(), re.M | re.S))


def build(language, code, folder):
    """Returns the command that runs the code."""

    def compile_with(source, text, *command):
        (folder / source).write_text(text.replace("SAMPLES", code))
        subprocess.run(command, cwd=folder, check=True)
        return [folder / "main"]

    match language:
        case "c":
            flags = ["-Wall", "-Wextra", "-Werror", "-I", ROOT / "ffi/include", "-o", "main"]
            libraries = [ROOT / "target/stage/libcharthouse.a", "-lm", "-ldl", "-lpthread"]
            return compile_with("main.c", C_PROGRAM, "cc", *flags, "main.c", *libraries)
        case "go":
            module = (ROOT / "examples/go/go.mod").read_text()
            (folder / "go.mod").write_text(module.replace("../..", str(ROOT)))
            imports = "; ".join(f'"{name}"' for name in ("errors", "fmt", "log", "os", "time") if f"{name}." in code)
            return compile_with("main.go", GO_PROGRAM.replace("IMPORTS", imports), "go", "build", "-o", "main")
        case "rust":
            return compile_with("main.rs", RUST_PROGRAM, "rustc", "-Dwarnings", "main.rs", *rust_flags())
    return [sys.executable, "-c", code]


@pytest.mark.parametrize(("page", "language"), PRINTS)
def test_the_samples_run(page, language, kubeconfig, helm, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    (tmp_path / "admin.conf").write_text(kubeconfig.read_text())
    (tmp_path / "prod.yaml").write_text("replicaCount: 2")
    code = samples(page, language)
    program, *arguments = build(language, code, tmp_path)
    output = Program(program, kubeconfig).ok(*arguments, cwd=tmp_path)
    assert [text for text in PRINTS[page, language] if text not in output] == [], output
    assert [release["status"] for release in helm.json("list")] == (["deployed"] if "connect" in code.lower() else [])


@pytest.mark.parametrize(
    ("language", "before", "after"),
    [
        ("python", 'password = "secret"\n', "print(chart.metadata.version)"),
        ("go", "", "if err != nil { return err }\nmetadata, _ := chart.Metadata()\nfmt.Println(metadata.Version)"),
    ],
    ids=["python", "go"],
)
def test_the_samples_that_fetch_a_chart(language, before, after, kubeconfig, repository, tmp_path):
    code = samples("library", language)
    for invented, served in {
        "https://charts.example.com": repository[0],
        '"oci://registry.example.com/team/web"': f'"hello", Repo: "{repository[0]}"',
        "shop/web": "shop/hello",
        "^1.2": "^1",
    }.items():
        code = code.replace(invented, served)
    assert "example." not in code
    program, *arguments = build(language, before + code + after, tmp_path)
    assert Program(program, kubeconfig).ok(*arguments).endswith("1.1.0\n")
