"""Takes a release through pyhelm3, and prints what it saw. Arguments: a chart, a namespace and a repository's URL."""

import asyncio
import json
import sys

from pyhelm3 import Client, Error


async def main(path, namespace, repository):
    client, seen = Client(), {"errors": []}
    command, chart = client._command, await client.get_chart(path)
    first = await client.install_or_upgrade_release("web", chart, namespace=namespace, wait=True, atomic=True)
    seen["no diff"] = await first.release.simulate_upgrade(chart)
    seen["upgrade diff"] = await first.release.simulate_upgrade(chart, {"text": "two"})
    second = await first.release.upgrade(chart, {"text": "two"})
    seen["values"] = await second.values()
    seen["maintainer"] = str((await (await second.refresh()).chart_metadata()).maintainers[0].url)
    seen["rollback diff"] = await second.release.simulate_rollback(1)
    third = await second.release.rollback(1)
    seen["revisions"] = [each.revision for each in (first, second, third)]
    seen["releases"] = [release.name for release in await client.list_releases(namespace=namespace)]
    await client.uninstall_release("web", namespace=namespace)
    for failing in (
        client.template_resources(chart, "web", {"refuse": True}),
        client.install_or_upgrade_release("web", chart, {"refuse": True}, namespace=namespace),
        command.diff_upgrade("web", path, {"maps": "no list"}, namespace=namespace),
        client.get_chart("absent", repo=repository),
        client.get_chart("hello", repo=repository, version="9.0.0"),
        client.get_current_revision("web", namespace=namespace),
    ):
        try:
            await failing
        except Error as error:
            seen["errors"].append(type(error).__name__)
    print(json.dumps(seen))


asyncio.run(main(*sys.argv[1:]))
