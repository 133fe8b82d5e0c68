"""Local worker processes, and the program that each of them runs.

A worker is a fresh interpreter with a connection of its own. Forking would hang JAX, and
`multiprocessing` would run the caller's script again.

loky would break a promise of docs/clusters.md: that a worker which is killed ends the scan with an
error. loky 3.6 hangs when a worker is killed as it starts, because the parent goes on writing the
model to a pipe that it holds open itself. It can also hang on a worker that dies while it sends a
result of more than 64 kB, since all workers share one pipe.
"""

import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from multiprocessing.connection import Connection, Pipe
from queue import SimpleQueue
from typing import Any

from scanner.errors import MirscanError
from scanner.parallel.resources import ONE_THREAD

# Workers leave the GPU to the main process.
WORKER_ENVIRONMENT = ONE_THREAD | {"JAX_PLATFORMS": "cpu"}

TASKS_PER_WORKER = 3  # in flight: enough that one slow task does not leave the others idle


def in_order(
    futures: Iterable[Any], workers: Callable[[], int], result: Callable[[Any], Any]
) -> Iterator[Any]:
    """The result of each of a lazy series of futures, with only a few per worker in flight."""
    pending: deque[Any] = deque()
    try:
        for future in futures:
            pending.append(future)
            while len(pending) >= TASKS_PER_WORKER * workers():
                yield result(pending.popleft())
        while pending:
            yield result(pending.popleft())
    finally:
        for future in pending:
            future.cancel()


class Pool:
    """Workers that share a queue of tasks. A thread of this process waits on each.

    Two start at once. The others, up to `size`, start when there is a task for each.
    """

    def __init__(self, size: int, setup: bytes) -> None:
        """`setup` is the pickled context, with the function that warms a worker up or None."""
        self._jobs: SimpleQueue[tuple[Future[Any], bytes] | None] = SimpleQueue()
        self._workers: list[_Worker] = []
        self._unfinished: set[Future[Any]] = set()
        self._setup = setup
        self.size = size
        self._grow(2)

    def submit(self, function: Callable[[Any, Any], Any], task: object) -> Future[Any]:
        future: Future[Any] = Future()
        self._unfinished.add(future)
        future.add_done_callback(self._unfinished.discard)
        self._grow(len(self._unfinished))
        self._jobs.put((future, pickle.dumps((function, task), pickle.HIGHEST_PROTOCOL)))
        return future

    def close(self) -> None:
        """Kill the workers, whatever they are doing: they hold nothing that needs saving."""
        for worker in self._workers:
            worker.process.kill()
            self._jobs.put(None)
        for worker in self._workers:
            worker.process.communicate()
        self._workers.clear()

    def _grow(self, count: int) -> None:
        try:
            while len(self._workers) < min(count, self.size):
                self._workers.append(worker := _Worker())
                threading.Thread(target=self._feed, args=(worker,), daemon=True).start()
        except (OSError, RuntimeError) as error:
            self.close()
            raise MirscanError(f"cannot start a worker: {error}. Lower --threads") from error

    def _feed(self, worker: "_Worker") -> None:
        with worker.connection:
            started: Future[Any] = Future()
            worker.call(self._setup, started)
            for future, message in iter(self._jobs.get, None):
                if not future.set_running_or_notify_cancel():
                    continue
                if error := started.exception():
                    future.set_exception(error)
                else:
                    worker.call(message, future)


class _Worker:
    def __init__(self) -> None:
        self.connection, theirs = Pipe()
        search_path = os.pathsep.join(os.path.abspath(folder) for folder in sys.path)
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
                env=os.environ | WORKER_ENVIRONMENT | {"PYTHONPATH": search_path},
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                process_group=0,  # so that Ctrl-C reaches the main process alone
            )

    def call(self, message: bytes, future: Future[Any]) -> None:
        try:
            self.connection.send_bytes(message)
            result, error = self.connection.recv()
        except (EOFError, OSError):
            result, error = None, self._cause_of_death()
        except Exception as unpickling_error:
            result, error = None, unpickling_error
        if error is None:
            future.set_result(result)
        else:
            future.set_exception(error)

    def _cause_of_death(self) -> MirscanError:
        self.process.kill()
        status = self.process.wait()
        if status == -signal.SIGKILL:
            return MirscanError(
                "a worker process was killed, probably for lack of memory. "
                "Lower --threads, or give the job more memory"
            )
        cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        return MirscanError(f"a worker process died before it had finished ({cause})")


def _serve(connection: Connection) -> None:
    """Answer the setup and then each task, with a result and an exception, one of them None."""
    context, ready = None, False
    while True:
        message = connection.recv_bytes()
        try:
            if ready:
                function, task = pickle.loads(message)
                reply = pickle.dumps((function(context, task), None), pickle.HIGHEST_PROTOCOL)
            else:
                context, warm_up = pickle.loads(message)
                if warm_up is not None:
                    warm_up(context)
                reply, ready = pickle.dumps((None, None)), True
        except Exception as error:
            error.add_note(f"In a worker process:\n{traceback.format_exc()}")
            reply = pickle.dumps((None, error))
        connection.send_bytes(reply)


def _exit_with_parent() -> None:
    """The parent never writes to this pipe, and however it ends, the system closes it."""
    os.read(0, 1)
    os._exit(0)


if __name__ == "__main__":
    gc.set_threshold(200_000)  # frequent collections would add a third to the imports
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    try:
        _serve(Connection(int(sys.argv[1])))
    except (EOFError, OSError):
        os._exit(0)
