"""The C and Go packages, and the examples, on a real cluster."""

import base64
import json
import subprocess
import sys
from pathlib import Path

import pytest
from clients import Program

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
BUILT = ROOT / "target/stage/programs"


@pytest.fixture
def program(kubeconfig):
    return lambda name: Program(BUILT / name, kubeconfig)


def test_c(program, helm):
    assert program("cluster-c").ok(HERE / "chart") == "ok\n"
    statuses = {release["name"]: release["status"] for release in helm.json("list")}
    assert statuses == {"web": "deployed", "cancelled": "failed", "freed": "failed"}


def test_go(program):
    result = program("cluster-go")("-test.v", "-test.run=Cluster", cwd=ROOT / "bindings/go")
    assert result.returncode == 0 and "--- PASS: TestCluster" in result.stdout, result.stdout + result.stderr


def test_the_installer(program, kubectl):
    assert program("installer").ok().endswith("revision 1 is deployed\n")
    assert program("installer").fails("-timeout=8s", "image=never-ready").startswith("rolled back: ")
    assert (
        kubectl.json("get", "deployment", "agent")["spec"]["template"]["spec"]["containers"][0]["image"] == "nginx:1.27"
    )


def test_the_addon(program, kubectl, namespace):
    kubectl.ok("create", "poddisruptionbudget", "dns", "--selector=a=b", "--min-available=1")
    assert program("addon").fails().startswith("someone else has installed the add-on: ")
    kubectl.ok("delete", "poddisruptionbudget", "dns")
    assert program("addon").ok() == f"absent\npolicy/v1 PodDisruptionBudget {namespace}/dns created\n"
    assert program("addon").ok().startswith("unchanged\n")


def test_the_service(kubeconfig, kubectl):
    archive = subprocess.run(["tar", "-cz", "-C", HERE, "chart"], capture_output=True, check=True).stdout
    job = {"tenant": "blue", "chart": base64.b64encode(archive).decode(), "kubeconfig": kubeconfig.read_text()}
    jobs = [job | {"name": "a"}, job | {"name": "b"}, job | {"name": "c", "chart": ""}]
    output = Program(sys.executable, kubeconfig).ok(
        ROOT / "examples/python/service.py", input="".join(json.dumps(job) + "\n" for job in jobs)
    )
    replies = {reply["name"]: reply for reply in map(json.loads, output.splitlines())}
    assert (len(replies["a"]["changes"]), replies["c"]["error"]) == (3, "invalid_archive")
    assert len(kubectl.json("get", "configmaps,services,pods", "--selector=tenant=blue")["items"]) == 6
