"""Each test runs on each platform in PLATFORMS, with the packages in PACKED."""

import pytest
from machines import chosen_targets, machine_for


@pytest.fixture(scope="session", params=chosen_targets(), ids=lambda target: target.name)
def machine(request):
    with machine_for(request.param) as machine:
        yield machine


@pytest.fixture(scope="session")
def command(machine, tmp_path_factory):
    return machine.unpack("charthouse", tmp_path_factory.mktemp("command")) / machine.target.command


def pytest_configure(config):
    config.addinivalue_line("markers", "only(names): the systems or platforms that have the behaviour")


def pytest_collection_modifyitems(items):
    def applies(item):
        only = item.get_closest_marker("only")
        target = item.callspec.params["machine"]
        return not only or target.system in only.args or target.name in only.args

    items[:] = filter(applies, items)
