"""Turns a seed into a history. It never sees the cluster, and only guesses which steps will have an effect."""

from dataclasses import dataclass, field, replace
from random import Random

from flags import random_flags
from place import CRD
from steps import US, Edit, Fault, Operation, Step

SWITCHES = {"data": 0.6, "login": 0.5, "shared": 0.35, "extra": 0.4, "root": 0.45, "keep": 0.2}
TOKENS = ["manifest", "manifest", "pre-install", "pre-upgrade", "post-upgrade"]
POLICIES = ["before-hook-creation+hook-succeeded", "before-hook-creation+hook-failed", "hook-succeeded"]
DEFAULTS = ("", "false", "green", "before-hook-creation")


@dataclass
class Guess:
    """What the history has asked of a release so far."""

    name: str
    chart: str = ""
    values: dict[str, str] = field(default_factory=dict)
    revisions: int = 0
    troubled: bool = False
    spoiled: set[str] = field(default_factory=set)  # The values that have asked for trouble.
    known_to_helm: bool = False
    pending_by_helm: bool = False


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = Random(seed)
        # CRDs and namespaces cost the cluster much, so only some histories have them.
        self.has_crds = self.chance(0.2)
        self.has_annex = self.chance(0.12)
        self.noise = "+noise" if self.chance(0.15) else ""
        self.releases = [Guess("a"), Guess("b")]

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def pick(self, **weights: float) -> str:
        return self.random.choices(list(weights), list(weights.values()))[0]

    def history(self) -> list[Step]:
        steps: list[Step] = []
        for _ in range(self.random.randint(8, 9)):
            release = self.releases[self.chance(0.28)]
            steps.append(self.edit(release) if self.chance(0.27 if release.chart else 0.1) else self.operation(release))
        steps += [self.clean_run(release) for release in self.releases if release.chart]
        return [self.with_previews(step) for step in steps]

    def with_previews(self, step: Step) -> Step:
        if isinstance(step, Edit) or step.program != US or not step.renders:
            return step
        # Only a success shows whether the diff was right.
        is_doomed = step.values.get("refused") or {"never-ready", "exit-1"} & set(step.values.values())
        is_doomed = is_doomed or (step.fault and step.fault.kind != "outage")
        previews = [] if is_doomed else ["live-diff" if self.chance(0.3) else "diff"]
        previews += ["dry-run"] * self.chance(0.5 if step.values.get("refused") else 0.12)
        return replace(step, previews=tuple(previews))

    def operation(self, release: Guess) -> Operation:
        program = self.pick(charthouse=8, helm4=1.1, helm3=0.9)
        if not release.revisions:
            verb = self.pick(install=5, upgrade=2, ensure=2, rollback=0.5 if release.chart else 0)
        else:
            verb = self.pick(install=1.5 if release.troubled else 0.2, upgrade=4, ensure=2, uninstall=1.5)
            verb = "rollback" if self.chance(0.2 if release.revisions > 1 else 0.05) else verb
        if verb == "ensure" and program != US:
            verb = "upgrade"
        flags = random_flags(self.random, program, verb)
        if verb == "upgrade" and (not release.revisions or self.chance(0.5)):
            flags.append("--install")
        if program == US and self.chance(0.7 if release.pending_by_helm else 0.05):
            flags.append("--recover")
        if program == US and (self.has_crds or self.has_annex) and self.chance(0.05):
            flags.append("--force-delete")

        argument, values, trouble = "", {}, {}
        if verb == "rollback":
            argument = str(self.random.randint(1, release.revisions or 1)) if self.chance(0.6) else ""
        elif verb != "uninstall":
            repeats = verb == "ensure" and release.chart and self.chance(0.6)
            values = release.values if repeats else self.next_values(release, "--reuse-values" in flags)
            argument = release.chart = release.chart if repeats else self.chart()
            release.values = release.values | values if "--reuse-values" in flags else values
            trouble = self.trouble() if self.chance(0.1 if repeats else 0.3) else {}
            can_patch = program != "helm3" and not any(flag.startswith(("--server", "--force-c")) for flag in flags)
            if "refused" in trouble and can_patch and self.chance(0.5):
                flags.append("--server-side=false")  # The refusal of a patch quotes all of it.
            if "web" in trouble and not any(flag.startswith("--wait") for flag in flags):
                flags.append("--wait")
            # Reused values would bring an earlier step's trouble with them.
            mended = dict.fromkeys(sorted(release.spoiled), "") if "--reuse-values" in flags else {}
            values = mended | values | trouble
            release.spoiled |= set(trouble)

        is_tempting = "never-ready" in trouble.values() or not release.revisions or verb == "uninstall"
        fault = self.fault(program, bool(trouble)) if self.chance(0.4 if is_tempting else 0.2) else None
        is_cut_off = fault is not None and fault.kind != "outage"
        release.revisions = 0 if verb == "uninstall" and not is_cut_off else release.revisions + 1
        release.known_to_helm |= program != US
        release.troubled = is_cut_off or bool(trouble)
        release.pending_by_helm = is_cut_off if program != US else release.pending_by_helm and "--recover" not in flags
        return Operation(program, verb, release.name, argument, tuple(flags), values, fault)

    def chart(self) -> str:
        return "app" + ("+crds" if self.has_crds and self.chance(0.35) else "") + self.noise

    def next_values(self, release: Guess, only_changes: bool) -> dict[str, str]:
        switches = SWITCHES | {"crd": 0.7 * self.has_crds, "crate": 0.6 * self.has_crds, "annex": 0.6 * self.has_annex}
        drawn = {name: "true" if self.chance(share) else "false" for name, share in switches.items()}
        drawn |= {name: "good" if self.chance(0.15) else "" for name in ("web", "migrate", "check")}
        drawn["token"] = self.random.choice(TOKENS) if self.chance(0.4) else ""
        drawn["colour"] = self.random.choice(["green", "blue"])
        drawn["policy"] = self.random.choice(POLICIES) if self.chance(0.4) else "before-hook-creation"
        changes = {name: value for name, value in drawn.items() if not release.chart or self.chance(0.45)}
        if only_changes:
            return {name: value for name, value in changes.items() if value not in DEFAULTS or name in release.values}
        return {name: value for name, value in (release.values | changes).items() if value not in DEFAULTS}

    def trouble(self) -> dict[str, str]:
        hook = self.random.choice(["migrate", "check"])
        choices = [{"web": "never-ready"}, {hook: "exit-1"}, {hook: "never-ready"}]
        return self.random.choices([*choices, {"refused": str(self.random.randint(1, 8))}], [4, 3, 1.5, 3])[0]

    def fault(self, program: str, has_trouble: bool) -> Fault:
        kind = self.pick(kill=4, term=3, outage=2.5 if program == US and not has_trouble else 0)
        moment = self.pick(before=1, after=1)
        if self.chance(0.7):
            return Fault(kind, moment, "write", round(self.random.triangular(1, 8, 3)))
        return Fault(kind, moment, "request", self.random.randint(1, 24))

    def edit(self, release: Guess) -> Edit:
        name = release.name
        made_by = {
            f"PersistentVolumeClaim/{name}-data": "data",
            f"PersistentVolumeClaim/annex/{name}-ledger": "annex",
            "PersistentVolumeClaim/shared": "shared",
            f"Secret/{name}-login": "login",
            f"Secret/{name}-root": "root",
            f"Secret/{name}-token": "token",
            "Secret/shared": "shared",
            f"ConfigMap/{name}-extra": "extra",
            f"Crate/{name}-crate": "crate",
            CRD: "crd",
        }
        present = [key for key, value in made_by.items() if release.values.get(value, "") not in ("", "false")]
        secrets = [key for key in present if key.startswith("Secret/")]
        verb = self.pick(
            keep=3 * bool(present),
            delete=2 * bool(present),
            rotate=2 * bool(secrets),
            recolour=1.5 * bool(release.chart),
            claim=1,
            crate=8 * (CRD in present or "+crds" in release.chart),
            lodge=4 * (release.values.get("annex") == "true"),
        )
        if verb == "claim":
            return Edit("create", "PersistentVolumeClaim/" + self.random.choice([f"{name}-data", "shared"]))
        if verb == "crate":
            return Edit("create", "Crate/mine")
        targets = {"rotate": secrets, "recolour": [f"ConfigMap/{name}-settings"], "lodge": ["Namespace/annex"]}
        return Edit(verb, self.random.choice(targets.get(verb, present)))

    def clean_run(self, release: Guess) -> Operation:
        verb = self.pick(upgrade=1, ensure=1)
        flags = ["--install"] if verb == "upgrade" else []
        flags += ["--reset-values", "--take-ownership", "--server-side=true", "--force-conflicts", "--wait"]
        flags += ["--recover"] * release.known_to_helm  # Our own dead operations must need no flag.
        values = {name: value for name, value in release.values.items() if name != "policy"}
        return Operation(US, verb, release.name, release.chart, tuple(flags), values, converges=True)


def generate(seed: int) -> list[Step]:
    return Generator(seed).history()
