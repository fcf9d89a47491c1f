"""The library inside a long-running process: forks, threads, small stacks and memory."""

import contextlib
import multiprocessing
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from charthouse import LimitError, Limits, TemplateError
from test_chart import chart_of


def on_a_small_stack(work):
    threading.stack_size(128 * 1024)
    try:
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(work).result()
    finally:
        threading.stack_size(0)


def nested(depth):
    values = {"end": True}
    for _ in range(depth - 1):
        values = {"a": values}
    return values


def test_forked_children_make_different_passwords():
    chart = chart_of("password: {{ randAlphaNum 32 }}")
    manifests = {chart.render().manifest}
    forking = multiprocessing.get_context("fork")
    results = forking.Queue()
    children = [forking.Process(target=lambda: results.put(chart.render())) for _ in range(4)]
    for child in children:
        child.start()
    manifests |= {results.get(timeout=60).manifest for _ in children} | {chart.render().manifest}
    for child in children:
        child.join()
    assert len(manifests) == 6


def test_eight_threads_share_a_chart():
    chart, names = chart_of("name: {{ .Release.Name }}"), [f"r{number}" for number in range(800)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda name: chart.render(name).objects[0].content["name"], names)) == names


def test_python_runs_while_a_render_waits(tmp_path):
    """The render reads a pipe that only this thread can fill, so holding the GIL would hang."""
    os.mkfifo(tmp_path / "values")
    with ThreadPoolExecutor(1) as pool:
        rendering = pool.submit(chart_of("a: {{ .Values.a }}").render, values=tmp_path / "values")
        with open(tmp_path / "values", "w") as pipe:
            pipe.write("a: 1")
        assert rendering.result().objects[0].content == {"a": 1}


@pytest.mark.parametrize(("call", "depth"), [("include", 1001), ("template", 1000)])
def test_deep_templates_on_a_small_stack(call, depth):
    template = """{{ define "d" }}{{ if gt . 1 }}{{ CALL "d" (sub . 1) }}{{ else }}end{{ end }}{{ end -}}
        at: {{ CALL "d" .Values.depth }}"""
    chart = chart_of(template.replace("CALL", call))
    assert on_a_small_stack(lambda: chart.render(set=f"depth={depth}").objects[0].content) == {"at": "end"}
    with pytest.raises(LimitError):
        on_a_small_stack(lambda: chart.render(set="depth=200000"))


def test_deep_values_on_a_small_stack():
    chart, text = chart_of("{{ toYaml (deepCopy .Values) }}"), "{a: " * 990 + "1" + "}" * 990
    assert on_a_small_stack(lambda: chart.render(values=nested(490)).objects[0].content) == nested(490)
    assert "a: 1" in on_a_small_stack(lambda: chart.render(values=text, limits=Limits(value_depth=1000)).manifest)
    for values in text, nested(600), nested(100_000):
        with pytest.raises(LimitError):
            on_a_small_stack(lambda values=values: chart.render(values=values))


def test_memory_is_flat():
    chart = chart_of("#" + "x" * 2000 + '\na: {{ required "no a" .Values.a }}')

    def resident_after(renders):
        for number in range(renders):
            with contextlib.suppress(TemplateError):
                assert chart.render(values={"a": 1} if number % 4 else None).objects
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")

    before = resident_after(1000)
    assert resident_after(10_000) - before < 1_000_000
