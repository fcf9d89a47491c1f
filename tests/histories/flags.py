"""Random flags that a program accepts for a verb."""

from random import Random

from steps import US

RENDERING = "install upgrade ensure"
UPGRADING = "upgrade ensure"
APPLYING = f"{RENDERING} rollback"
ALL = f"{APPLYING} uninstall"
ANYONE = f"{US} helm4 helm3"

# The chance of a row, the flags of which it gives one, and the verbs and programs that take them.
TABLE = [
    (0.3, "--take-ownership", RENDERING, ANYONE),
    (0.25, "--rollback-on-failure", RENDERING, f"{US} helm4"),
    (0.25, "--atomic", RENDERING, "helm3"),
    (0.2, "--cleanup-on-fail", f"{UPGRADING} rollback", ANYONE),
    (0.4, "--reuse-values --reuse-values --reset-values", UPGRADING, ANYONE),
    (0.12, "--no-hooks", ALL, ANYONE),
    (0.4, "--keep-history", "uninstall", ANYONE),
    (0.5, "--replace", "install", ANYONE),
    (0.15, "--history-max=1 --history-max=2 --history-max=3", f"{UPGRADING} rollback", ANYONE),
    (0.25, "--server-side=true --server-side=false", APPLYING, f"{US} helm4"),
    (0.15, "--force-conflicts", APPLYING, f"{US} helm4"),
    (0.25, "--wait --wait --wait=legacy", ALL, US),
    (0.15, "--wait", ALL, "helm4 helm3"),
    (0.6, "--progress=json", ALL, US),
    (0.25, "--output=json", RENDERING, US),
    (0.15, "--show-diff", UPGRADING, US),
]


def random_flags(random: Random, program: str, verb: str) -> list[str]:
    flags = [
        random.choice(choices.split())
        for chance, choices, verbs, programs in TABLE
        if verb in verbs.split() and program in programs.split() and random.random() < chance
    ]
    if "--force-conflicts" in flags and "--server-side=false" in flags:
        flags.remove("--server-side=false")
    return flags
