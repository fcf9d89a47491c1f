"""Where one history's objects live.

A key names an object in any history: `Secret/a-login`, `PersistentVolumeClaim/annex/a-ledger`, `Namespace/annex`.
"""

from dataclasses import dataclass

ANNEX = "Namespace/annex"
CRD = "CustomResourceDefinition/crates"
COLLECTIONS = {
    "ConfigMap": "/api/v1/namespaces/{namespace}/configmaps",
    "Secret": "/api/v1/namespaces/{namespace}/secrets",
    "PersistentVolumeClaim": "/api/v1/namespaces/{namespace}/persistentvolumeclaims",
    "Pod": "/api/v1/namespaces/{namespace}/pods",
    "Deployment": "/apis/apps/v1/namespaces/{namespace}/deployments",
    "Job": "/apis/batch/v1/namespaces/{namespace}/jobs",
    "Crate": "/apis/{group}/v1/namespaces/{namespace}/crates",
}


def kind_of(key: str) -> str:
    return key.partition("/")[0]


def container_of(key: str) -> str | None:
    """The object whose deletion takes this one with it."""
    if "/annex/" in key:
        return ANNEX
    return CRD if kind_of(key) == "Crate" else None


@dataclass(frozen=True)
class Place:
    namespace: str

    @property
    def annex(self) -> str:
        return f"{self.namespace}-annex"

    @property
    def group(self) -> str:
        return f"{self.namespace}.example.test"

    def key(self, kind: str, metadata: dict) -> str:
        if kind == "Namespace":
            return ANNEX
        if kind == "CustomResourceDefinition":
            return CRD
        return f"{kind}/{'annex/' if metadata.get('namespace') == self.annex else ''}{metadata['name']}"

    def collection(self, kind: str, in_annex: bool = False) -> str:
        return COLLECTIONS[kind].format(namespace=self.annex if in_annex else self.namespace, group=self.group)

    def path(self, key: str) -> str:
        if key == ANNEX:
            return f"/api/v1/namespaces/{self.annex}"
        if key == CRD:
            return f"/apis/apiextensions.k8s.io/v1/customresourcedefinitions/crates.{self.group}"
        return f"{self.collection(kind_of(key), container_of(key) == ANNEX)}/{key.rpartition('/')[2]}"
