"""The manual's commands that need no cluster. tests/cluster/bindings/manual_checks.py runs its programs."""

import re
import shlex

import pytest
from packages import ROOT, blocks

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


TRANSCRIPTS = [
    found.groups()
    for page in PAGES
    if page.stem != "tutorial"  # Its commands build on each other, so tests/cluster/test_tutorial.py runs them.
    for block in blocks(page, "console")
    if (found := re.fullmatch(r"\$ charthouse ((?:template|lint|diff local) .*)\n([^$]*)", block))
]


@pytest.mark.parametrize(("command", "shown"), TRANSCRIPTS, ids=[command.split()[0] for command, _ in TRANSCRIPTS])
def test_a_transcript_is_what_the_command_prints(charthouse, command, shown):
    done = charthouse(*shlex.split(command), cwd=ROOT)
    assert done.stdout + done.stderr == shown


def test_the_jinja_template(charthouse, make_chart):
    page = ROOT / "docs/jinja.md"
    chart = make_chart(
        {
            "Chart.yaml": "apiVersion: v2\nname: app\nversion: 1.0.0\n" + blocks(page, "yaml")[0],
            "templates/service.yaml.j2": blocks(page, "jinja")[0],
            "templates/_helpers.tpl": '{{ define "common.labels.standard" }}app: {{ .Chart.Name }}{{ end }}',
        }
    )
    done = charthouse("template", chart, "--set=ports.http=80")
    assert "    app: app\nspec:\n  ports:\n    - {name: http, port: 80}" in done.stdout, done.stderr


def test_the_file_of_releases(charthouse, tmp_path):
    page = ROOT / "docs/cli.md"
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    (tmp_path / "releases.yaml").write_text(blocks(page, "yaml")[0])
    done = charthouse(*shlex.split(blocks(page, "sh")[0])[1:], cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    staging, production = (
        (tmp_path / "rendered" / namespace / "web/hello/templates/deployment.yaml").read_text()
        for namespace in ("staging", "production")
    )
    assert "replicas: 1" in staging and "replicas: 3" in production and "nginx:stable" in production


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    def anchors(path):
        headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}

    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{name}#{anchor}"
