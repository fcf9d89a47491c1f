suite: no templates named
tests:
  - it: "passed: an assertion names any, with or without the folder"
    asserts:
      - {template: deep/er/pair.yaml, hasDocuments: {count: 2}}
      - {template: templates/facts-extra.yaml, isKind: {of: Extra}}
      - {template: charts/replica/templates/own.yaml, isKind: {of: replica}}
  - {it: "failure: a file of another kind", template: data.json, asserts: [isKind: {of: Json}]}
  - {it: "failure: no such template", template: none.yaml, asserts: [hasDocuments: {count: 0}]}
  - {it: "failure: a test's wildcard", template: "facts*", asserts: [hasDocuments: {count: 1}]}
  - {it: "failure: CRDs are left out", template: crds/widget.yaml, asserts: [hasDocuments: {count: 1}]}
  - it: "passed: a selector looks through all"
    documentSelector: {path: kind, value: Second}
    asserts: [isKind: {of: Second}]
  - it: "passed: a test's version reaches subcharts"
    chart: {version: 7.0.0}
    template: charts/db/templates/own.yaml
    asserts: [equal: {path: version, value: 7.0.0}]
  - it: "passed: notes"
    template: NOTES.txt
    asserts: [equalRaw: {value: "Hello from RELEASE-NAME.\nBye.\n"}]
---
suite: part of a name
templates: [facts]
tests:
  - {it: "passed: renders every template with it", template: facts-extra.yaml, asserts: [isKind: {of: Extra}]}
  - {it: "failure: but is none itself", asserts: [exists: {path: kind}]}
---
suite: wildcards
templates: ["deep/*.yaml", "facts*.yaml", "charts/**/own.yaml"]
excludeTemplates: ["*-extra.yaml", facts.yaml, charts/replica]
tests:
  - it: "passed: take folders too, and what is excluded does not run"
    set: {explode: true}
    asserts: [matchRegex: {path: kind, pattern: ^(First|Second|db)$}]
  - {it: "failure: every template must agree", asserts: [hasDocuments: {count: 2}]}
---
suite: CRDs
templates: ["deep/**"]
includeCrds: true
tests:
  - {it: "passed: by name", template: crds/widget.yaml, asserts: [isKind: {of: CustomResourceDefinition}]}
  - {it: "failure: under a wildcard", asserts: [notEqual: {path: kind, value: CustomResourceDefinition}]}
---
suite: indexes and selectors
templates: [deep/er/pair.yaml, facts-extra.yaml]
tests:
  - it: "passed: a test's index wins"
    template: deep/er/pair.yaml
    documentIndex: 1
    asserts: [{documentIndex: 0, isKind: {of: Second}}]
  - it: "passed: an assertion's selector wins"
    documentSelector: {path: kind, value: First}
    asserts: [{documentSelector: {path: kind, value: Extra}, isKind: {of: Extra}}]
  - it: "skipped: nothing is selected"
    documentSelector: {path: kind, value: None, skipEmptyTemplates: true}
    asserts: [isKind: {of: Other}]
  - it: "passed: a skipped assertion wipes out a failure"
    documentSelector: {path: kind, value: Extra, skipEmptyTemplates: true}
    asserts: [isKind: {of: Other}, {template: deep/er/pair.yaml, isKind: {of: Other}}]
