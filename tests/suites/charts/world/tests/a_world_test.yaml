# A test's name starts with the verdict that both programs must give it.
suite: defaults
templates: [facts.yaml]
tests:
  - it: "passed: the release, the cluster and the chart"
    asserts:
      - equal:
          path: release
          value: {Name: RELEASE-NAME, Namespace: NAMESPACE, Revision: 0, IsInstall: true, IsUpgrade: false, Service: Helm}
      - equal: {path: kube, value: v1.20.0}
      - equal: {path: apis, value: ""}
      - equal: {path: chart, value: {version: 1.2.3, app: "4.5"}}
---
suite: a suite's settings, and a test's over them
templates: [facts.yaml]
release: {name: web, namespace: shop, revision: 4, upgrade: yes}
chart: {version: 2.0.0, appVersion: 1.10}
capabilities: {majorVersion: 1, minorVersion: 30, apiVersions: [suite/v1]}
tests:
  - it: "passed: those of the suite"
    asserts:
      - isSubset: {path: release, content: {Name: web, Namespace: shop, Revision: 4, IsInstall: false, IsUpgrade: true}}
      - equal: {path: chart, value: {version: 2.0.0, app: "1.10"}}
      - equal: {path: kube, value: v1.30.0}
      - equal: {path: apis, value: suite/v1}
  - it: "passed: those of the test, which cannot undo an upgrade"
    release: {name: api, revision: 9, upgrade: false}
    chart: {appVersion: v9}
    capabilities: {minorVersion: "27+", apiVersions: [test/v1, 5]}
    asserts:
      - isSubset: {path: release, content: {Name: api, Namespace: shop, Revision: 9, IsUpgrade: true}}
      - equal: {path: chart, value: {version: 2.0.0, app: v9}}
      - equal: {path: kube, value: v1.27+.0}
      - equal: {path: apis, value: "test/v1,suite/v1"}
  - it: "passed: a null takes the suite's API versions away"
    capabilities: {minorVersion: 25, apiVersions: null}
    asserts: [equal: {path: apis, value: ""}]
  - it: "skipped: sets no version"
    skip: {reason: not yet}
    capabilities: {minorVersion: 11}
    asserts: [isKind: {of: Other}]
  - it: "error: a name that no release can have"
    release: {name: Upper}
    capabilities: {minorVersion: 25}
    asserts: [exists: {path: kube}]
  - it: "passed: that name as an expected failure"
    release: {name: Upper}
    capabilities: {minorVersion: 25}
    asserts: [failedTemplate: {errorPattern: "^invalid release name, must match regex .* longer than 53$"}]
---
suite: later
templates: [facts.yaml]
tests:
  - it: "passed: the last Kubernetes version stays"
    asserts: [equal: {path: kube, value: v1.25.0}]
---
suite: skipped as a whole
skip: {reason: some day}
tests:
  - {it: "skipped: by its suite", asserts: [isKind: {of: Other}]}
---
suite: for a later plugin
skip: {minimumVersion: 99.0.0}
tests:
  - {it: "skipped: by version", asserts: [isKind: {of: Other}]}
---
suite: for an earlier plugin
templates: [facts.yaml]
skip: {minimumVersion: 0.0.1}
tests:
  - {it: "passed: by version", asserts: [exists: {path: kube}]}
