"""What every benchmark shares: clocks, memory meters and the row that it reports."""

import os
import subprocess
import sys
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from time import perf_counter
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    megabytes: float


@dataclass(frozen=True)
class Row:
    """A job beside its baseline. Give `at_least` for a speed-up, or `at_most` for a multiple of its time."""

    job: str
    ours: Cost
    baseline: str
    theirs: Cost
    at_least: float | None = None
    at_most: float | None = None

    def cells(self) -> list[str]:
        slower = self.ours.seconds / self.theirs.seconds
        if self.at_least:
            ratio, aim, met = (
                f"{_short(1 / slower)}× as fast",
                f"≥ {self.at_least:g}",
                1 / slower >= self.at_least,
            )
        else:
            ratio = f"{_short(slower)}× the time" if slower >= 0.95 else f"{_short(1 / slower)}× as fast"
            aim, met = "", True
            if self.at_most:
                aim, met = f"≤ {self.at_most:g}", slower <= self.at_most
        return [self.job, self.baseline, ratio, aim if met else f"{aim}, missed", _short(self.ours.megabytes)]


def _short(number: float) -> str:
    return f"{number:,.0f}" if number >= 10 else f"{number:.1f}"


def call(job: Callable[[], object], repeats: int = 3, *, memory: bool = True) -> Cost:
    """The quickest of several calls, and the most that one more call allocates."""
    times = []
    for _ in range(repeats):
        start = perf_counter()
        job()
        times.append(perf_counter() - start)
    if not memory:
        return Cost(min(times), 0)
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return Cost(min(times), peak / 1e6)


# A child's peak memory starts at its parent's, so a small process in between starts it.
_METER = """
import os, subprocess, sys, time
start = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss * (1e-6 if sys.platform == "darwin" else 1024e-6))
sys.exit(os.waitstatus_to_exitcode(status))
"""


def python(*arguments: object, repeats: int = 3) -> Cost:
    """The quickest of several whole Python processes, and its peak resident memory."""
    command = [sys.executable, "-c", _METER, sys.executable, *map(str, arguments)]
    # Users' processes read cached bytecode, so these must too.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    costs = []
    for _ in range(repeats):
        done = subprocess.run(command, capture_output=True, text=True, env=environment)
        if done.returncode:
            raise RuntimeError(done.stderr)
        costs.append(Cost(*map(float, done.stdout.split())))
    return min(costs)


def command(*arguments: object, repeats: int = 3) -> Cost:
    """The same for the betastar command."""
    return python("-m", "betastar", *arguments, repeats=repeats)
