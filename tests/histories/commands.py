"""Runs an operation as a command."""

import json
import subprocess
import time
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from charts import write_chart
from clients import Program
from connections import Connections
from control_plane import TOOLS
from fault_proxy import FaultProxy
from kube_api import HOST
from place import Place
from records import Record, read_record
from steps import US, Fault, Operation

HELMS = {"helm4": TOOLS / "helm-4/bin/helm", "helm3": TOOLS / "helm-3/bin/helm"}
# The timeout of a step in which no wait is meant to fail. Even a crowded machine is far from it.
PATIENCE = 90
# A short run of Helm costs less without a collector and threads.
THRIFTY_GO = {"GOGC": "off", "GOMAXPROCS": "1"}
# The beginnings of those flags of a step that the diff takes too.
FLAGS_OF_DIFF = ("--reuse-values", "--reset-values", "--take-ownership", "--force-", "--server-side")


@dataclass
class Result:
    status: int
    stdout: str
    stderr: str
    lost_patience: bool
    has_fired: bool = False
    has_refusal: bool = False
    writes: list[str] = field(default_factory=list)
    created_records: list[Record] = field(default_factory=list)


def may_wait_in_vain(step: Operation, history: list[Record]) -> bool:
    uses_old_revision = step.verb == "rollback" or step.undoes
    uses_old_revision |= step.verb == "uninstall" and "--no-hooks" not in step.flags
    stuck = {name for record in history for name, value in record.values.items() if value == "never-ready"}
    reuses_stuck = "--reuse-values" in step.flags and stuck - set(step.values)
    return "never-ready" in step.values.values() or bool(reuses_stuck or (uses_old_revision and stuck))


class Commands:
    def __init__(self, binary: Path, api: Connections, place: Place, home: Path) -> None:
        self.api, self.place, self.home = api, place, home
        self.programs = {name: Program(path, api.kubeconfig) for name, path in (HELMS | {US: binary}).items()}
        self.env = THRIFTY_GO | {"HOME": str(home), "KUBECACHEDIR": str(home / "cache")}

    def helm(self, program: str, *arguments: object) -> subprocess.CompletedProcess:
        return self.programs[program](*arguments, env=self.env)

    def lodge_guest(self) -> None:
        """Installs a third release, in the namespace that the chart makes."""
        chart = write_chart(self.home, "app", self.place)
        self.helm("helm3", "install", "guest", chart, "-n", self.place.annex, "--disable-openapi-validation")

    def chart_and_values(self, step: Operation) -> list[object]:
        # Without any value an upgrade would reuse the old ones, and their trouble.
        values = step.values or ({} if "--reuse-values" in step.flags else {"colour": "green"})
        chart = write_chart(self.home, step.argument, self.place)
        return [chart, *(f"--set={name}={value}" for name, value in values.items())]

    def arguments(self, step: Operation, history: list[Record], timeout: int) -> list[object]:
        words: list[object] = ["upgrade", "--install", "--skip-unchanged"] if step.verb == "ensure" else [step.verb]
        words += [step.release, f"--namespace={self.place.namespace}", f"--timeout={timeout}s", *step.flags]
        if step.renders:
            words += self.chart_and_values(step)
            words += ["--disable-openapi-validation"] * (step.program != US)  # It is most of Helm's time.
        elif step.argument:
            words += [step.argument]
        if step.program == US:
            # Heartbeats are dear, so the lease is short only where it will be waited for.
            is_awaited = step.fault or any(record.is_unfinished for record in history[-1:])
            words += ["--offline", f"--lease={1 if is_awaited else 15}s"]
        return words

    def run(self, step: Operation, history: list[Record]) -> Result:
        timeout = 1 if may_wait_in_vain(step, history) else PATIENCE if step.program == US else 10
        fault = None if step.fault and step.fault.kind == "outage" and timeout != PATIENCE else step.fault
        is_watched = bool(fault) or (step.undoes and step.program == US)
        return self.execute(step.program, self.arguments(step, history, timeout), is_watched, fault)

    def diff(self, step: Operation) -> Result:
        words = ["diff", "upgrade", "--install", step.release, f"--namespace={self.place.namespace}", "--offline"]
        words += [flag for flag in step.flags if flag.startswith(FLAGS_OF_DIFF)]
        words += ["--live"] * ("live-diff" in step.previews)
        return self.execute(US, [*words, "--output=json", *self.chart_and_values(step)], is_watched=True)

    def dry_run(self, step: Operation, history: list[Record]) -> Result:
        words = [*self.arguments(step, history, PATIENCE), "--dry-run=server", "--hide-secret"]
        return self.execute(US, words, is_watched=True)

    def repeat(self, step: Operation, history: list[Record]) -> Result:
        words = self.arguments(step, history, PATIENCE) + ["--output=json"] * ("--output=json" not in step.flags)
        return self.execute(US, words, is_watched=True)

    def execute(self, name: str, arguments: list[object], is_watched: bool, fault: Fault | None = None) -> Result:
        program, proxy = self.programs[name], None
        started = time.monotonic()
        with ExitStack() as stack:
            if is_watched:
                proxy = stack.enter_context(FaultProxy(self.api, fault))
                with proxy.state:  # No request is served before the proxy knows whom to signal.
                    process = proxy.process = program.using(self.kubeconfig(proxy)).start(*arguments, env=self.env)
            else:
                process = program.start(*arguments, env=self.env)
            stack.enter_context(process)
            stack.callback(process.kill)
            stdout, stderr = process.communicate(timeout=4 * PATIENCE)
        result = Result(process.returncode, stdout, stderr, lost_patience=time.monotonic() - started > PATIENCE)
        if proxy:
            result.has_fired, result.has_refusal = proxy.has_fired, proxy.has_refusal
            result.writes = proxy.writes
            result.created_records = [read_record(secret, self.place) for secret in proxy.created_records]
        return result

    def kubeconfig(self, proxy: FaultProxy) -> Path:
        config = json.loads(self.api.kubeconfig.read_text())
        config["clusters"][0]["cluster"] = {"server": f"http://{HOST}:{proxy.server_port}"}
        config["users"][0]["user"] = {}
        path = self.home / "kubeconfig"
        path.touch(0o600)
        path.write_text(json.dumps(config))
        return path
