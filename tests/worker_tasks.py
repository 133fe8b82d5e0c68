"""Tasks that tests send to other processes."""

import os
import signal
import sys
import time
from pathlib import Path

from scanner.errors import DataError


def scaled(context, task):
    time.sleep(0.01 * (task % 3))  # so that tasks finish out of order
    return context["factor"] * task


def calls_so_far(context, task):
    time.sleep(0.02)
    context["calls"] = context.get("calls", 0) + 1
    return os.getpid(), context["calls"]


def warm_up(context):
    context["warm"] = True


def surroundings(context, task):
    return context.get("warm"), os.environ["PJRT_NPROC"], "jax" in sys.modules


def refuse(context, task=None):
    raise DataError(f"bad task {task}")


def die(context, task=None):
    os.kill(os.getpid(), signal.SIGKILL)


def die_once(context, task):
    marker = Path(context["folder"]) / "died"
    if task == 10 and not marker.exists():
        marker.touch()
        die(context)
    return scaled(context, task)


def sleep(context, seconds):
    time.sleep(seconds)
