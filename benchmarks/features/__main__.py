"""python -m benchmarks.features [small] [large] [--only TEXT] [--no-peers]"""

import argparse
import contextlib
import json
import math
import os
import shlex
import sys
import tempfile
from pathlib import Path

from benchmarks.features.catalog import FEATURES
from benchmarks.features.inputs import write_inputs
from benchmarks.features.peers import R_LIMIT, peer_time
from benchmarks.harness import print_table, run_process


def time_code(code):
    """The call's best seconds, a whole script's that makes it once, and that script's peak MB."""
    seconds, peak = run_process(sys.executable, "-m", "benchmarks.features.worker", code)
    times = json.loads(Path("times.json").read_text())
    return min(times), seconds - sum(times[1:]), peak


def measure(feature, with_peers):
    call, script, peak = time_code(feature.code)
    command = ""
    if feature.command:
        command, used = run_process(sys.executable, "-m", "connote", *shlex.split(feature.command))
        peak = max(peak, used)
    peer, theirs = peer_time(feature.name, time_code) if with_peers else ("", "")
    return {
        "Feature": feature.name,
        "Call, s": call,
        "Script, s": script,
        "Command, s": command,
        "Peak MB": peak,
        "Peer": peer,
        "Peer, s": {None: "not installed", math.inf: f"over {R_LIMIT}"}.get(theirs, theirs),
    }


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("sizes", nargs="*", default=["small", "large"])
    parser.add_argument("--only", default="", help="time the features whose names hold this")
    parser.add_argument("--no-peers", action="store_true")
    options = parser.parse_args()
    os.environ["PYTHONPATH"] = str(Path(__file__).parents[2])
    chosen = [feature for feature in FEATURES if options.only.lower() in feature.name.lower()]
    for size in options.sizes:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            write_inputs(size)
            print_table(measure(feature, not options.no_peers) for feature in chosen)


main()
