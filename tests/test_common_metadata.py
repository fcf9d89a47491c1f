"""--common-label and --common-annotation."""

import json

import pytest

PODS = "{selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {containers: []}}}"
FILES = {
    "crds/widget.yaml": "kind: CustomResourceDefinition\n---\nkind: CustomResourceDefinition\n",
    "templates/all.yaml": """
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, labels: null}, spec: PODS}
---
{apiVersion: example.com/v1, kind: Rollout, metadata: {name: custom}, spec: PODS}
---
{apiVersion: example.com/v1, kind: Job, metadata: {name: foreign}, spec: {template: {size: 9007199254740993}}}
---
{apiVersion: batch/v1, kind: CronJob, metadata: {name: cron}, spec: {jobTemplate: {spec: {template: {}}}}}
---
{apiVersion: v1, kind: Service, metadata: {name: front}, spec: {selector: {app: web}}}
---
{apiVersion: v1, kind: Service, metadata: {name: manual}, spec: {}}
---
{apiVersion: v1, kind: List, metadata: {name: list}, items: [{kind: Secret}]}
---
{kind: Odd, metadata: {name: odd, labels: text}}
---
# only a comment
---
{apiVersion: batch/v1, kind: Job, metadata: {name: hook, annotations: {helm.sh/hook: test}}, spec: {template: {}}}
""".replace("PODS", PODS),
}
MARKS = {"labels": {"team": "007"}, "annotations": {"note": "a, b: c"}}


@pytest.fixture
def render(charthouse, make_chart):
    def run(*flags):
        result = charthouse("template", make_chart(FILES), "-o", "json", *flags)
        assert result.returncode == 0, result.stderr
        rendered = json.loads(result.stdout)
        objects = {each["name"]: each["content"] for each in rendered["objects"] + rendered["hooks"]}
        return objects | {"crds": [each["content"] for each in rendered["crds"]]}

    return run


def test_every_object_hook_and_pod_template_is_marked(render):
    objects = render("--common-label", "team=007", "--common-annotation", "note=a, b: c")
    job = objects["cron"]["spec"]["jobTemplate"]
    holders = [objects[name] for name in ("web", "custom", "foreign", "cron", "front", "hook")]
    holders += [objects[name]["spec"]["template"] for name in ("web", "custom", "hook")]
    holders += [job, job["spec"]["template"], *objects["list"]["items"], *objects["crds"]]
    assert len(holders) == 14
    for holder in holders:
        for field, marks in MARKS.items():
            assert marks.items() <= holder["metadata"][field].items()
    assert objects["foreign"]["spec"] == {"template": {"size": 9007199254740993}}
    assert objects["odd"]["metadata"]["labels"] == "text"


def test_selectors_and_the_labels_they_need_stay(render):
    objects = render("--common-label", "team=007,app=other")
    assert objects["web"]["metadata"]["labels"] == {"app": "other", "team": "007"}
    assert objects["web"]["spec"]["selector"] == {"matchLabels": {"app": "web"}}
    assert objects["web"]["spec"]["template"]["metadata"]["labels"] == {"app": "web", "team": "007"}
    assert objects["front"]["spec"]["selector"] == {"app": "web"}


def test_selectors_change_on_request_unless_they_are_absent(render):
    objects, labels = (
        render("--common-label", "team=007,app=other", "--common-labels-in-selectors"),
        {"app": "other", "team": "007"},
    )
    assert objects["web"]["spec"]["selector"] == {"matchLabels": labels}
    assert objects["web"]["spec"]["template"]["metadata"]["labels"] == labels
    assert objects["front"]["spec"]["selector"] == labels
    assert objects["manual"]["spec"] == {}


def test_a_label_needs_a_key_and_a_value(charthouse, make_chart):
    result = charthouse("template", make_chart({}), "--common-label", "team")
    assert (result.returncode, "--common-label must be written as KEY=VALUE" in result.stderr) == (1, True)
