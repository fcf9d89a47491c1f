"""Prints the seconds of one batch through Python. Usage: batch.py CHART COUNT"""

import sys
import time

from charthouse import Chart, Rendered, RenderRequest

chart = Chart.load(sys.argv[1])
requests = [RenderRequest(name=f"r{number}", set=f"nameOverride=n{number}") for number in range(int(sys.argv[2]))]
chart.render_many(requests[:1])  # Templates are compiled on first use.
start = time.perf_counter()
results = chart.render_many(requests)
print(time.perf_counter() - start)
assert all(isinstance(result, Rendered) for result in results)
