"""Every surface gives the command's bytes for each chart in CHARTS, with its defaults and with each values file."""

import os
from pathlib import Path

import pytest
from surfaces import by_command, by_driver, job


@pytest.fixture(scope="module")
def jobs():
    charts = sorted(Path(os.environ["CHARTS"]).resolve().glob("*/chart.tgz"))
    assert charts, "CHARTS holds no */chart.tgz"
    with_values = [job(chart, {"file": str(file)}) for chart in charts for file in sorted(chart.parent.glob("*.yaml"))]
    return [job(chart) for chart in charts] + with_values


@pytest.fixture(scope="module")
def expected(jobs, charthouse, tmp_path_factory):
    folder = tmp_path_factory.mktemp("values")
    outcomes = [by_command(charthouse, *given, folder) for given in jobs]
    assert sum(code == "ok" for code, _ in outcomes) > len(jobs) / 2
    return outcomes


def test_a_surface_agrees_with_the_command(driver, jobs, expected):
    outcomes = zip(jobs, by_driver(driver, jobs), expected, strict=True)
    assert [(given, got, wanted) for given, got, wanted in outcomes if got != wanted] == []
