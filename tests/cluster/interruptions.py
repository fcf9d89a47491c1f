"""Stopping a command at a chosen moment."""

import itertools
import signal
import threading

from clients import eventually

SHORT_LEASE = "--lease=3s"
QUICK_RETRIES = "--retry-interval=10ms"


def signal_at(proxy, charthouse, args, is_due, number=signal.SIGKILL):
    """Starts a command and signals it at the first request that is due. That request still takes effect."""
    sent = threading.Event()

    def rule(request):
        if not sent.is_set() and is_due(request):
            process.send_signal(number)
            sent.set()

    with proxy.lock:
        proxy.rule = rule
        process = charthouse.using(proxy.kubeconfig).start(*args)
    eventually(lambda: sent.is_set() or process.poll() is not None)
    assert sent.is_set(), process.communicate()
    return process


def nth_write(count):
    writes = itertools.count(1)
    return lambda request: request.is_write and not request.is_heartbeat and next(writes) == count


def kill_at_write(proxy, charthouse, count, *args):
    signal_at(proxy, charthouse, (*args, SHORT_LEASE), nth_write(count)).communicate()


def signal_when(charthouse, args, is_due, number):
    """Runs a command until the cluster is in some state."""
    with charthouse.start(*args, SHORT_LEASE) as process:
        eventually(lambda: is_due() or process.poll() is not None)
        assert process.poll() is None, process.communicate()
        process.send_signal(number)
        process.communicate()
