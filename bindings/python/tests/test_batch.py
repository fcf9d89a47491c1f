"""Many renders in one call."""

import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from charthouse import Limits, OperationError, Rendered, RequestError
from test_chart import chart_of
from test_hosting import nested

NEEDS_A = '{name: {{ .Release.Name }}, a: {{ required "no a" .Values.a }} }'
SLOW = "{{ range until 100000 }}{{ end }}a: {{ .Values.a }}"


@pytest.mark.parametrize("threads", [None, 1, 1000])
def test_a_batch_gives_what_single_renders_give(threads):
    count = 200 * os.cpu_count()  # Enough for three parts.
    chart, requests = chart_of(NEEDS_A), [{"name": f"r{number}", "values": {"a": number}} for number in range(count)]
    assert chart.render_many(iter(requests), threads=threads) == [chart.render(**request) for request in requests]
    assert chart.render_many([], threads=threads) == []


def test_a_failure_is_the_result_of_its_request_alone():
    faulty = [{}, {"values": {"a": object()}}, {"revision": "one"}, {"values": nested(600)}]
    *failures, last = chart_of(NEEDS_A).render_many([*faulty, {"set": "a=1"}])
    assert [error.code for error in failures] == [
        "chart_refused",
        "invalid_values",
        "invalid_request",
        "limit_exceeded",
    ]
    assert failures[0].diagnostics[0].file == "app/templates/t.yaml"
    assert last.objects[0].content == {"name": "release-name", "a": 1}


def test_a_mistake_in_the_call_raises():
    with pytest.raises(TypeError, match="nmae"):
        chart_of(NEEDS_A).render_many([{"nmae": "web"}])
    with pytest.raises(RequestError):
        chart_of(NEEDS_A).render_many([], threads=-1)


def test_every_thread_has_the_stack_for_the_deepest_values():
    request = {"values": "{a: " * 990 + "1" + "}" * 990, "limits": Limits(value_depth=1000)}
    results = chart_of("{{ toYaml (deepCopy .Values) }}").render_many([request] * 8)
    assert all("a: 1" in rendered.manifest for rendered in results)


def test_no_thread_is_left():
    before = set(os.listdir("/proc/self/task"))
    chart_of(SLOW).render_many([{}] * 8)
    # The kernel lists a thread for a moment after it is joined.
    deadline = time.monotonic() + 30
    while set(os.listdir("/proc/self/task")) - before:
        assert time.monotonic() < deadline


def render_interrupted(folder, interrupt, **options):
    """The first render reads a pipe, so `interrupt` comes while that one runs. The last would wait for ever."""
    first, last = folder / "first", folder / "last"
    os.mkfifo(first)
    os.mkfifo(last)

    def feed():
        with open(first, "w") as pipe:
            interrupt()
            pipe.write("a: 1")

    with ThreadPoolExecutor(1) as pool:
        pool.submit(feed)
        return chart_of(SLOW).render_many([{"values": first}, *[{}] * 5000, {"values": last}], threads=1, **options)


def test_an_event_cancels_and_keeps_what_has_begun(tmp_path):
    cancel = threading.Event()
    first, *_, last = render_interrupted(tmp_path, cancel.set, cancel=cancel)
    assert isinstance(first, Rendered)
    assert (type(last), last.code) == (OperationError, "cancelled")
    assert chart_of(SLOW).render_many([{}], cancel=cancel)[0].code == "cancelled"


def test_ctrl_c_stops_a_batch(tmp_path):
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            render_interrupted(tmp_path, lambda: os.kill(os.getpid(), signal.SIGINT))
    finally:
        signal.signal(signal.SIGINT, previous)
