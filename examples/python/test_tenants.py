from pathlib import Path

import charthouse
import pytest
from tenants import synchronise

CHART = charthouse.Chart.load(Path(__file__).parents[1] / "charts/hello")


@pytest.fixture
def cluster():
    with charthouse.Cluster.in_memory() as cluster:
        synchronise(cluster, CHART, {"blue": "1", "green": "1"})
        yield cluster


def image_of(cluster, tenant):
    return cluster.object("Deployment", "site-hello", tenant)["spec"]["template"]["spec"]["containers"][0]["image"]


def test_only_what_changes_is_deployed(cluster):
    assert synchronise(cluster, CHART, {"blue": "1", "green": "2"}) == {"blue": "unchanged", "green": "deployed"}
    assert image_of(cluster, "green") == "nginx:2"


def test_a_version_that_does_not_start_is_rolled_back(cluster):
    cluster.fail("wait", image="nginx:2")
    assert synchronise(cluster, CHART, {"blue": "2", "green": "3"}) == {"blue": "rolled back", "green": "deployed"}
    assert image_of(cluster, "blue") == "nginx:1"


def test_one_tenants_trouble_does_not_stop_the_next(cluster):
    cluster.fail("request", namespace="blue", verb="write")
    assert synchronise(cluster, CHART, {"blue": "2", "green": "2"}) == {"blue": "forbidden", "green": "deployed"}


def test_only_our_own_releases_are_removed(cluster):
    cluster.install(CHART, "theirs", namespace="green")
    assert synchronise(cluster, CHART, {"blue": "1"}) == {"blue": "unchanged", "green": "removed"}
    assert [release.name for release in cluster.list(namespace="green")] == ["theirs"]
