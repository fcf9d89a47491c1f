import json
import sys

from charthouse import Chart, Error, Limits, Values

for line in sys.stdin:
    path, text = line.split("\t")
    job = json.loads(text)
    layers = [getattr(Values, kind)(content) for layer in job["values"] for kind, content in layer.items()]
    try:
        rendered = Chart.load(path).render(
            job["name"],
            values=layers,
            kube_version=job["kubeVersion"],
            seed=job["seed"],
            include_crds=job["includeCrds"],
            limits=Limits(**job["limits"]),
        )
        code, manifest = "ok", rendered.manifest.encode(errors="surrogateescape")
    except Error as error:
        code, manifest = error.code, b""
    sys.stdout.buffer.write(f"{code} {len(manifest)}\n".encode() + manifest)
