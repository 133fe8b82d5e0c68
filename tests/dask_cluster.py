"""A real Dask scheduler and workers, each a process, on the loopback interface."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return outcome


class Cluster:
    def __init__(self, folder):
        self._folder = folder
        self._processes = []

    def __enter__(self):
        file = self._folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", file)

        def address():
            with suppress(OSError, ValueError):
                return json.loads(file.read_text())["address"]

        self.address = wait_until(address)
        return self

    def __exit__(self, *_):
        for process in self._processes:
            process.kill()
            process.wait()

    def add_worker(self, *options):
        """With no nanny, so that a killed worker stays dead."""
        return self._start("worker", self.address, "--nthreads", "1", "--no-nanny", *options)

    def _start(self, role, *options):
        settings = {
            "PYTHONPATH": str(Path(__file__).parent),
            "PJRT_NPROC": "1",
            "DASK_TEMPORARY_DIRECTORY": str(self._folder),
        }
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *LOOPBACK, *options]
        with open(self._folder / f"{role}{len(self._processes)}.log", "w") as log:
            process = subprocess.Popen(
                command, env=os.environ | settings, cwd=self._folder, stdout=log, stderr=log
            )
        self._processes.append(process)
        return process
