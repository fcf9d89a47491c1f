"""Every assertion, plain and negated, on several choices of documents, and seeded paths, beside helm-unittest."""

import json
import random

import pytest
from verdicts import agreed

CHART = {
    "templates/pods.yaml": """\
apiVersion: v1
kind: Pod
metadata: {name: one, namespace: shop, labels: {app.kubernetes.io/name: web, tier: front, k10: a, k9: b}}
spec:
  replicas: 3
  ratio: 0.5
  args: [--a, --b, --a]
  ports: [{name: http, port: 80, open: true}, {name: tls, port: 443, extra: null}, {name: odd, port: "1"}]
  secret: aGVsbG8gIAp3b3JsZA==
  script: "\\necho a  \\necho b\\n"
  nothing:
  empty: {text: "", zero: 0, list: [], map: {}, flag: false}
  numbered: {80: http, 9: word}
  flags: {true: a, false: b}
  switch: on
  big: 18446744073709551615
  day: 2024-02-29
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: two}
spec: {replicas: 5, args: [--c], ports: []}
""",
    "templates/none.yaml": "# Nothing.\n",
    "templates/NOTES.txt": "\nVisit  \nthe shop.\n",
}

PATHS = "spec.replicas spec.args spec.nothing spec.missing spec.empty.* spec.numbered spec.ports[*].port a.[b".split()

# The parameters of each assertion, whose other names follow a slash.
ASSERTIONS = {
    "equal/notEqual": [
        *(f"{{path: '{path}', value: 3}}" for path in PATHS),
        "{path: spec.replicas, value: '3'}",
        "{path: spec.replicas, value: 3.0}",
        "{path: spec.ratio, value: .5}",
        "{path: spec.nothing}",
        "{path: spec.switch, value: on}",
        "{path: spec.switch, value: true}",
        "{path: spec.numbered, value: {9: word, 80: http}}",
        "{path: spec.numbered, value: {'9': word, '80': http}}",
        "{path: spec.args, value: [--a, --a, --b]}",
        '{path: spec.script, value: "echo a\\necho b\\n"}',
        '{path: spec.script, value: "\\necho a  \\necho b\\n"}',
        '{path: spec.secret, value: "hello\\nworld", decodeBase64: true}',
        "{path: metadata.name, value: one, decodeBase64: true}",
        "{path: spec.replicas, value: 3, decodeBase64: true}",
    ],
    "contains/notContains": [
        *(f"{{path: '{path}', content: --a}}" for path in PATHS),
        *(f"{{path: spec.args, content: {item}, count: {count}}}" for item in ("--a", "--z") for count in (0, 1, 2)),
        "{path: spec.args, content: --b, any: true}",
        "{path: spec.ports, content: {name: http}}",
        "{path: spec.ports, content: {name: http}, any: true}",
        "{path: spec.ports, content: {extra: null}, any: true, count: 3}",
        "{path: spec.ports, content: {port: 443, name: tls, extra: null}}",
    ],
    "exists/notExists/isNull/isNotNull": [f"{{path: '{path}'}}" for path in [*PATHS, ""]],
    "isNullOrEmpty/isNotNullOrEmpty/isEmpty/isNotEmpty": [f"{{path: '{path}'}}" for path in PATHS],
    "isSubset/isNotSubset": [
        *(f"{{path: '{path}', content: {{}}}}" for path in PATHS),
        "{path: spec, content: {replicas: 3, missing: null}}",
        "{path: metadata, content: {labels: {tier: front}}}",
        "{path: spec, content: [replicas]}",
        "{content: {kind: Pod}}",
    ],
    "isType/isNotType": [
        f"{{path: spec.{key}, type: '{name}'}}"
        for key, name in {
            "replicas": "int",
            "ratio": "float64",
            "args": "[]interface {}",
            "empty": "map[string]interface {}",
            "numbered": "map[interface {}]interface {}",
            "switch": "string",
            "empty.flag": "bool",
            "big": "uint64",
            "day": "time.Time",
            "nothing": "",
            "secret": "int",
            "missing": "",
        }.items()
    ],
    "greaterOrEqual/notGreaterOrEqual/lessOrEqual/notLessOrEqual": [
        *(f"{{path: '{path}', value: 4}}" for path in PATHS),
        *(f"{{path: spec.replicas, value: {value}}}" for value in (3, 9, 2.5, "'3'")),
        "{path: spec.ratio, value: 0.25}",
        "{path: metadata.name, value: p}",
        "{path: 'spec.ports[::-1].port', value: 4}",
        "{path: spec.nothing}",
    ],
    "lengthEqual/notLengthEqual": [
        *(f"{{path: '{path}', count: {count}}}" for path in PATHS for count in (0, 3)),
        *(f"{{paths: [spec.args, '{path}']}}" for path in [*PATHS, "spec.ports", "spec.empty.list"]),
        "{paths: [spec.args, spec.ports], count: 3}",
        "{paths: [spec.args, spec.empty.list], count: 1}",
        "{path: spec.args, paths: [spec.ports], count: 3}",
        "{path: spec.args}",
        "{}",
    ],
    "matchRegex/notMatchRegex": [
        *(f"{{path: '{path}', pattern: .}}" for path in PATHS),
        *(
            f"{{path: {path}, pattern: '{it}'}}"
            for path in ("metadata.name", "no")
            for it in ("^o", "(?i)TWO", "(", "")
        ),
        "{path: spec.secret, pattern: 'hello  \\n', decodeBase64: true}",
        "{path: metadata.name, pattern: ., decodeBase64: true}",
    ],
    "equalRaw/notEqualRaw": ['{value: "Visit\\nthe shop.\\n"}', "{value: Visit}", "{value: <nil>}"],
    "matchRegexRaw/notMatchRegexRaw": [f"{{pattern: '{it}'}}" for it in ("^Visit\\n", "nil", "(", "")],
    "isKind": ["{of: Pod}", "{of: Deployment}", "null"],
    "isAPIVersion": ["{of: v1}", "{of: apps/v1}"],
    "hasDocuments": [f"{{count: {count}, filterAware: {it}}}" for count in (0, 1, 2) for it in ("true", "false")],
    "containsDocument": [
        f"{{kind: Pod, {rest}, any: {it}}}"
        for rest in ("apiVersion: v1", "name: one", "apiVersion: v1, name: two", "apiVersion: v1, namespace: shop")
        for it in ("true", "false")
    ],
    "failedTemplate/notFailedTemplate": [
        "{}",
        "{errorMessage: a}",
        "{errorPattern: shop}",
        "{errorMessage: a, errorPattern: b}",
    ],
    "matchSnapshot": [
        "{}",
        *(f"{{path: '{path}'}}" for path in PATHS),
        *(f"{{{key}: {{pattern: ' {it} '}}}}" for key in ("matchRegex", "notMatchRegex") for it in ("kind: Pod", "(")),
    ],
    "matchSnapshotRaw": ["{}"],
}

TARGETS = [
    "template: pods.yaml",
    "template: pods.yaml, documentIndex: 0",
    "template: pods.yaml, documentIndex: 2",
    "template: none.yaml",
    "template: NOTES.txt",
    "documentSelector: {path: metadata.name, value: two}",
    "documentSelector: {path: kind}",
    "documentSelector: {path: kind, matchMany: true}",
    "documentSelector: {path: no, skipEmptyTemplates: true}",
]


def suite_of(items):
    return "tests:\n" + "".join(f"  - it: {json.dumps(item)}\n    asserts: [{{{item}}}]\n" for item in items)


@pytest.mark.parametrize("names", ASSERTIONS)
def test_assertion(make_chart, names):
    first, *others = names.split("/")
    forms = [(first, "", TARGETS), (first, "not: true, ", TARGETS), *((name, "", TARGETS[:2]) for name in others)]
    forms += [(name, "not: true, ", TARGETS[1:5]) for name in others]
    items = [
        f"{negation}{target}, {name}: {parameters}"
        for name, negation, targets in forms
        for target in targets
        for parameters in ASSERTIONS[names]
    ]
    theirs, ours = agreed(make_chart(CHART | {"tests/a_test.yaml": suite_of(items)}))
    assert {verdict for *_, verdict in ours.verdicts} == {"passed", "failure"}
    assert ours.snapshots == theirs.snapshots


STARTS = "spec spec.ports $.spec.ports .spec.args metadata.labels metadata $ ['spec'] spec.numbered *".split()
STEPS = """.name .port .* [*] [0] [-1] [1:] [:-1] [::2] [::-1] [2,0] [5] [-9:9] ['name','port']
    ["app.kubernetes.io/name"] ..name ..port ..[0] ..* .tier~ [*]~ ['tier']~ .80 .flags.true .ports .labels .ti\\er
    [a] [] [0:1:0] . .[0] ['a [?()] ..""".split()
TERMS = """@.port @.name @ @.open @.extra @.missing @.* $.spec.replicas $.metadata.name
    80 -1 4.5e2 'http' "tls" true null""".split()


def condition(chance, depth=0):
    left, right = chance.choice(TERMS[:9] if chance.random() < 0.8 else TERMS), chance.choice(TERMS)
    form = chance.randrange(10 if depth < 2 else 6)
    if form < 4:
        space = chance.choice(["", " "])
        return space.join([left, chance.choice("== == != < <= > >=".split()), right])
    if form < 6:
        path = chance.choice(TERMS[:2] + TERMS[3:9])
        return path if form == 4 else f"{path} =~ /{chance.choice(['^h', 't.*', '-a', '('])}/"
    inner = condition(chance, depth + 1)
    return f"!({inner})" if form == 6 else f"{inner} {chance.choice(['&&', '||'])} {condition(chance, depth + 1)}"


def seeded_path(chance):
    if chance.random() < 0.4:
        start = chance.choice(["spec.ports", "spec.ports", "spec.args", "spec", "spec.."])
        return f"{start}[?({condition(chance)})]{chance.choice(['', '.name'])}"
    return chance.choice(STARTS) + "".join(chance.choices(STEPS, k=chance.choice([1, 1, 2])))


def test_seeded_paths_lead_to_the_same_values(make_chart):
    chance = random.Random(18)
    paths = sorted({seeded_path(chance) for _ in range(1200)})
    items = [f"template: pods.yaml, documentIndex: 0, matchSnapshot: {{path: {json.dumps(path)}}}" for path in paths]
    # This fails only where a path does not parse.
    items += [f"template: pods.yaml, notEqual: {{path: {json.dumps(path)}, value: never}}" for path in paths]
    theirs, ours = agreed(make_chart(CHART | {"tests/a_test.yaml": suite_of(items)}))
    assert sum(verdict == "passed" for *_, verdict in ours.verdicts[: len(paths)]) > 150
    assert ours.snapshots == theirs.snapshots
