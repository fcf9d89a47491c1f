"""Lint in CI: paths, silencing comments, the settings file, many charts, and annotations."""

# ruff: noqa: F811 (the fixtures are imported)
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from test_lint import CRD, DEPLOYMENT, HELPERS, SERVICE, SOUND, SUBCHART, WIDGET, edit, lint, place, run  # noqa: F401

SETTINGS = ".charthouse-lint.yaml"
BAD_NAME = edit(SERVICE, "name: web", "name: Web")


@pytest.fixture
def repository(make_chart, tmp_path):
    """Two faulty charts of one name, and a sound one."""
    for folder, files in [("charts/web", BAD_NAME), ("charts/more/canary", BAD_NAME), ("charts/sound", SUBCHART)]:
        shutil.move(make_chart(SOUND | files), tmp_path / "made")
        (tmp_path / folder).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(tmp_path / "made", tmp_path / folder)
    (tmp_path / "README.md").write_text("Charts.")
    return tmp_path


def verdicts(result):
    return [line.split(":")[0] for line in result.stdout.splitlines() if line.endswith(("warning", "warnings"))]


def test_a_folder_of_charts_is_linted_and_paths_tell_them_apart(charthouse, repository):
    result = charthouse("lint", "charts", "-o", "json", cwd=repository)
    assert result.returncode == 1
    assert [(it["file"], it["path"]) for it in json.loads(result.stdout)["diagnostics"]] == [
        (f"app/{SERVICE}", f"charts/more/canary/{SERVICE}"),
        (f"app/{SERVICE}", f"charts/web/{SERVICE}"),
    ]
    assert f"--> {SERVICE}:4:9" in charthouse("lint", ".", cwd=repository / "charts/web").stdout


def test_each_place_has_a_path_that_exists(lint, tmp_path):
    files = edit(HELPERS, " | quote", "") | {
        "Chart.yaml": SUBCHART["Chart.yaml"].replace("condition: db.enabled", "alias: store"),
        "charts/vendored/Chart.yaml": SUBCHART["charts/db/Chart.yaml"],
        "charts/vendored/templates/a.yaml": "a: {{ div 1 0 }}",
    }
    findings = lint(files, values="replicaCount: x")
    everywhere = [it for finding in findings for it in [finding, *finding["related"], *finding["stack"]] if it["file"]]
    assert all((tmp_path / it["path"]).is_file() for it in everywhere)
    paths = {it["file"]: it["path"] for it in everywhere}
    assert paths["app/charts/store/templates/a.yaml"] == "app/charts/vendored/templates/a.yaml"
    assert paths["my.yaml"] == "my.yaml" and any(finding["stack"] for finding in findings)


def test_a_chart_that_does_not_load_has_a_path_too(charthouse, repository):
    (repository / "charts/web/values.yaml").write_text("a: [")
    [finding] = json.loads(charthouse("lint", "charts/web", "-o", "json", cwd=repository).stdout)["diagnostics"]
    assert finding["path"] == "charts/web/values.yaml"


@pytest.mark.parametrize(
    ("cwd", "arguments", "expected"),
    [
        (".", ["README.md", f"charts/web/{SERVICE}", "charts/web/values.yaml"], ["charts/web failed"]),
        (".", ["charts/sound/charts/db/values.yaml", "charts/sound"], ["charts/sound passed"]),
        (".", ["charts/web/templates/deleted/old.yaml"], ["charts/web failed"]),
        (".", ["README.md"], []),
        (".", ["charts/typo"], ["charts/typo failed"]),
        ("charts/web", ["values.yaml"], [". failed"]),
        ("charts/web/templates", ["service.yaml"], ["./.. failed"]),
    ],
)
def test_changed_files_stand_for_their_charts(charthouse, repository, cwd, arguments, expected):
    result = charthouse("lint", *arguments, "--offline", cwd=repository / cwd)
    assert verdicts(result) == expected
    assert result.returncode == any(verdict.endswith("failed") for verdict in expected)


def test_the_hook_of_pre_commit_runs_as_it_is_written(binary, repository):
    hooks = (Path(__file__).parent.parent / ".pre-commit-hooks.yaml").read_text()
    [entry] = [line.removeprefix("  entry: ") for line in hooks.splitlines() if line.startswith("  entry: ")]
    command = [binary, *entry.split()[1:], "README.md", "charts/sound/values.yaml"]
    assert verdicts(subprocess.run(command, cwd=repository, capture_output=True, text=True)) == ["charts/sound passed"]


def test_annotations_lead_from_the_workspace_and_hold_their_text(binary, repository):
    (repository / "charts/web").rename(repository / "charts/a,b")
    (repository / "charts/a,b/templates/z.yaml").write_text('{{ fail "100%\\n::error::planted" }}')
    environment = os.environ | {"GITHUB_WORKSPACE": str(repository)}
    command = [binary, "lint", "a,b", "-o", "github", "--set", "replicaCont=1"]
    result = subprocess.run(command, cwd=repository / "charts", env=environment, capture_output=True, text=True)
    error, unused, refusal, verdict = result.stdout.splitlines()
    assert error.startswith(f"::error file=charts/a%2Cb/{SERVICE},line=4,col=9,title=invalid_name::Service Web: ")
    assert unused.startswith("::warning file=charts/a%2Cb/Chart.yaml,title=unused_value::--set: no template")
    assert refusal.endswith("title=chart_refused::100%25%0A::error::planted")
    assert (verdict, result.returncode) == ("chart a,b failed: 1 error, 2 warnings", 1)


@pytest.mark.parametrize(
    ("written", "codes"),
    [
        ("name: Web # charthouse-ignore: invalid_name", []),
        ("# charthouse-ignore: wrong_type, invalid_name The server is ours.\n  # More.\n  name: Web", []),
        ("{{- /* charthouse-ignore: invalid_name */}}\r\n  name: Web", []),
        ("name: Web {{/* charthouse-ignore: invalid_name */}}", []),
        ("name: Web # charthouse-ignore: wrong_type", ["invalid_name"]),
        ("namespace: a # charthouse-ignore: invalid_name\n  name: Web", ["invalid_name"]),
        ("name: Web # charthouse-ignore: invalid_nam", ["invalid_name", "invalid_settings"]),
        ("name: Web # charthouse-ignore", ["invalid_name", "invalid_settings"]),
    ],
)
def test_a_comment_silences_one_finding(lint, written, codes):
    assert [it["code"] for it in lint(edit(SERVICE, "name: web", written))] == codes


def test_a_comment_works_in_the_values_and_at_the_template_that_renders_them(lint):
    values = "# charthouse-ignore: unused_value\nfirst: 1\nsecond: 2\nreplicaCount: x"
    files = edit(DEPLOYMENT, "replicaCount }}", "replicaCount }} # charthouse-ignore: wrong_type")
    assert [place(it) for it in lint(files, values=values)] == ["my.yaml:3"]
    assert len(lint(files, "--isolated", values=values)) == 3


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_settings_hold_what_flags_would(make_chart, charthouse, encoding):
    template = "{{ fail (print .Capabilities.KubeVersion.Minor .Release.Name .Values.a .Values.b .Values.c) }}"
    chart = make_chart({"templates/a.yaml": template, ".helmignore": ".*\nci/", "ci/a.yaml": "{a: A, b: A, c: A}"})
    settings = "strict: true\r\nkube-version: 1.30\r\nname: mine\r\nset: [b=B, c=B]\r\nvalues: ci/a.yaml\r\n"
    (chart / SETTINGS).write_bytes(settings.encode(encoding))

    def outcome(*flags):
        result = json.loads(charthouse("lint", chart, *flags, "-o", "json").stdout)
        return result["diagnostics"][0]["message"], result["passed"]

    assert outcome() == ("30mineABB", False)
    assert outcome("--strict=false", "--name=test-release", "--kube-version=1.31", "--set=c=C") == (
        "31test-releaseABC",
        True,
    )
    assert outcome("--isolated")[1]


def test_the_settings_name_definitions_schemas_and_codes(lint):
    settings = "crds: defs\nschemas: [policy.yaml]\nignore: unknown_field\nlimits: {work: 200000000}"
    files = WIDGET | {SETTINGS: settings, "defs/a.yaml": CRD, "policy.yaml": "required: [owner]"}
    assert sorted(it["code"] for it in lint(files)) == ["schema_violation", "wrong_type"]


def test_every_flag_of_lint_that_is_about_a_chart_is_a_setting(charthouse, lint):
    about_the_run = {"output", "isolated", "help"}
    sections = charthouse("lint", "--help").stdout.split("\n\n")
    own = [it for it in sections if it.startswith(("Options", "Beyond Helm", "Values", "All branches"))]
    flags = {word[2:] for word in " ".join(own).split() if word.startswith("--")}
    flags = {flag.split("[")[0].rstrip(",.") for flag in flags} - about_the_run
    assert {"strict", "crds", "set-json"} < flags
    findings = lint({SETTINGS: "".join(f"{flag}: {{a: []}}\n" for flag in sorted(flags))})
    assert len(findings) == len(flags) and not [it["message"] for it in findings if "not a setting" in it["message"]]


@pytest.mark.parametrize(
    ("settings", "line", "words"),
    [
        ("\nstirct: true", 2, "did you mean `strict`?"),
        ("strict: 1", 1, "true or false"),
        ("ignore: [unused_values]", 1, "did you mean unused_value?"),
        ("values: [missing.yaml]", 1, "no such file"),
        ("limit: {work: 1e15}", 1, "at most 1000000000"),
        ("kube-version: latest", None, "invalid Kubernetes version"),
        ("- strict", 1, "must be a map"),
        ("a: [", 1, "invalid YAML"),
    ],
)
def test_a_fault_of_the_settings_is_a_finding(lint, settings, line, words):
    [finding] = lint({SETTINGS: settings})
    assert (finding["code"], finding["path"], finding["line"]) == ("invalid_settings", f"app/{SETTINGS}", line)
    assert words in finding["message"]


def test_the_settings_reach_only_where_a_link_of_the_chart_may(run, tmp_path):
    files = {SETTINGS: "values: ../outside.yaml", "../outside.yaml": "replicaCount: private"}
    result = run(files)
    assert "leads out of the chart" in result.stdout and "private" not in result.stdout
    (tmp_path / ".git").mkdir()
    assert "wrong_type" in run(files).stdout


def test_the_findings_of_the_search_have_paths_settings_and_comments(lint):
    files = edit("templates/ingress.yaml", "ingressClassName", "ingressClasName") | {SETTINGS: "all-branches: true"}
    [finding] = [it for it in lint(files) if it["code"] == "unknown_field"]
    assert finding["path"] == "app/templates/ingress.yaml" and "enabled: true" in finding["reproduce"]["values"]
    silenced = files["templates/ingress.yaml"].replace("spec:", "# charthouse-ignore: unknown_field\nspec:")
    assert "unknown_field" not in [it["code"] for it in lint(files | {"templates/ingress.yaml": silenced})]


def test_each_file_of_ci_is_a_run(lint):
    files = BAD_NAME | {
        ".helmignore": "ci/",
        "ci/a-values.yaml": "replicaCount: x",
        "ci/b-values.yaml": "ingress: {enabled: true}",
        "ci/notes.yaml": "unread: 1",
    }
    assert len(lint(files)) == 1
    findings = lint(files, "--ci-values")
    assert [it["path"] for it in findings] == ["app/ci/a-values.yaml", "app/templates/ingress.yaml", f"app/{SERVICE}"]
    assert [it["message"].endswith("(with ci/b-values.yaml)") for it in findings] == [False, True, False]
    assert lint(files | {SETTINGS: "ciValues: true"}) == findings
