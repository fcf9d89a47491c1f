"""The diff and the dry run foretell a step, a refusal comes before any write, and a second ensure does nothing."""

import json

from differences import effects, spared, went_with_container
from edits import HAND_COLOUR
from observation import Memory, Observation
from place import CRD
from records import Record
from reports import keys_of, named_by_diff
from steps import Operation
from violation import Violation, Violations


def wants_diff(step: Operation, history: list[Record]) -> bool:
    """Whether `diff upgrade --install` speaks of this step, and the step may succeed."""
    if not {"diff", "live-diff"} & set(step.previews):
        return False
    if history and history[-1].status == "uninstalling" and "--recover" in step.flags:
        return False  # The diff has no such flag, and refuses like an upgrade without it.
    is_absent = not history or history[-1].status == "uninstalled"
    if step.verb == "install":  # Over a failure, it drops less than an upgrade does.
        return is_absent
    return bool(history) or step.verb == "ensure" or "--install" in step.flags


def wants_repeat(seen: Observation) -> bool:
    if seen.step.verb != "ensure" or not seen.has_succeeded or not seen.new_history:
        return False
    # The chart adds its custom resource once the cluster serves the kind, so that render is rightly another.
    latest = seen.new_history[-1]
    return not (CRD in seen.created and CRD in latest.objects and latest.values.get("crate"))


def is_hook(key: str, seen: Observation) -> bool:
    latest = seen.new_history[-1]
    if key in latest.hooks or key in latest.objects:
        return key in latest.hooks
    # A takeover may clear a dead operation's hooks away. They carry no owner.
    was_hook = any(key in record.hooks for record in seen.history)
    return was_hook and key in seen.before.objects and seen.before.owner(key) is None


def is_left_to_user(key: str, seen: Observation) -> bool:
    """The diff is an upgrade's, and ensure does less: it leaves what another manager or release has taken."""
    if seen.step.verb != "ensure" or seen.written:
        return False
    if key in seen.before.objects and seen.before.owner(key) not in (None, seen.step.release):
        return "--take-ownership" not in seen.step.flags
    if "--force-conflicts" in seen.step.flags:
        return False
    managers = seen.before.objects[key]["metadata"]["managedFields"] if key in seen.before.objects else []
    return any(entry["manager"] == "kubectl" and "f:data" in entry["fieldsV1"] for entry in managers)


def diff_is_exact(seen: Observation, _memory: Memory) -> Violations:
    if not seen.diff or not seen.has_succeeded or not seen.new_history:
        return
    name = "the live diff" if "live-diff" in seen.step.previews else "the diff"
    if seen.diff.status != 0:
        yield Violation(f"{name} failed, but the step did not", seen.diff.stderr)
        return
    diff, place = json.loads(seen.diff.stdout), seen.after.place
    foretold, done = named_by_diff(diff, place), effects(seen)
    for key in sorted(foretold | done):
        said, did = foretold.get(key, "nothing"), done.get(key, "untouched")
        is_bystander = said == "nothing" and went_with_container(key, seen) and seen.before.owner(key) is None
        is_left = (said, did) == ("modified", "untouched") and is_left_to_user(key, seen)
        if said != did and not (is_hook(key, seen) or is_bystander or is_left):
            yield Violation(f"{name} said {said}, but the object was {did}", key)
    kept = keys_of(diff.get("kept", []), place)
    for key in spared(seen):
        if key not in kept:
            yield Violation(f"spared, but {name} did not say kept", key)
    for key in kept:
        if key not in seen.after.objects and not is_hook(key, seen):
            yield Violation(f"{name} said kept, but the object is not there", key)


def previews_write_nothing(seen: Observation, _memory: Memory) -> Violations:
    for name, result in (("the diff", seen.diff), ("the dry run", seen.dry_run)):
        if result and result.writes:
            yield Violation(f"{name} wrote", ", ".join(result.writes))
        if result and result.status not in (0, 1):
            yield Violation("crashed", f"{name}: status {result.status}")


def was_refused(seen: Observation) -> bool:
    """The step failed on a malformed Secret or on a conflict."""
    own_error = seen.result.stderr.partition("and it could not be")[0]  # What follows is about its undo.
    has_cause = bool(seen.step.values.get("refused")) or "--force-conflicts" in own_error
    return seen.step.renders and has_cause and not seen.has_succeeded and not seen.result.has_fired


def dry_run_agrees(seen: Observation, _memory: Memory) -> Violations:
    if seen.dry_run and seen.dry_run.status != 0 and seen.has_succeeded:
        yield Violation("the dry run failed, but the step did not", seen.dry_run.stderr)
    if seen.dry_run and seen.dry_run.status == 0 and was_refused(seen):
        yield Violation("the dry run passed, but the step was refused", "")


def refusal_comes_first(seen: Observation, _memory: Memory) -> Violations:
    """An install does not ask the server beforehand."""
    is_upgrade = any(record.status == "deployed" for record in seen.history[-1:])
    if is_upgrade and was_refused(seen) and (effects(seen) or seen.written):
        yield Violation("refused after it had written", f"{effects(seen)}, {len(seen.written)} revisions")


def second_ensure_is_idle(seen: Observation, _memory: Memory) -> Violations:
    if not seen.repeat:
        return
    if seen.repeat.writes:
        yield Violation("the second ensure wrote", ", ".join(seen.repeat.writes))
    elif seen.repeat.status != 0:
        yield Violation("the second ensure failed", seen.repeat.stderr)
    else:
        outcome = json.loads(seen.repeat.stdout)
        if outcome["reason"] != "unchanged":
            yield Violation("the second ensure gave a reason", outcome["reason"])
        drifted = keys_of(outcome.get("drift", []), seen.after.place)
        for key in seen.new_history[-1].objects:
            if seen.after.objects.get(key, {}).get("data") == {"colour": HAND_COLOUR} and key not in drifted:
                yield Violation("ensure did not report the field that it left", key)


CHECKS = [diff_is_exact, previews_write_nothing, dry_run_agrees, refusal_comes_first, second_ensure_is_idle]
