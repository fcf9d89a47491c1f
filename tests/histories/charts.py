"""Writes the variants of chart/: `app`, to which `+crds` adds the CRD in crds/, and `+noise` a large file."""

import base64
import json
import shutil
from pathlib import Path
from random import Random

from place import Place

NOISE = base64.b64encode(Random(0).randbytes(20_000))


def definition(place: Place) -> dict:
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"crates.{place.group}"},
        "spec": {
            "group": place.group,
            "scope": "Namespaced",
            "names": {"kind": "Crate", "plural": "crates"},
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
        },
    }


def write_chart(home: Path, variant: str, place: Place) -> Path:
    folder = home / variant
    if not folder.exists():
        shutil.copytree(Path(__file__).with_name("chart"), folder)
        crd = folder / ("crds/crates.json" if "+crds" in variant else "crates.json")
        crd.parent.mkdir(exist_ok=True)
        crd.write_text(json.dumps(definition(place)))
        if "+noise" in variant:
            (folder / "noise.txt").write_bytes(NOISE)
    return folder
