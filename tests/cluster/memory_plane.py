"""The cluster in memory, on loopback, with the same troubled images as node.py."""

import json
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

from kube_api import HOST

FAULTS = [
    {"at": "hook", "image": "exit-1"},
    {"at": "wait", "image": "exit-1"},
    {"at": "hang", "image": "never-ready"},
    {"at": "hang", "image": "endless"},
]


def start_in_memory(stack: ExitStack, program: str) -> Path:
    """Returns its kubeconfig; closing `stack` stops it."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    server = stack.enter_context(subprocess.Popen([program, json.dumps(FAULTS)], **pipes))
    kubeconfig = Path(stack.enter_context(tempfile.TemporaryDirectory()), "kubeconfig")
    cluster = {"server": f"http://{HOST}:{int(server.stdout.readline())}"}
    contexts = [{"name": "test", "context": {"cluster": "test"}}]
    config = {"current-context": "test", "clusters": [{"name": "test", "cluster": cluster}], "contexts": contexts}
    kubeconfig.write_text(json.dumps({"apiVersion": "v1", "kind": "Config"} | config))
    return kubeconfig
