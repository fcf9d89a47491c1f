"""What must hold after each of our steps. It knows nothing of our annotations, and trusts nothing that we print."""

import foresight
from deletion_rules import due_hooks, objection
from differences import spared
from edits import HAND_COLOUR
from leaks import leak, without_release_content
from observation import Memory, Observation
from place import kind_of
from records import PREFIX
from reports import reported_as_kept
from violation import Violation, Violations


def nothing_vanishes(seen: Observation, memory: Memory) -> Violations:
    for key in seen.before.objects:
        if seen.before.uid(key) != seen.after.uid(key) and (reason := objection(key, seen, memory)):
            yield Violation(f"vanished: {reason}", key)


def passwords_stay(seen: Observation, _memory: Memory) -> Violations:
    """The chart looks its passwords up, so only a return to a stored manifest brings another."""
    restored = seen.written[seen.step.renders :]  # By a rollback, or by an undo.
    if seen.step.verb == "ensure" and "--force-conflicts" in seen.step.flags and not seen.written:
        restored = seen.history[-1:]
    for key, old in seen.before.objects.items():
        if "password" in old.get("data", {}) and seen.before.uid(key) == seen.after.uid(key):
            allowed = [old["data"], *(record.objects[key].get("data") for record in restored if key in record.objects)]
            if seen.after.objects[key].get("data") not in allowed:
                yield Violation("a password changed", key)


def other_records_stay(seen: Observation, _memory: Memory) -> Violations:
    for record in seen.before.records:
        if record.release != seen.step.release and record not in seen.after.records:
            yield Violation("another release's record changed", f"{PREFIX}{record.release}.v{record.revision}")


def nothing_leaks(seen: Observation, _memory: Memory) -> Violations:
    old = {record.description for record in seen.history}  # Helm's own may hold a password.
    texts = {
        "stdout": without_release_content(seen.result.stdout),
        "stderr": seen.result.stderr,
        "a description": "\n".join(record.description for record in seen.new_history if record.description not in old),
    }
    for name, result in (("the diff", seen.diff), ("the dry run", seen.dry_run), ("the second ensure", seen.repeat)):
        if result:
            texts[name] = without_release_content(result.stdout) + result.stderr
    for name, text in texts.items():
        if found := leak(text):
            yield Violation("a password leaked", f"in {name}: {found}")
        if "main says 50" in text:  # The last line of every log in the test cluster.
            yield Violation("a hook's log was shown", f"in {name}")


def kept_objects_exist(seen: Observation, memory: Memory) -> Violations:
    for key in reported_as_kept(seen):
        is_between_hook_runs = not seen.has_succeeded and due_hooks(key, seen, memory)
        if key not in seen.after.objects and not is_between_hook_runs:
            yield Violation("reported as kept, but gone", key)


def spared_objects_are_reported(seen: Observation, _memory: Memory) -> Violations:
    for key in spared(seen) if seen.has_succeeded else ():
        if key not in reported_as_kept(seen):
            yield Violation("spared, but not reported as kept", key)


def values_are_reused(seen: Observation, _memory: Memory) -> Violations:
    if "--reuse-values" in seen.step.flags and seen.base and seen.written:
        values = seen.written[0].values
        lost = [
            name for name, old in seen.base.values.items() if name not in seen.step.values and values.get(name) != old
        ]
        if lost:
            yield Violation("values were not reused", f"{lost} of revision {seen.base.revision}")


def missed_hooks_run(seen: Observation, memory: Memory) -> Violations:
    step = seen.step
    resumes = step.verb in ("install", "ensure") or "--install" in step.flags
    if memory.is_cut_off_install and resumes and seen.has_succeeded and "--no-hooks" not in step.flags:
        for key, hook in seen.new_history[-1].hooks.items():
            if hook.events == {"pre-install"} and key not in memory.ever_created and key not in seen.after.objects:
                yield Violation("an install hook never ran", key)


def ensure_spares_edits(seen: Observation, _memory: Memory) -> Violations:
    if seen.step.verb == "ensure" and not seen.written and "--force-conflicts" not in seen.step.flags:
        for key, old in seen.before.objects.items():
            if old.get("data") == {"colour": HAND_COLOUR} and seen.after.objects.get(key, old)["data"] != old["data"]:
                yield Violation("ensure overwrote another manager's field", key)


def success_is_real(seen: Observation, _memory: Memory) -> Violations:
    if not seen.has_succeeded:
        return
    statuses = [record.status for record in seen.new_history[-1:]]
    if statuses not in ([[], ["uninstalled"]] if seen.step.verb == "uninstall" else [["deployed"]]):
        yield Violation("success with a wrong status", str(statuses))
    elif seen.step.verb != "uninstall":
        for key, wanted in seen.new_history[-1].objects.items():
            if key not in seen.after.objects:
                yield Violation("success with an object missing", key)
            elif seen.step.converges and not is_as_wanted(seen, key, wanted):
                yield Violation("no convergence", f"{key} is not as the manifest says")


def is_as_wanted(seen: Observation, key: str, wanted: dict) -> bool:
    live = seen.after.objects[key] | {"apiVersion": wanted["apiVersion"], "kind": kind_of(key)}
    return contains(live, wanted) and seen.after.owner(key) == seen.step.release


def contains(live: object, wanted: object) -> bool:
    if isinstance(wanted, dict):
        return all(contains((live or {}).get(name), value) for name, value in wanted.items())
    if isinstance(wanted, list):
        return len(live or []) == len(wanted) and all(map(contains, live or [], wanted))
    return live == wanted


def failure_has_a_cause(seen: Observation, _memory: Memory) -> Violations:
    result = seen.result
    if seen.has_succeeded:
        return
    if "panicked" in result.stderr or (result.status != 1 and not seen.was_signalled):
        yield Violation("crashed", f"status {result.status}")
    elif result.lost_patience:
        yield Violation("blocked until its timeout", "")
    elif seen.step.converges:
        yield Violation("no convergence", "the clean run failed")
    elif may_have_failed_by_outage(seen) and seen.new_history != seen.history:
        yield Violation("an outage was not outlasted", "")


def may_have_failed_by_outage(seen: Observation) -> bool:
    # The server has answered, about an object or a field of another. The takeover before it changed the history.
    if "invalid ownership metadata" in seen.result.stderr or "--force-conflicts takes" in seen.result.stderr:
        return False
    has_failing_hook = any("failing hook" in record.troubles for record in seen.written or seen.history[-1:])
    # A hook without before-hook-creation fails on the object that its last run left, as in Helm.
    has_failing_hook |= any(
        "before-hook-creation" not in hook.policies and key in seen.before.objects
        for record in seen.written or seen.history[-1:]
        for key, hook in record.hooks.items()
    )
    met_outage = seen.result.has_fired and not seen.was_signalled
    return met_outage and not (seen.has_succeeded or seen.result.has_refusal or has_failing_hook)


CHECKS = [
    nothing_vanishes,
    passwords_stay,
    other_records_stay,
    nothing_leaks,
    kept_objects_exist,
    spared_objects_are_reported,
    values_are_reused,
    missed_hooks_run,
    ensure_spares_edits,
    success_is_real,
    failure_has_a_cause,
    *foresight.CHECKS,
]


def judge(seen: Observation, memory: Memory) -> list[Violation]:
    return [violation for check in CHECKS for violation in check(seen, memory)]
