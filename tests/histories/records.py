"""Reads Helm's record of a revision."""

import base64
import gzip
import json
from dataclasses import dataclass

from kube_api import Json
from place import CRD, Place

PREFIX = "sh.helm.release.v1."
PULSE = "charthouse.pulse.v1."  # The Secret that has the heartbeat of a large record.


def annotation(content: Json, name: str) -> str:
    return (content["metadata"].get("annotations") or {}).get(name, "")


def says_keep(content: Json) -> bool:
    return annotation(content, "helm.sh/resource-policy") == "keep"


@dataclass(frozen=True)
class Hook:
    content: Json
    events: set[str]
    policies: set[str]
    has_succeeded: bool


@dataclass(frozen=True)
class Record:
    uid: str
    release: str
    revision: int
    status: str
    description: str
    values: Json
    objects: dict[str, Json]
    hooks: dict[str, Hook]
    has_crd_in_folder: bool

    @property
    def is_unfinished(self) -> bool:
        return self.status.startswith("pending") or self.status == "uninstalling"

    def ships(self, key: str) -> bool:
        return key in self.objects or key in self.hooks or (key == CRD and self.has_crd_in_folder)

    @property
    def troubles(self) -> list[str]:
        """The failures that its values ask for."""
        hook_images = (self.values.get("migrate"), self.values.get("check"))
        asked = {
            "failing wait": self.values.get("web") == "never-ready",
            "failing hook": "exit-1" in hook_images,
            "stuck hook": "never-ready" in hook_images,
            "refused Secret": self.values.get("refused"),
        }
        return [trouble for trouble, is_asked in asked.items() if is_asked]


def documents(manifest: str, place: Place) -> dict[str, Json]:
    text = "\n".join(line for line in manifest.splitlines() if not line.startswith("#"))
    contents = [json.loads(part) for part in f"\n{text}".split("\n---") if part.strip()]
    return {place.key(content["kind"], content["metadata"]): content for content in contents}


def read_record(secret: Json, place: Place) -> Record:
    stored = json.loads(gzip.decompress(base64.b64decode(base64.b64decode(secret["data"]["release"]))))
    hooks = {
        key: Hook(
            content,
            events=set(annotation(content, "helm.sh/hook").split(",")),
            policies=set((annotation(content, "helm.sh/hook-delete-policy") or "before-hook-creation").split(",")),
            has_succeeded=hook.get("last_run", {}).get("phase") == "Succeeded",
        )
        for hook in stored.get("hooks") or []
        for key, content in documents(hook["manifest"], place).items()
    }
    return Record(
        uid=secret["metadata"]["uid"],
        release=stored["name"],
        revision=stored["version"],
        status=stored["info"]["status"],
        description=stored["info"].get("description", ""),
        values=stored.get("config") or {},
        objects=documents(stored.get("manifest", ""), place),
        hooks=hooks,
        has_crd_in_folder=any(file["name"].startswith("crds/") for file in stored["chart"].get("files") or []),
    )
