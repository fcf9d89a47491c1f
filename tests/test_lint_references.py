"""What the API server accepts but cannot work. cluster/test_lint_rules.py has what it refuses."""

# ruff: noqa: F811 (the fixtures are imported)
import pytest
from test_lint import CRD, WIDGET, lint, place, run  # noqa: F401

RELEASE = """\
apiVersion: apps/v1
kind: Deployment
metadata: {name: test-release-api}
spec:
  selector: {matchLabels: {app: api}}
  template:
    metadata: {labels: {app: api}}
    spec:
      volumes: [{name: files, configMap: {name: settings}}]
      containers:
        - name: api
          image: registry.example.com:5000/team/api:1.0
          resources: {limits: {memory: 512Mi, cpu: 500m}}
          ports: [{name: http, containerPort: 8080}]
          livenessProbe: {httpGet: {port: http}}
          readinessProbe: {tcpSocket: {port: 8080}}
          volumeMounts: [{name: files, mountPath: /a, subPath: api.conf}]
          env: [{name: A, valueFrom: {secretKeyRef: {name: login, key: user}}}]
---
apiVersion: v1
kind: Service
metadata: {name: test-release-api}
spec: {selector: {app: api}, ports: [{name: front, port: 80, targetPort: http}]}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: api}
spec:
  defaultBackend:
    service:
      name: test-release-api # The backend.
      port: {number: 80}
---
{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {user: a}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {api.conf: "admin :9000"}}
"""

CHANGES = [
    ("targetPort: http", "targetPort: htpp", "broken_reference", "did you mean `http`?"),
    ("targetPort: http", "targetPort: 8081", "broken_reference", "no port of the pods of Deployment"),
    ("targetPort: http", "targetPort: http, protocol: UDP", "broken_reference", "another protocol"),
    ("targetPort: http", "targetPort: 9000", None, ""),
    ("targetPort: http}]", "targetPort: peers}], clusterIP: None", None, ""),
    ("{port: http}", "{port: health}", "broken_reference", "no port of its container"),
    ("{port: 8080}", "{port: 8008}", "broken_reference", "no port of its container"),
    ("{port: 8080}", "{port: 9000}", None, ""),
    ("{number: 80}", "{number: 8080}", "broken_reference", "no port of Service"),
    ("{number: 80}", "{name: front}", None, ""),
    ("{number: 80}", "{name: use-annotation}", None, ""),
    ("test-release-api #", "test-release-site #", "broken_reference", "no Service of the release"),
    ("test-release-api #", "elsewhere #", None, ""),
    ("key: user", "key: usr", "broken_reference", "no key of Secret login; did you mean `user`?"),
    ("key: user", "key: usr, optional: true", None, ""),
    ("login, key: user", "logn, key: user", "broken_reference", "did you mean `login`?"),
    ("login, key: user", "elsewhere, key: other", None, ""),
    (", stringData: {user: a}", "", None, ""),
    ("subPath: api.conf", "subPath: app.conf", "broken_reference", "no key of ConfigMap settings"),
    ("{name: settings}}]", "{name: settings, items: [{key: b, path: api.conf}]}}]", "broken_reference", "no key"),
    ("registry.example.com:5000/team/api:1.0", '"nginx:"', "invalid_image", "its tag is empty"),
    ("registry.example.com:5000/team/api:1.0", '":1.0"', "invalid_image", "its name is empty"),
    ("registry.example.com:5000/team", "", "invalid_image", "single slashes"),
    ("api:1.0", "api:<nil>", "invalid_image", "its tag"),
    ("api:1.0", "api:1.0@sha256:" + "a" * 64, None, ""),
    ("512Mi", "512m", "wrong_unit", "thousandths of a byte"),
    ("512Mi", "512", "wrong_unit", "no unit"),
    ("512Mi", "1288490188800m", None, ""),
    ("500m", "500Mi", "wrong_unit", "processors"),
]


@pytest.mark.parametrize(("old", "new", "code", "words"), CHANGES, ids=[change[1] for change in CHANGES])
def test_what_cannot_work_is_a_warning_at_its_line(lint, old, new, code, words):
    line = RELEASE.count("\n", 0, RELEASE.index(old)) + 1
    findings = lint({"templates/api.yaml": RELEASE.replace(old, new, 1)})
    expected = [(code, "warning", f"templates/api.yaml:{line}")] if code else []
    assert [(it["code"], it["severity"], place(it)) for it in findings] == expected
    assert all(words in it["message"] for it in findings)


@pytest.mark.parametrize(
    ("selector", "words"),
    [
        ("{app: apo}", "those of Deployment test-release-api differ in `app`"),
        ("{role: agent}", "those of Deployment test-release-api differ in `role`"),
    ],
)
def test_a_selector_is_compared_with_the_workload_that_it_means(lint, selector, words):
    [finding] = lint({"templates/z.yaml": RELEASE.replace("selector: {app: api}", f"selector: {selector}")})
    assert finding["message"].endswith(words)


def test_no_workload_is_named_for_a_selector_that_resembles_none(lint):
    service = "{apiVersion: v1, kind: Service, metadata: {name: agent}, spec: {selector: {a: b}, ports: [{port: 1}]}}"
    [finding] = lint({"templates/agent.yaml": service})
    assert finding["message"] == "Service agent: `spec.selector` selects no pod of the release"


def test_the_families_of_a_service_fail_only_for_a_cluster_that_is_named(lint):
    both = RELEASE.replace(
        "targetPort: http}]", "targetPort: http}], ipFamilies: [IPv6, IPv4], ipFamilyPolicy: PreferDualStack"
    )
    arguments = [[], ["--ip-families", "IPv4"], ["--ip-families", "ipv4,ipv6"]]
    levels = [[it["severity"] for it in lint({"templates/api.yaml": both}, *flags)] for flags in arguments]
    assert levels == [["warning"], ["error"], []]


def test_definitions_come_from_a_folder(lint, run):
    files = WIDGET | {
        "../crds/a/widget.yml": CRD,
        "../crds/kustomization.yaml": "resources: [a]",
        "../crds/README.md": "{",
    }
    assert [it["code"] for it in lint(files, "--crds", "crds")] == ["wrong_type", "unknown_field"]
    assert "it holds no CustomResourceDefinition" in run(files, "--crds", "app/templates").stderr
