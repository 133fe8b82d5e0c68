"""The command's own process: its threads, its signals and its memory."""

import os
import resource
import signal
import sys
from types import FrameType
from typing import Any

from scanner.parallel import resources

_RETRY_SECONDS = 0.05


def one_thread_per_process() -> None:
    """Keep JAX and BLAS to one thread, here and in workers. They read this when imported."""
    os.environ.update(resources.ONE_THREAD)


def peak_memory(workers: int) -> int:
    """Bytes: the peak of this process, plus that of the largest finished worker for each worker."""
    own, worker = map(resources.peak_memory, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return own + workers * worker


class Interruptions:
    """Inside this block, Ctrl-C and SIGTERM unwind the stack, then exit with 128 + the signal."""

    def __init__(self) -> None:
        self.received = 0

    def __enter__(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGALRM):
            signal.signal(number, self._interrupt)
        if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # not under nohup
            signal.signal(signal.SIGHUP, self._interrupt)
        sys.unraisablehook = self._retry

    def __exit__(self, *exception: object) -> None:
        # Whatever is propagating: compiled modules turn an interrupted import into other errors.
        if self.received:
            os._exit(128 + self.received)  # without waiting for threads to finish their tasks

    def _interrupt(self, number: int, frame: FrameType | None) -> None:
        self.received = self.received or number
        raise KeyboardInterrupt

    def _retry(self, unraisable: Any) -> None:
        """Python drops an exception raised in a finaliser or in a callback, such as JAX's."""
        if unraisable.exc_type is KeyboardInterrupt:
            signal.setitimer(signal.ITIMER_REAL, _RETRY_SECONDS)
        elif not self.received:
            sys.__unraisablehook__(unraisable)
