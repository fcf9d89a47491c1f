"""`charthouse diff local` between two versions of a chart: sides, `crds/`, filters and the short forms of the text."""

import json

import pytest

LABELS = '{helm.sh/chart: "app-{{ .Chart.Version }}"}'
WEB = f"""\
apiVersion: apps/v1
kind: Deployment
metadata: {{name: web, labels: {LABELS} }}
spec:
  replicas: {{{{ .Values.replicas }}}}
  template:
    metadata: {{labels: {LABELS}, annotations: {{{{ toJson .Values.annotations }}}} }}
    spec: {{containers: [{{name: web, image: {{{{ .Values.image }}}}, args: [{{{{ .Values.argument }}}}] }}]}}
"""
FILES = {
    "values.yaml": "{replicas: 1, image: a, argument: a, annotations: {}, text: a}",
    "templates/web.yaml": WEB,
    "templates/map.yaml": "apiVersion: v1\nkind: ConfigMap\n"
    f"metadata: {{name: settings, labels: {LABELS} }}\ndata: {{text: {{{{ quote .Values.text }}}} }}",
}
CHANGED = "--new-set=replicas=2,image=b,argument=b,annotations.checksum/a=b,text=b"
CONTAINER, ANNOTATIONS = "spec.template.spec.containers[0]", "spec.template.metadata.annotations"
WEB_FIELDS = ["spec.replicas", f'{ANNOTATIONS}["checksum/a"]', f"{CONTAINER}.args[0]", f"{CONTAINER}.image"]


def crd(name, scope="Cluster"):
    kind = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition"
    return f"{kind}\nmetadata: {{name: {name}}}\nspec: {{group: {scope}}}\n"


def fields(result):
    assert result.returncode == 0, result.stderr
    return {it["name"]: [field["path"] for field in it["fields"]] for it in json.loads(result.stdout)["changes"]}


def test_each_side_can_have_values_of_its_own(diff_charts, tmp_path):
    (tmp_path / "old.yaml").write_text("level: debug")
    old = {"templates/map.yaml": "{kind: ConfigMap, data: {a: {{ .Values.level }}, b: {{ toJson .Values.b }} } }"}
    new = {
        "templates/map.yaml": old["templates/map.yaml"].replace("level", "logLevel"),
        "values.schema.json": '{"properties": {"level": false}}',
    }
    sides = ["--old-values", tmp_path / "old.yaml", "--new-set=logLevel=debug"]
    assert diff_charts(old, new, *sides).stdout == "# No changes.\n"
    assert '-  b: "1"\n+  b: 2\n' in diff_charts(old, new, *sides, "--set=b=2", "--old-set-string=b=1").stdout
    assert "-  b: 1\n+  b: 2\n" in diff_charts(old, new, *sides, "--set=b=2", "--old-set=b=1").stdout


@pytest.mark.parametrize("fault", [{"templates/x.yaml": "{{ .Values.a.b }}"}, {"values.yaml": "["}])
def test_an_error_names_its_side(diff_charts, fault):
    for side, charts in {"old": [FILES | fault, FILES], "new": [FILES, FILES | fault]}.items():
        result = diff_charts(*charts, "-o", "json")
        assert result.returncode == 1 and f"on the {side} side: " in result.stderr
        assert json.loads(result.stdout)["error"]["message"].startswith(f"on the {side} side: ")


def test_show_only_takes_a_file_of_either_side(diff_charts):
    more = FILES | {"templates/extra.yaml": "{kind: ConfigMap, metadata: {name: extra}}", "crds/a.yaml": crd("a")}
    flags = ["-s", "templates/extra.yaml", "--summary", CHANGED]
    assert diff_charts(FILES, more, *flags).stdout == "# Added ConfigMap extra\n# 1 added, 0 modified, 0 removed.\n"
    assert diff_charts(more, FILES, *flags).stdout.startswith("# Removed ConfigMap extra\n# 0 added, 0 modified")
    assert fields(diff_charts(FILES, more, "-s", "crds/*", "-o", "json")) == {"a": []}
    refused = diff_charts(FILES, more, "-s", "templates/extar.yaml")
    assert refused.returncode == 1 and "did you mean templates/extra.yaml?" in refused.stderr


def test_files_of_crds_are_changes_that_say_whether_they_are_applied(diff_charts):
    old = {"crds/same.yaml": crd("same"), "crds/all.yaml": f"{crd('changed')}---\n{crd('moved')}---\n{crd('gone')}"}
    new = {"crds/same.yaml": crd("same"), "crds/all.yaml": crd("changed", "b"), "crds/moved.yaml": crd("moved")}
    for flags in [], ["--include-crds"]:
        result = diff_charts(old, new | {"crds/new.yaml": crd("new")}, "--detailed-exitcode", "--summary", *flags)
        assert result.returncode == 2
        assert result.stdout.replace("CustomResourceDefinition", "CRD").splitlines() == [
            "# Modified CRD changed: spec.group [In crds/: an upgrade does not apply this without --crds=update]",
            "# Added CRD new [In crds/: an upgrade creates it]",
            "# Removed CRD gone [In crds/: an upgrade does not delete it]",
            "# 1 added, 1 modified, 1 removed.",
        ]


def test_lost_data_stands_out(diff_charts):
    claim = {"templates/claim.yaml": "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}}"}
    lines = diff_charts(FILES | claim, FILES).stdout.splitlines()
    assert lines[1].startswith("#!  DATA LOSS") and lines[-1].endswith("DATA LOSS: 1 removed object holds data.")


def test_changes_of_the_version_labels_alone_share_one_line(diff_charts):
    new = FILES | {"Chart.yaml": "{apiVersion: v2, name: app, version: 2.0.0}"}
    result = diff_charts(FILES, new, "--detailed-exitcode")
    assert result.returncode == 2
    assert result.stdout.splitlines() == [
        "# Only the chart's version labels change in 2 objects. Pods will restart in Deployment web.",
        "# 0 added, 2 modified, 0 removed.",
    ]
    mixed = diff_charts(FILES, new, "--new-set=replicas=2").stdout
    assert mixed.startswith("# Only the chart's version labels change in ConfigMap settings.\n# Modified Deployment")
    assert diff_charts(FILES, new, "--show-version-labels").stdout.count("# Modified") == 2


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--include-kind=configmap,Secret"], {"settings": ["data.text"]}),
        (["--exclude-kind=Config*"], {"web": WEB_FIELDS}),
        (["--include-name=s*,web", "--exclude-name=web"], {"settings": ["data.text"]}),
        (["--include-field=spec.template.spec.containers[*].image"], {"web": [f"{CONTAINER}.image"]}),
        (["--include-field=spec.*.spec.containers[name=web].args"], {"web": [f"{CONTAINER}.args[0]"]}),
        (["--include-field=spec.*.spec.containers[name=other]"], {}),
        (["--include-field=spec", "--exclude-field=spec.template"], {"web": ["spec.replicas"]}),
        (["--exclude-field=spec", "--exclude-field=*.text"], {}),
        (
            ["--exclude-field=data", f'--exclude-field={ANNOTATIONS}["check*"]'],
            {"web": [WEB_FIELDS[0], *WEB_FIELDS[2:]]},
        ),
    ],
    ids=str,
)
def test_filters_select_and_leave_out(diff_charts, flags, expected):
    assert fields(diff_charts(FILES, FILES, CHANGED, "-o", "json", *flags)) == expected


def test_what_a_filter_leaves_out_is_missing_from_the_text_and_the_exit_status(diff_charts):
    text = diff_charts(FILES, FILES, CHANGED, "--include-field=spec.replicas", "-C0").stdout
    assert text.endswith(
        "@@\n-  replicas: 1\n+  replicas: 2\n# 0 added, 1 modified, 0 removed. The filters leave out 1.\n"
    )
    assert "restart" not in text
    nothing = diff_charts(FILES, FILES, CHANGED, "--include-kind=Job", "--detailed-exitcode")
    assert (nothing.returncode, nothing.stdout) == (0, "# No changes. The filters leave out 2.\n")


def test_a_field_filter_reaches_into_a_map_that_is_new_and_keeps_secrets_hidden(diff_charts):
    old = {"templates/a.yaml": "{kind: Secret, metadata: {name: a}, stringData: {a: one, b: one}}"}
    new = {"templates/a.yaml": "{kind: Secret, metadata: {name: a, labels: {x: z}}, stringData: {a: two, b: two}}"}
    flags = ["--exclude-field=metadata.labels.x", "--exclude-field=stringData.b"]
    assert fields(diff_charts(old, new, *flags, "-o", "json")) == {"a": ["stringData.a"]}
    assert not {"one", "two"} & set(diff_charts(old, new, *flags).stdout.split())
    assert fields(diff_charts({}, new, "--include-field=stringData.a", "-o", "json")) == {"a": []}
    assert fields(diff_charts(old, {}, "--include-field=spec", "-o", "json")) == {}


@pytest.mark.parametrize("path", ["", "a..b", "a[", "/spec/replicas"])
def test_a_malformed_path_is_refused(diff_charts, path):
    result = diff_charts(FILES, FILES, f"--exclude-field={path}")
    assert result.returncode == 1 and "is not the path of a field" in result.stderr


@pytest.mark.parametrize("filler", ["key=value;", "é"])
def test_a_long_line_is_shown_around_each_place_that_differs(diff_charts, filler):
    pad = filler * 1000
    old, new = (f"text={pad}:{first}:{pad}:{second}:{pad}" for first, second in [("one", "two"), ("three", "four")])
    lines = diff_charts(FILES, FILES, "--old-set", old, "--new-set", new).stdout.splitlines()
    removed, added = (line for line in lines if "text: " in line)
    assert ":one:" in removed and ":two:" in removed and ":three:" in added and ":four:" in added
    assert removed.count(" bytes …]") == 3 and len(added) < 600
