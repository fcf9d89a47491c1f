"""`drift` and `endpoints`."""

import json
import threading

import pytest
from clients import eventually
from manifests import chart_of, config_map, define, pod_spec, service, thing, workload

CONTAINER = {
    "imagePullPolicy": "",
    "args": ["--fast"],
    "env": [{"name": "EMPTY", "value": ""}, {"name": "SIZE", "value": "1000m"}],
    "ports": [{"containerPort": 53}, {"containerPort": 53, "protocol": "UDP"}],
    "resources": {"limits": {"cpu": 0.5, "memory": "1024Mi"}, "requests": {"cpu": "0.1", "memory": 1e6}},
    "readinessProbe": {"tcpSocket": {"port": 53}, "initialDelaySeconds": 0, "timeoutSeconds": 0},
    "volumeMounts": [],
    "securityContext": None,
}
# The server stores nearly every field of these in another form than it is given in.
OBJECTS = [
    workload("web", pod_spec("app", CONTAINER, hostNetwork=False, nodeSelector={}), replicas=1),
    service("web", [{"port": 80, "nodePort": None, "targetPort": 0}], clusterIP=""),
    thing("v1", "Secret", "key", data={"a": "b2xk", "b": "c2Vj\ncmV0"}, stringData={"a": "hunter2", "empty": ""}),
    thing(
        "v1", "Pod", "pod", {"creationTimestamp": None}, spec=pod_spec(tolerations=[{"key": "a", "operator": "Exists"}])
    ),
    config_map("one", key=""),
    config_map("two"),
]


def drift(charthouse):
    return {(each["object"]["name"], each["kind"]): each["fields"] for each in charthouse.json("drift", "app")}


@pytest.mark.parametrize("installer", ["charthouse", "helm3"])
def test_drift_is_what_differs_from_the_manifest_and_nothing_else(installer, request, charthouse, kubectl, tmp_path):
    request.getfixturevalue(installer).ok("install", "app", chart_of(tmp_path, *OBJECTS))
    kubectl.ok("set", "env", "deployment/web", "ADDED=by-another")
    assert charthouse.ok("drift", "app", "--detailed-exitcode") == 'Release "app" has no drift.\n'

    env = [{"name": "SIZE", "value": "1"}, {"name": "EMPTY", "$patch": "delete"}]
    container = {"name": "main", "args": ["--fast", "--loose"], "env": env, "resources": {"limits": {"cpu": "600m"}}}
    change = {"spec": {"replicas": 0, "template": {"spec": {"containers": [container]}}}}
    kubectl.ok("patch", "deployment", "web", "-p", json.dumps(change))
    kubectl.ok("patch", "secret", "key", "-p", '{"stringData": {"a": "hunter3"}}')
    kubectl.ok("patch", "configmap", "one", "-p", '{"data": null, "metadata": {"labels": null}}')
    kubectl.ok("delete", "configmap", "two")
    fields = ["args", "env[name=EMPTY]", "env[name=SIZE].value", "resources.limits.cpu"]
    assert drift(charthouse) == {
        ("web", "changed"): ["spec.replicas", *(f"spec.template.spec.containers[name=main].{each}" for each in fields)],
        ("key", "changed"): ["data.a"],
        ("one", "changed"): ["data.key", 'metadata.labels["app.kubernetes.io/managed-by"]'],
        ("two", "missing"): [],
    }
    result = charthouse("drift", "app", "--detailed-exitcode")
    assert (result.returncode, "key changed: data.a\n" in result.stdout, "hunter" in result.stdout) == (2, True, False)


def test_custom_resources_drift_and_go_missing_with_their_kind(charthouse, kubectl, namespace, tmp_path):
    version, kind = define(kubectl, f"{namespace}.example.com", "Widget"), f"widgets.{namespace}.example.com"
    chart = chart_of(tmp_path, thing(version, "Widget", "w", spec={"a": [{"b": 1}], "c": ""}))
    charthouse.ok("install", "app", chart)
    kubectl.ok("patch", kind, "w", "--type=merge", "-p", '{"spec": {"a": [{"b": 2}], "c": "set", "d": 4}}')
    assert drift(charthouse) == {("w", "changed"): ["spec.a[0].b", "spec.c"]}
    kubectl.ok("delete", "customresourcedefinition", kind)
    assert drift(charthouse) == {("w", "missing"): []}
    eventually(lambda: "no matches for kind" in charthouse("upgrade", "app", chart, "--skip-unchanged").stderr)


def test_a_watch_reports_drift_as_it_happens_but_not_an_upgrade(charthouse, kubectl, account, tmp_path):
    charthouse.ok("install", "app", chart_of(tmp_path, config_map("a", key="1"), config_map("b")))
    kubectl.ok("delete", "configmap", "b")
    with charthouse.using(account().kubeconfig).start("drift", "app", "--watch", "-o", "json") as watcher:

        def report():
            entry = json.loads(watcher.stdout.readline())
            return entry["object"]["name"], entry["kind"]

        try:
            assert report() == ("b", "missing")
            charthouse.ok(
                "upgrade", "app", chart_of(tmp_path, config_map("a", key="2"), config_map("b"), config_map("c"))
            )
            assert report() == ("b", "restored")
            kubectl.ok("label", "configmap", "c", "app.kubernetes.io/managed-by-")
            assert report() == ("c", "changed")
        finally:
            watcher.terminate()
        assert watcher.wait() == 0


def test_a_watch_of_more_lists_than_can_be_in_flight_does_not_hang(charthouse, namespace, tmp_path):
    maps = (thing("v1", "ConfigMap", "a", {"namespace": f"{namespace}-absent-{n}"}) for n in range(80))
    charthouse.fails("install", "app", chart_of(tmp_path, *maps))
    with charthouse.start("drift", "app", "--watch") as watcher:
        watchdog = threading.Timer(60, watcher.kill)
        watchdog.start()
        reports = {watcher.stdout.readline() for _ in range(80)}
        watchdog.cancel()
        watcher.terminate()
    assert reports == {f"ConfigMap {namespace}-absent-{n}/a missing\n" for n in range(80)}


def test_endpoints_of_services_and_ingresses(charthouse, kubectl, account, tmp_path):
    backend = {"service": {"name": "inside", "port": {"number": 80}}}
    paths = {"paths": [{"path": "/shop", "pathType": "Prefix", "backend": backend}]}
    rules = [{"host": host, "http": paths} for host in ("a.example.com", "example.org")]
    chart = chart_of(
        tmp_path,
        service("inside", [{"port": 80}]),
        service("node", [{"name": "http", "port": 81}], type="NodePort"),
        service(
            "outside", [{"name": "a", "port": 443}, {"name": "b", "port": 53, "protocol": "UDP"}], type="LoadBalancer"
        ),
        thing("networking.k8s.io/v1", "Ingress", "door", spec={"rules": rules, "tls": [{"hosts": ["*.example.com"]}]}),
    )
    charthouse.ok("install", "app", chart, "--wait=legacy")
    port = kubectl.json("get", "service", "node")["spec"]["ports"][0]["nodePort"]
    address = kubectl.json("get", "service", "outside")["status"]["loadBalancer"]["ingress"][0]["ip"]
    assert [
        (each["host"], each["port"], each["protocol"], each["url"]) for each in charthouse.json("endpoints", "app")
    ] == [
        ("127.0.0.1", port, "TCP", f"http://127.0.0.1:{port}"),
        (address, 443, "TCP", f"https://{address}"),
        (address, 53, "UDP", None),
        ("a.example.com", 443, "TCP", "https://a.example.com/shop"),
        ("example.org", 80, "TCP", "http://example.org/shop"),
    ]
    row = charthouse.using(account().kubeconfig).ok("endpoints", "app").splitlines()[1]
    assert row.split() == ["Service", "node", "<unknown>", f"{port}/TCP"]


def test_a_route_has_the_scheme_and_port_of_its_gateway(charthouse, kubectl, tmp_path):
    version, _ = (define(kubectl, "gateway.networking.k8s.io", kind) for kind in ("Gateway", "HTTPRoute"))
    listeners = [
        {"name": "plain", "protocol": "HTTP", "port": 80},
        {"name": "secure", "protocol": "HTTPS", "port": 8443, "hostname": "*.example.com"},
    ]
    route = {
        "parentRefs": [{"name": "gate", "sectionName": "secure"}],
        "hostnames": ["a.example.com", "example.org"],
        "rules": [{"matches": [{"path": {"type": "PathPrefix", "value": "/api"}}]}],
    }
    gateway = thing(version, "Gateway", "gate", spec={"listeners": listeners})
    charthouse.ok("install", "app", chart_of(tmp_path, gateway, thing(version, "HTTPRoute", "api", spec=route)))
    assert [each["url"] for each in charthouse.json("endpoints", "app")] == ["https://a.example.com:8443/api"]
