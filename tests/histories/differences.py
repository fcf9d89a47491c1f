"""What a step did to the objects, read from the snapshots before and after it."""

from kube_api import Json
from observation import Observation
from place import container_of
from records import PREFIX

CONTROLLERS_ANNOTATIONS = ("pv.kubernetes.io/", "volume.kubernetes.io/", "deployment.kubernetes.io/")
SERVERS_METADATA = ("managedFields", "resourceVersion", "generation")


def without(fields: Json, *names: str) -> Json:
    return {name: value for name, value in fields.items() if name not in names}


def substance(live: Json) -> Json:
    """The object without what the server and its controllers write."""
    annotations = live["metadata"].get("annotations", {})
    ours = {name: text for name, text in annotations.items() if not name.startswith(CONTROLLERS_ANNOTATIONS)}
    return without(live, "status") | {
        "metadata": without(live["metadata"], *SERVERS_METADATA) | {"annotations": ours},
        "spec": without(live.get("spec", {}), "volumeName"),
    }


def effects(seen: Observation) -> dict[str, str]:
    """Which objects were added, modified or removed. Records are not among them."""
    before, after = seen.before.objects, seen.after.objects
    found = {key: "added" for key in after if key not in before}
    found |= {key: "removed" for key in before if key not in after}
    found |= {key: "modified" for key in before if key in after and substance(before[key]) != substance(after[key])}
    return {key: action for key, action in found.items() if PREFIX not in key}


def went_with_container(key: str, seen: Observation) -> bool:
    return container_of(key) in seen.before.objects and container_of(key) not in seen.after.objects


def spared(seen: Observation) -> list[str]:
    """The objects that a successful step dropped from the release, and that are still there."""
    if seen.was_absent or not (seen.written or seen.step.verb == "uninstall"):
        return []
    remaining = seen.written[0].objects if seen.written else {}
    return sorted(
        {
            key
            for record in seen.history
            if record.revision >= seen.base.revision
            for key in record.objects
            if key not in remaining and key in seen.after.objects and seen.before.uid(key) == seen.after.uid(key)
            # A revision that was never deployed may name what it never came to have.
            if record.status == "deployed" or seen.before.owner(key) == seen.step.release
        }
    )
