"""Runs the same jobs through the command and through each package."""

import hashlib
import io
import json

from packages import run


def job(chart, *layers, name="r", **limits):
    request = {"name": name, "kubeVersion": "1.34.0", "seed": 7, "includeCrds": True}
    return str(chart), request | {"values": layers, "limits": limits}


def outcome(code, manifest):
    return code, hashlib.sha256(manifest).hexdigest()


def by_command(charthouse, chart, request, folder):
    flags = ["template", request["name"], chart, "--include-crds"]
    flags += ["--kube-version", request["kubeVersion"], "--seed", request["seed"]]
    for index, layer in enumerate(request["values"]):
        if "map" in layer:
            (folder / f"{index}.json").write_text(json.dumps(layer["map"], ensure_ascii=False))
        flags += ["--set", layer["set"]] if "set" in layer else ["-f", layer.get("file", folder / f"{index}.json")]
    flags += [f"--limit={name}={value}" for name, value in request["limits"].items()]
    done = charthouse(*flags, text=False)
    if done.returncode == 0:
        return outcome("ok", done.stdout)
    return outcome(json.loads(charthouse(*flags, "--output=json").stdout)["error"]["code"], b"")


def by_driver(driver, jobs):
    lines = "".join(f"{chart}\t{json.dumps(request)}\n" for chart, request in jobs)
    output = io.BytesIO(run(*driver, input=lines.encode()))
    return [outcome(code.decode(), output.read(int(length))) for code, length in map(bytes.split, output)]
