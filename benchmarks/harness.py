"""What the benchmarks share: data, clocks, peers and the printed table."""

import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

DATA = Path(os.environ.get("CONNOTE_DATA", Path(__file__).parents[2] / "shared" / "data"))


def run_parts(*parts):
    """The rows of each part that the command line names; by default, of all."""
    by_name = {part.__name__: part for part in parts}
    if unknown := set(sys.argv[1:]) - by_name.keys():
        sys.exit(f"No part {', '.join(unknown)}. The parts are {', '.join(by_name)}.")
    return (by_name[name]() for name in sys.argv[1:] or by_name)


def best_time(function, repeats=3):
    """The shortest wall time of several calls, in seconds."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)


# A child starts with its parent's peak memory, so a small process has to stand between.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def run_process(*command):
    """Run a program to its end; return its wall seconds and peak resident megabytes."""
    printed = subprocess.check_output([sys.executable, "-S", "-c", _MEASURE, *map(str, command)])
    seconds, peak = map(float, printed.split())
    return seconds, peak / (2**20 if sys.platform == "darwin" else 2**10)


def run_r(packages, code):
    """The numbers that R code prints with `cat`, or None if R or one of the packages is absent."""
    if not shutil.which("Rscript"):
        return None
    wanted = ", ".join(f'"{package}"' for package in packages)
    load = f"for (p in c({wanted})) if (!require(p, character.only = TRUE)) quit(status = 9)\n"
    done = subprocess.run(["Rscript", "-"], input=load + code, text=True, capture_output=True)
    if done.returncode == 9:
        return None
    if done.returncode:
        raise RuntimeError(done.stderr)
    return [float(number) for number in done.stdout.strip().splitlines()[-1].split()]


@dataclass
class Timing:
    """One task, timed for a peer and for connote in the same run. No peer time: not installed."""

    task: str
    peer: str
    peer_seconds: float | None
    seconds: float
    target: float | None = None

    def cells(self):
        absent = self.peer_seconds is None
        return {
            "Task": self.task,
            "Peer": self.peer,
            "Peer, s": "not installed" if absent else figure(self.peer_seconds),
            "connote, s": figure(self.seconds),
            "Ratio": "" if absent else figure(self.peer_seconds / self.seconds),
            "Target": "" if self.target is None else f"{self.target:,g}",
        }


def figure(number):
    return f"{number:,.0f}" if abs(number) >= 100 else f"{number:.3g}"


def print_table(rows):
    """Print Timings, or dicts with the same keys, as Markdown, each row as soon as it is known."""
    for number, row in enumerate(rows):
        cells = row.cells() if isinstance(row, Timing) else row
        if number == 0:
            print("\n| " + " | ".join(cells) + " |\n|" + "---|" * len(cells))
        texts = (figure(cell) if isinstance(cell, float) else str(cell) for cell in cells.values())
        print("| " + " | ".join(texts) + " |", flush=True)
