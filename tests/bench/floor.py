"""Times whole runs of `charthouse template` beside a process that only inflates the same archive.

Usage: floor.py MEASURER FLOOR CHARTHOUSE CHARTS
"""

import statistics
import sys
from pathlib import Path

from template import NAMED, find_charts, in_turns, makes_keys

measurer, floor, tool, charts = sys.argv[1:]
ratios = []
print("template, against starting a process and inflating the archive")
for name, path in find_charts(Path(charts)).items():
    command = [tool, "template", "r", str(path), "--kube-version", "1.34.0"]
    if path.is_dir() or makes_keys(command):
        continue
    ours, least = in_turns(measurer, 21 if NAMED.search(name) else 3, (3, command), (3, [floor, str(path)]))
    ratios.append(ours.milliseconds / least.milliseconds)
    if NAMED.search(name):
        print(f"  {name:48} floor {least.milliseconds:5.2f} ms   ours {ours.milliseconds:5.2f} ms")
print(f"Charts that make no key: {statistics.geometric_mean(ratios):.2f}x the floor (geometric mean of {len(ratios)})")
