"""All that a history has in the cluster at one time."""

import time
from dataclasses import dataclass

from connections import Connections
from kube_api import Json
from place import ANNEX, CRD, Place
from records import PREFIX, PULSE, Record, annotation, read_record

IGNORED = ("kube-root-ca.crt", PULSE)
SETTLE_SECONDS = 300


@dataclass(frozen=True)
class Snapshot:
    place: Place
    objects: dict[str, Json]
    records: list[Record]

    def uid(self, key: str) -> str | None:
        return self.objects[key]["metadata"]["uid"] if key in self.objects else None

    def owner(self, key: str) -> str | None:
        """The release that the live object names. One of another namespace has that before its name."""
        name = annotation(self.objects[key], "meta.helm.sh/release-name")
        namespace = annotation(self.objects[key], "meta.helm.sh/release-namespace")
        return name and (name if namespace == self.place.namespace else f"{namespace}/{name}") or None

    def history(self, release: str) -> list[Record]:
        return sorted((record for record in self.records if record.release == release), key=lambda r: r.revision)


class Camera:
    """Reads only the kinds that a script can make."""

    def __init__(self, api: Connections, place: Place, script: str) -> None:
        self.api, self.place = api, place
        signs = {"Deployment": "web", "Job": "migrate", "Pod": "check"}
        self.kinds = ["Secret", "ConfigMap", "PersistentVolumeClaim"]
        self.kinds += [kind for kind, name in signs.items() if f"{name}=" in script.replace(f"{name}= ", "")]
        self.containers = [ANNEX] * ("annex=true" in script) + [CRD] * ("crd=true" in script or "+crds" in script)

    def take(self) -> Snapshot:
        """Waits until no object is terminating, so that a deletion shows in the step that asked for it."""
        deadline = time.monotonic() + SETTLE_SECONDS
        while True:
            objects = self.read_objects()
            leaving = [key for key, content in objects.items() if "deletionTimestamp" in content["metadata"]]
            if not leaving:
                stored = [key for key in objects if key.startswith(f"Secret/{PREFIX}")]
                return Snapshot(self.place, objects, [read_record(objects[key], self.place) for key in stored])
            while self.api.call("GET", self.place.path(leaving[0])):
                if time.monotonic() > deadline:
                    raise TimeoutError(f"{leaving[0]} stays terminating")
                time.sleep(1 if leaving[0] == ANNEX else 0.2)

    def read_objects(self) -> dict[str, Json]:
        # Containers come first: one that went while its contents were read would leave them in the snapshot.
        objects = {key: found for key in self.containers if (found := self.api.call("GET", self.place.path(key)))}
        lists = [(kind, False) for kind in self.kinds + ["Crate"] * (CRD in objects)]
        lists += [(kind, True) for kind in self.kinds[:3] if ANNEX in objects]
        for kind, in_annex in lists:
            for item in (self.api.call("GET", self.place.collection(kind, in_annex)) or {"items": []})["items"]:
                metadata = item["metadata"]
                if "ownerReferences" not in metadata and not metadata["name"].startswith(IGNORED):
                    objects[self.place.key(kind, metadata)] = item
        return objects
