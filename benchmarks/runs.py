"""Run a command as a user would, and measure it."""

import resource
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

MIRSCAN = Path(sys.executable).with_name("mirscan")
WEIGHTS = Path(__file__).with_name("weights")  # those that never saw the benchmark groups
POLL_SECONDS = 0.1


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float  # of all its processes
    memory: int  # the peak of the resident sizes, summed over its processes


def measure(*command: object, **options: object) -> Cost:
    cpu_before, started, memory = _children_cpu(), time.monotonic(), 0
    process = psutil.Popen([str(x) for x in command], **{"stdout": subprocess.DEVNULL} | options)
    while True:
        with suppress(psutil.NoSuchProcess):
            family = [process, *process.children(recursive=True)]
            memory = max(memory, sum(member.memory_info().rss for member in family))
        with suppress(psutil.TimeoutExpired):
            if code := process.wait(POLL_SECONDS):
                raise subprocess.CalledProcessError(code, command)
            return Cost(time.monotonic() - started, _children_cpu() - cpu_before, memory)


def _children_cpu() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
