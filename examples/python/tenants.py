"""The release logic of a service that gives each tenant a site. test_tenants.py tests it with no cluster."""

from collections.abc import Mapping

import charthouse

LABEL = "tenant-site"


def synchronise(cluster: charthouse.Cluster, chart: charthouse.Chart, versions: Mapping[str, str]) -> dict[str, str]:
    """Makes each tenant's site run its version, removes the sites of others, and says what became of each."""
    report = {tenant: _deploy(cluster, chart, tenant, version) for tenant, version in versions.items()}
    for release in cluster.list(all_namespaces=True, selector=LABEL):
        if release.namespace not in versions:
            cluster.uninstall(release.name, namespace=release.namespace)
            report[release.namespace] = "removed"
    return report


def _deploy(cluster: charthouse.Cluster, chart: charthouse.Chart, tenant: str, version: str) -> str:
    try:
        outcome = cluster.upgrade(
            chart,
            "site",
            namespace=tenant,
            values={"image": {"tag": version}},
            labels={LABEL: "true"},
            install=True,
            create_namespace=True,
            skip_unchanged=True,
            rollback_on_failure=True,
        )
    except charthouse.Error as error:
        return "rolled back" if error.outcome and error.outcome.rolled_back else error.code
    return "unchanged" if outcome.reason == "unchanged" else "deployed"
