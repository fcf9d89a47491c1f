"""What `diff upgrade` and `upgrade` say of values that the new chart treats otherwise than the stored one."""

import pytest
from releases import write_chart

METADATA = """\
apiVersion: v2
name: app
version: 1.0.0
dependencies: [{name: common, version: 1.0.0}, {name: db, version: 1.0.0, condition: db.enabled}]
"""


def config_map(name, data):
    return (
        f"apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\ndata: {{all: {{{{ toJson ({data}) | quote }}}} }}"
    )


def version(folder, level, size, tag):
    """The chart reads its values only after a call into a library, which no record stores."""
    return write_chart(
        folder,
        {
            "Chart.yaml": METADATA,
            "values.yaml": f"{{{level}: info, tag: {tag}, mine: a}}",
            "templates/map.yaml": config_map(
                '{{ include "name" . }}', f"list .Values.{level} .Values.tag .Values.mine"
            ),
            "charts/common/Chart.yaml": "{apiVersion: v2, name: common, version: 1.0.0, type: library}",
            "charts/common/templates/_names.tpl": '{{ define "name" }}web{{ end }}',
            "charts/db/Chart.yaml": "{apiVersion: v2, name: db, version: 1.0.0}",
            "charts/db/values.yaml": f"{{{size}: 1, user: a, stale: a}}",
            "charts/db/templates/map.yaml": config_map("db", f"list .Values.{size} .Values.user .Values.undeclared"),
        },
    )


@pytest.fixture
def charts(tmp_path):
    return version(tmp_path, "level", "size", "one"), version(tmp_path, "logLevel", "diskSize", "two")


VALUES = "--set=level=debug,typo=a,db.enabled=true,db.size=2,db.user=b,db.stale=b,db.undeclared=b,db.typo=a"
DROPPED = [{"path": "db.size", "likelyPaths": ["db.diskSize"]}, {"path": "level", "likelyPaths": ["logLevel"]}]


@pytest.mark.parametrize("installer", ["charthouse", "helm"])
def test_a_diff_reports_and_an_upgrade_warns(request, charthouse, charts, installer):
    request.getfixturevalue(installer).ok("install", "web", charts[0], VALUES)
    assert charthouse.json("diff", "upgrade", "web", charts[0])["valuesReport"]["dropped"] == []
    # With no values given, those of the release are in force.
    for values in [VALUES], []:
        assert charthouse.json("diff", "upgrade", "web", charts[1], *values)["valuesReport"] == {
            "dropped": DROPPED,
            "changedDefaults": [{"path": "tag", "old": "one", "new": "two", "masked": False}],
        }
    diff = charthouse("diff", "upgrade", "web", charts[1])
    assert diff.stdout.startswith("# Values that you set and the new") and "dropped_value" not in diff.stderr
    upgrade = charthouse("upgrade", "web", charts[1])
    assert upgrade.returncode == 0 and upgrade.stderr.count("[dropped_value]") == 2
    assert "likely now logLevel" in upgrade.stderr
    assert "dropped_value" not in charthouse("upgrade", "web", charts[1], "--set=level=warn").stderr


def test_reused_values_are_not_taken_for_defaults(charthouse, charts):
    charthouse.ok("install", "web", charts[0], VALUES, "--set=mine=hunter2")
    charthouse.ok("upgrade", "web", charts[0], "--reuse-values")
    reusing = charthouse.json("diff", "upgrade", "web", charts[1], "--reuse-values")["valuesReport"]
    assert "level" in [it["path"] for it in reusing["dropped"]] and "typo" not in str(reusing)
    assert reusing["changedDefaults"] == []
    resetting = charthouse.json("diff", "upgrade", "web", charts[1], "--reset-values")["valuesReport"]
    assert [it["path"] for it in resetting["changedDefaults"]] == ["tag"]


def test_filters_and_the_summary_apply_to_releases(charthouse, charts):
    charthouse.ok("install", "web", charts[0])
    flags = ["--summary", "--exclude-name=db"]
    expected = "# Modified ConfigMap web: data.all\n# 0 added, 1 modified, 0 removed. The filters leave out 1.\n"
    assert charthouse("diff", "upgrade", "web", charts[0], "--set=tag=b,db.user=b", *flags).stdout == expected
    charthouse.ok("upgrade", "web", charts[0], "--set=tag=b,db.user=b")
    assert charthouse("diff", "revision", "web", "1", *flags).stdout == expected
