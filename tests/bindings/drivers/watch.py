"""Watches the drift of releases, and prints each as it comes. Usage: watch.py NAMESPACE/NAME..."""

import asyncio
import sys

import charthouse


async def watch(cluster, release):
    namespace, name = release.split("/")
    async for drift in cluster.watch_drift(name, namespace=namespace):
        print(release, drift.object.kind, drift.kind, flush=True)


async def main():
    cluster = await charthouse.AsyncCluster.connect()
    await asyncio.gather(*(watch(cluster, release) for release in sys.argv[1:]))


asyncio.run(main())
