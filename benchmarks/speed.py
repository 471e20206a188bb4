"""Time and peak memory of every feature, beside its peer: python benchmarks/speed.py [--limits] [NAME...]"""

import argparse
import logging
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from cases import CASES, LIMITS, OUT, TIF

HERE = Path(__file__).parent
COMMAND = [sys.executable, "-m", "bluegreen"]
PEERS = [os.environ.get("BLUEGREEN_PEERS_PYTHON", HERE.parent / ".venv-peers" / "bin" / "python"), HERE / "peers.py"]
INVEST = os.environ.get("BLUEGREEN_INVEST_PYTHON")  # it needs GDAL's own bindings, which pip cannot install alone
# A child's peak memory starts from its parent's, so a small parent starts the command and reports on it.
WATCHER = """import os, subprocess, sys
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
sys.exit(bool(status))"""


class Cost(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float


def clear():
    shutil.rmtree(OUT, ignore_errors=True)
    OUT.mkdir(parents=True)


def measure(program, line, given=()):
    """The better of two runs, unless one is long."""
    words, costs = [word.replace("TIF", str(TIF)).replace("OUT", str(OUT)).format(*given) for word in line.split()], []
    while len(costs) < 2 and sum(cost.seconds for cost in costs) < 15:
        clear()
        start = time.perf_counter()
        done = subprocess.run([sys.executable, "-S", "-c", WATCHER, *program, *words], capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"{words} failed:\n{done.stderr[-2000:]}")
        costs.append(Cost(time.perf_counter() - start, *map(float, done.stdout.split())))
    return min(costs)


def call(case, given):
    clear()
    start = time.perf_counter()
    case.api(*given)
    return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="Run only the features whose names begin so.")
    parser.add_argument("--limits", action="store_true", help="Run the largest inputs instead.")
    parser.add_argument("--no-peers", action="store_true")
    options = parser.parse_args()
    logging.disable()
    chosen = [name for name in (LIMITS if options.limits else CASES) if name.startswith(tuple(options.names) or "")]
    print(
        "| Feature | Size | Command, s | CPU, s | Memory, MB | API, s | 1 thread / all | Peer / ours: time, "
        "CPU, memory |"
    )
    print("| --- " * 8 + "|")
    for name in chosen:
        if options.limits:
            print(
                "| {} | | {:.1f} | {:.1f} | {:.0f} | | | |".format(name, *measure(COMMAND, LIMITS[name]())), flush=True
            )
            continue
        case = CASES[name]
        call(case, case.given(case.sizes[0]))  # compiles and imports
        for number, size in enumerate(case.sizes):
            given = case.given(size)
            own, api, threads, ratios = measure(COMMAND, case.command, given), call(case, given), "", ""
            if (
                number == 2
                and "--jobs"
                in subprocess.run(
                    [*COMMAND, *case.command.split("{")[0].split(), "--help"], capture_output=True, text=True
                ).stdout
            ):
                threads = f"{measure(COMMAND, case.command + ' --jobs 1', given).seconds / own.seconds:.1f}"
            peer = [INVEST, PEERS[1]] if case.peer.startswith("invest") else PEERS
            if case.peer and peer[0] and number < case.peer_sizes and not options.no_peers:
                ratios = ", ".join(
                    f"{theirs / ours:.1f}" for theirs, ours in zip(measure(peer, case.peer, given), own, strict=True)
                )
            cells = (
                name,
                f"{size} {case.unit}",
                f"{own.seconds:.1f}",
                f"{own.cpu:.1f}",
                f"{own.megabytes:.0f}",
                f"{api:.2f}",
                threads,
                ratios,
            )
            print("| " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    main()
