"""Renders the same inputs with Helm and with Charthouse, and compares the bytes.

An INPUT is a file of expressions (.tpl), a file of probes (.jsonl), or a corpus folder. A case passes when both tools
print the same, or both fail cleanly. Charthouse is given the version of the Helm that it is compared with.
"""

import argparse
import datetime
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple, dataclass
from pathlib import Path

from agreement import RERUNS, Run, agrees, explain, settled
from cases import Case, expression_files, read_cases
from generators import KINDS, generated_cases

# Helm's answers keep for a day; some charts print the date.
CACHE = Path(tempfile.gettempdir(), f"charthouse-conformance-{os.getuid()}", str(datetime.date.today()))
EXPRESSIONS_PER_CALL = 100


def execute(command: list[str], folder: Path) -> Run:
    env = {k: v for k, v in os.environ.items() if not k.startswith("HELM_")} | {"KUBECONFIG": os.devnull, "TZ": "UTC"}
    try:
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True, timeout=120, stdin=subprocess.DEVNULL)
    except subprocess.TimeoutExpired:
        return Run(-1, "", "no answer in 120 s")
    return Run(done.returncode, *(s.decode(errors="surrogateescape") for s in (done.stdout, done.stderr)))


def not_refused_by_helm(helm: str, cases: list[Case]) -> list[Case]:
    """`helm lint` runs the templates of many charts in one call. It ignores `fail` and `required`, so those remain."""
    if not cases:
        return []
    with tempfile.TemporaryDirectory() as tmp:
        for number, case in enumerate(cases):
            case.lay_out(Path(tmp, str(number)))
        run = execute([helm, "lint", *(f"{number}/chart" for number in range(len(cases)))], Path(tmp))
    reports = dict(re.findall(r"^==> Linting (\d+)/chart\n(.*?)(?=^==> Linting |\Z)", run.stdout, re.M | re.S))
    return [case for number, case in enumerate(cases) if "[ERROR] templates/: " not in reports.get(str(number), "")]


@dataclass
class Comparison:
    tool: str
    reference: str
    version: str
    notes: bool = False

    def ours(self, args: list[str], folder: Path) -> Run:
        command = [self.tool, "template", f"--helm-version={self.version}", *args]
        if not self.notes:
            return execute(command, folder)
        run = execute([*command, "-o", "json"], folder)
        return Run(run.status, json.loads(run.stdout).get("notes", ""), run.stderr)

    def helm(self, args: list[str], folder: Path) -> Run:
        if not self.notes:
            return execute([self.reference, "template", *args], folder)
        run = execute([self.reference, "install", *args, "--dry-run=client", "-o", "json"], folder)
        return Run(run.status, json.loads(run.stdout)["info"].get("notes", "") if run.status == 0 else "", run.stderr)

    def difference(self, case: Case) -> str | None:
        with tempfile.TemporaryDirectory() as tmp:
            folder, cached = Path(tmp), CACHE / f"{case.digest()}-{self.version}-{self.notes}"
            args = case.lay_out(folder)
            if self.notes:  # `helm install` has neither flag
                args = [arg for arg in args if arg not in ("--kube-version", "1.34.0", "--include-crds")]
            runs = [Run(*run) for run in json.loads(cached.read_text())] if cached.exists() else []
            got = self.ours(args, folder)
            for _ in range(RERUNS + 1):
                if runs and (agrees(got, runs) or settled(got, runs)):
                    break
                if len(runs) == 2 and runs[0] == runs[1]:
                    time.sleep(1)  # lets a timestamp show itself as volatile
                runs.append(self.helm(args, folder))
                CACHE.mkdir(parents=True, exist_ok=True)
                with tempfile.NamedTemporaryFile("w", dir=CACHE, delete=False) as fresh:
                    json.dump([astuple(run) for run in runs[-3 * RERUNS :]], fresh)
                os.replace(fresh.name, cached)
            return None if agrees(got, runs) else explain(got, runs[0])

    def unconfirmed(self, batch: list[Case]) -> list[Case]:
        """The expressions of a batch that one Helm call for all of them does not confirm."""
        refused: list[Case] = []
        with tempfile.TemporaryDirectory() as tmp:
            folder = Path(tmp)
            args = Case("batch", files=expression_files([case.expression or "" for case in batch])).lay_out(folder)
            while (got := self.ours(args, folder)).status != 0:
                if got.status != 1 or not (named := re.search(r"templates/(?:_e|t)(\d+)\.(?:tpl|yaml)", got.stderr)):
                    return batch
                number = int(named[1])
                refused.append(batch[number])
                (folder / f"chart/templates/_e{number}.tpl").unlink()
                (folder / f"chart/templates/t{number:05}.yaml").unlink()
            wanted = self.helm(args, folder)
        if wanted.status != 0:
            return batch
        differing = set(got.stdout.split("---\n")) ^ set(wanted.stdout.split("---\n"))
        numbers = {int(number) for text in differing for number in re.findall(r"templates/t(\d{5})\.yaml", text)}
        return not_refused_by_helm(self.reference, refused) + [batch[number] for number in sorted(numbers)]

    def differences(self, cases: list[Case]) -> Iterable[tuple[Case, str]]:
        expressions = [case for case in cases if case.expression is not None]
        batches = [
            expressions[at : at + EXPRESSIONS_PER_CALL] for at in range(0, len(expressions), EXPRESSIONS_PER_CALL)
        ]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            singles = [case for batch in pool.map(self.unconfirmed, batches) for case in batch]
            singles += [case for case in cases if case.expression is None]
            for case, difference in zip(singles, pool.map(self.difference, singles), strict=True):
                if difference is not None:
                    yield case, difference


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tool", type=Path)
    parser.add_argument("inputs", nargs="*", type=Path, metavar="INPUT")
    parser.add_argument("--helm", default="helm", help="the Helm to compare with")
    for kind in KINDS:
        parser.add_argument(f"--random-{kind}", type=int, default=0, metavar="COUNT", help="add generated cases")
    parser.add_argument("--seed", type=int, default=0, help="the number of the first generated case of each kind")
    parser.add_argument("--charts", type=Path, help="the corpus that random overrides are for")
    parser.add_argument("--only", default="", help="run the cases whose name matches this regex")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="run only every Nth case")
    parser.add_argument("--diff", action="store_true", help="show how each failing case differs")
    parser.add_argument("--unpacked", action="store_true", help="render corpus charts from folders")
    parser.add_argument("--notes", action="store_true", help="compare notes, with `helm install --dry-run=client`")
    options = parser.parse_intermixed_args()
    cases = [case for path in options.inputs for case in read_cases(path, options.unpacked)]
    for kind in KINDS:
        if count := getattr(options, f"random_{kind}"):
            cases += generated_cases(kind, range(options.seed, options.seed + count), options.charts)
    cases = [case for case in cases if re.search(options.only, case.name)][:: options.every]
    version = subprocess.check_output([options.helm, "version", "--template={{.Version}}"], text=True)
    comparison = Comparison(str(options.tool.resolve()), options.helm, version, options.notes)
    failed = 0
    for case, difference in comparison.differences(cases):
        failed += 1
        report = f"FAIL {case.name}" + (f"\n{difference}\n" if options.diff else "")
        print(report.encode(errors="backslashreplace").decode(), flush=True)
    print(f"{len(cases) - failed} passed, {failed} failed, beside Helm {version}")
    return 0 if cases and not failed else 1


if __name__ == "__main__":
    sys.exit(main())
