"""`template --post-renderer`."""

import pytest

FILES = {
    "crds/kind.yaml": "kind: CustomResourceDefinition\nword: old\n",
    "templates/map.yaml": "kind: ConfigMap\nword: old\n",
    "templates/hook.yaml": "kind: Job\nmetadata: {annotations: {helm.sh/hook: test}}\nword: old\n",
}
SED = "--post-renderer", "sed", "--post-renderer-args", "s/old/new/"


def test_it_rewrites_objects_and_hooks_but_not_crds(charthouse, make_chart):
    chart = make_chart(FILES)
    plain = charthouse("template", chart, "--include-crds").stdout
    expected = plain.replace("old", "new").replace("new", "old", 1)
    assert charthouse("template", chart, "--include-crds", *SED).stdout.split() == expected.split()
    shown = charthouse("template", chart, "-s", "templates/map.yaml", *SED).stdout
    assert shown.strip() == "---\n# Source: app/templates/map.yaml\nkind: ConfigMap\nword: new"


@pytest.mark.parametrize(("program", "why"), [("false", "ended with"), ("true", "empty"), ("./absent", "cannot run")])
def test_one_that_fails_or_prints_nothing_is_an_error(program, why, charthouse, make_chart):
    result = charthouse("template", make_chart(FILES), "--post-renderer", program)
    assert (result.returncode, result.stdout, why in result.stderr) == (1, "", True)
