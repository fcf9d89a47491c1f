"""A service that installs charts for its callers, several at once, and labels everything with its tenant.

Each line of standard input is a job in JSON: `name`, `tenant`, `chart` (a .tgz in base64) and `kubeconfig` (its text).
Each line of standard output is a reply. A kubeconfig can name programs to run, so callers must be trusted.
"""

import asyncio
import base64
import json
import sys

import charthouse


async def serve(job: dict[str, str]) -> None:
    reply: dict[str, object]
    try:
        chart = await asyncio.to_thread(charthouse.Chart.load, base64.b64decode(job["chart"]))
        async with await charthouse.AsyncCluster.connect(kubeconfig_text=job["kubeconfig"]) as cluster:
            labels = {"tenant": job["tenant"]}
            outcome = await cluster.upgrade(chart, job["name"], install=True, labels=labels, common_labels=labels)
        reply = {"changes": [f"{change.object} {change.action}" for change in outcome.changes]}
    except charthouse.Error as error:
        reply = {"error": error.code, "message": error.message, "retryable": error.retryable}
    print(json.dumps({"name": job["name"]} | reply), flush=True)


async def main() -> None:
    async with asyncio.TaskGroup() as jobs:
        while line := await asyncio.to_thread(sys.stdin.readline):
            jobs.create_task(serve(json.loads(line)))


asyncio.run(main())
