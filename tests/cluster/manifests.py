"""Small Kubernetes objects, and charts that hold them."""

import json
import tempfile
from pathlib import Path

from clients import eventually


def thing(api_version, kind, name, metadata=None, **fields):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name} | (metadata or {})} | fields


def config_map(name, **data):
    return thing("v1", "ConfigMap", name, data=data)


def pod_spec(image="app", container=None, **fields):
    return {"containers": [{"name": "main", "image": image} | (container or {})]} | fields


def workload(name, pod=None, kind="Deployment", **spec):
    template = {"metadata": {"labels": {"app": name}}, "spec": pod or pod_spec()}
    return thing("apps/v1", kind, name, spec={"selector": {"matchLabels": {"app": name}}, "template": template} | spec)


def job(name, image="app", hook=None):
    spec = {"backoffLimit": 0, "template": {"spec": pod_spec(image, restartPolicy="Never")}}
    return thing("batch/v1", "Job", name, hook and {"annotations": {"helm.sh/hook": hook}}, spec=spec)


def service(name, ports, **spec):
    return thing("v1", "Service", name, spec={"ports": ports} | spec)


def claim(name, metadata=None):
    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    return thing("v1", "PersistentVolumeClaim", name, metadata, spec=spec)


def definition(group, kind, version="v1"):
    """The CRD of a kind that takes any fields."""
    plural = f"{kind.lower()}s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    versions = [{"name": version, "served": True, "storage": True, "schema": schema}]
    spec = {"group": group, "scope": "Namespaced", "names": {"kind": kind, "plural": plural}, "versions": versions}
    approval = {"annotations": {"api-approved.kubernetes.io": "unapproved, for tests"}}
    return thing("apiextensions.k8s.io/v1", "CustomResourceDefinition", f"{plural}.{group}", approval, spec=spec)


def define(kubectl, group, kind, version="v1"):
    """Makes the cluster serve a custom kind that takes any fields, and returns its apiVersion."""
    kubectl.ok("apply", "--server-side", "--validate=false", "-f-", input=json.dumps(definition(group, kind, version)))
    eventually(lambda: f'"kind":"{kind}"' in kubectl("get", "--raw", f"/apis/{group}/{version}").stdout)
    return f"{group}/{version}"


def chart_of(parent, *objects):
    """A new chart in the folder `parent`, whose manifest is these objects."""
    folder = Path(tempfile.mkdtemp(dir=parent))
    (folder / "templates").mkdir()
    (folder / "Chart.yaml").write_text("apiVersion: v2\nname: app\nversion: 0.1.0\n")
    (folder / "templates/all.yaml").write_text(
        "\n---\n".join(f"# {each['kind']}\n{json.dumps(each)}" for each in objects)
    )
    return folder
