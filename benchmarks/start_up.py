"""What starting costs with nothing set up: the modules that `serve` loads, their memory and their processor time.

Run `python benchmarks/start_up.py [CHECKOUT...]`, with the `test` extra. Name other checkouts to compare with them.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

RUNS = 7
START = """
import django, json, sys, time
django.setup()
import botadmin.urls, botadmin.management.commands.serve
seconds, names = time.process_time(), list(sys.modules)
import psutil
print(json.dumps({"names": names, "seconds": seconds, "bytes": psutil.Process().memory_info().rss}))
"""


def start(checkout: Path) -> dict:
    with tempfile.TemporaryDirectory() as home:
        env = {"SLOTSHEET_HOME": home, "DJANGO_SETTINGS_MODULE": "botadmin.settings", "PYTHONPATH": str(checkout)}
        return json.loads(subprocess.check_output([sys.executable, "-c", START], cwd=checkout, env=os.environ | env))


def main() -> None:
    checkouts = [Path(name).resolve() for name in sys.argv[1:]] or [Path(__file__).resolve().parents[1]]
    rounds = [[start(checkout) for checkout in checkouts] for _ in range(RUNS + 1)][1:]  # the first one compiles
    first: set[str] = set()
    for checkout, runs in zip(checkouts, zip(*rounds, strict=True), strict=True):
        packages = {name.partition(".")[0] for name in runs[0]["names"]}
        first = first or packages
        size, seconds = (median(run[figure] for run in runs) for figure in ("bytes", "seconds"))
        print(f"{checkout.name}: {len(runs[0]['names'])} modules, {size / 2**20:.1f} MiB, {seconds:.2f} s")
        print("  packages that the first does not load:", sorted(packages - first))


if __name__ == "__main__":
    main()
