"""When an object may vanish in one of our steps."""

from observation import Memory, Observation
from place import ANNEX, CRD, container_of, kind_of
from records import PREFIX, Hook, says_keep

HOLDS_DATA = ("PersistentVolumeClaim", "Namespace", "Secret", "CustomResourceDefinition", "Crate")
DEFAULT_HISTORY_MAX = 10


def objection(key: str, seen: Observation, memory: Memory) -> str | None:
    """Why the object had to stay, or None if it might go."""
    if container_of(key) and seen.before.uid(container_of(key)) != seen.after.uid(container_of(key)):
        return objection_to_contents(key, seen)
    if key.startswith(f"Secret/{PREFIX}"):
        return objection_to_record(key, seen, memory)
    if hook_policy_allows(key, seen, memory):
        return None
    if any(key in record.hooks for record in seen.written) and seen.before.owner(key) is None:
        return "a hook that was not to run"
    if seen.before.owner(key) != seen.step.release:
        return "not the release's"
    if says_keep(seen.before.objects[key]):
        return "marked keep"
    if seen.step.verb != "uninstall":
        if not seen.written:
            return "no revision was written"
        # Only the step's own revision drops objects. An undo removes what the step made, and this one is older.
        if seen.written[0].ships(key):
            return "still shipped"
    return objection_to_dropping(key, seen, memory)


def objection_to_dropping(key: str, seen: Observation, memory: Memory) -> str | None:
    if seen.base and key in seen.base.objects and not replaces_failure(seen, memory):
        return "marked keep" if says_keep(seen.base.objects[key]) else None
    if kind_of(key) in HOLDS_DATA:
        return "holds data that Helm would leave"
    since = max((record.revision for record in seen.history if record.status == "deployed"), default=0)
    naming = [record for record in seen.history if record.revision >= since and key in record.objects]
    if any(record.uid in memory.once_deployed for record in naming):
        return None
    return None if naming and seen.before.uid(key) in memory.made_by_failures else "not made by a failed revision"


def replaces_failure(seen: Observation, memory: Memory) -> bool:
    """`install --replace` over a plain failure, where Helm deletes nothing."""
    is_over_failure = not seen.was_absent and seen.history[-1].status == "failed"
    return seen.step.verb == "install" and is_over_failure and not memory.may_be_cut_off


def objection_to_contents(key: str, seen: Observation) -> str | None:
    """The object went with its CRD or namespace, which is judged on its own."""
    if "--force-delete" in seen.step.flags:
        return None
    owner = seen.before.owner(key)
    if says_keep(seen.before.objects[key]):
        return "marked keep, and its container went"
    if container_of(key) == CRD and owner != seen.step.release:
        return "not the release's, and its CRD went"
    if container_of(key) == ANNEX and (PREFIX in key or owner not in (None, seen.step.release)):
        return "another release's, and its namespace went"
    return None


def objection_to_record(key: str, seen: Observation, memory: Memory) -> str | None:
    step = seen.step
    if not key.startswith(f"Secret/{PREFIX}{step.release}."):
        return "another release's record"
    if step.verb == "uninstall":
        return "a record, under --keep-history" if "--keep-history" in step.flags and not seen.was_absent else None
    limits = [int(flag.partition("=")[2]) for flag in step.flags if flag.startswith("--history-max=")]
    if seen.new_history and len(seen.history) + len(seen.written) > min(limits, default=DEFAULT_HISTORY_MAX):
        return None
    # Helm undoes an install with an uninstall, which takes the old records too.
    is_install = seen.was_absent or installs_anew(seen, memory)
    return None if is_install and step.undoes and not seen.has_succeeded else "a record within --history-max"


def installs_anew(seen: Observation, memory: Memory) -> bool:
    is_over_failure = not seen.was_absent and seen.history[-1].status in ("failed", "pending-install")
    is_replacing = seen.step.verb == "install" and "--replace" in seen.step.flags
    return is_replacing and is_over_failure and not memory.is_cut_off_install


def due_hooks(key: str, seen: Observation, memory: Memory) -> list[Hook]:
    """The hooks of this name that the step may run."""
    step = seen.step
    if "--no-hooks" in step.flags:
        return []
    runs = [(record, "rollback") for record in seen.written[step.renders :]]
    if step.verb == "uninstall":
        runs += [(record, "delete") for record in seen.history[-1:]]
    for own in seen.written[:1] if step.renders else []:
        is_resumable = memory.is_installing and seen.before.uid(key) not in memory.finished_hooks
        if seen.was_absent or installs_anew(seen, memory) or is_resumable:
            runs.append((own, "install"))
        if not seen.was_absent:
            runs.append((own, "upgrade"))
        if step.undoes and not seen.has_succeeded:
            runs.append((own, "delete"))
    hooks = [(record.hooks[key], event) for record, event in runs if key in record.hooks]
    return [hook for hook, event in hooks if hook.events & {f"pre-{event}", f"post-{event}"}]


def hook_policy_allows(key: str, seen: Observation, memory: Memory) -> bool:
    live = seen.before.objects[key]
    # A takeover may apply these to the hooks of a dead operation, even if others have died or been refused since.
    since = max((record.revision for record in seen.history[:-1] if record.status == "deployed"), default=0)
    for record in [record for record in seen.history if record.revision > since] + seen.written:
        if key in record.hooks and record.hooks[key].policies & {"hook-succeeded", "hook-failed"}:
            return True
    cannot_start = "never-ready" in str(live.get("spec"))
    is_replaced = any("before-hook-creation" in hook.policies or cannot_start for hook in due_hooks(key, seen, memory))
    return is_replaced and (key in seen.after.objects or not seen.has_succeeded)
