"""Where tasks run: in this process, in local workers, or on a Dask cluster."""

import logging
import pickle
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from typing import Any, Protocol, Self, TypeVar

from scanner.arguments import whole_number
from scanner.errors import UsageError
from scanner.parallel.processes import Pool, in_order
from scanner.parallel.resources import available_cpus, check_device, memory_limit, room_for

log = logging.getLogger(__name__)

Task = TypeVar("Task")
Result = TypeVar("Result")
WarmUp = Callable[[Any], object]

MAX_THREADS = 1024
PARALLEL_BASES = 2_000_000  # fewer are scanned in about the time that a worker takes to start
# Unless the user asks for workers, threads do a job of up to this size, divided by the CPUs. They
# start at once and need half the memory, but wait on each other for Python's global lock.
UNASKED_BASES = 160_000_000
WORKER_BYTES = 600_000_000  # a fifth more than a published model needs, with JAX
THREAD_BYTES = 30_000_000  # a chunk and what its stages make of it


class Executor(Protocol):
    """Runs top-level functions of a context, which each worker gets once, and of a task."""

    threads: int  # local CPUs that may be used

    def map(
        self, function: Callable[[Any, Task], Result], tasks: Iterable[Task]
    ) -> Iterator[Result]:
        """`function(context, task)` for each task, in order, drawing only a few tasks ahead."""

    def scale_up(self, warm_up: WarmUp | None = None) -> None:
        """Say that the job is worth starting processes for. Each runs `warm_up(context)`."""

    def __enter__(self) -> Self: ...

    def __exit__(self, *_: object) -> None: ...


def open_executor(
    context: object, threads: int | None = None, scheduler: str | None = None
) -> Executor:
    """With no `threads`, use the CPUs that this job may use."""
    threads = valid_threads(threads)
    if scheduler is None:
        check_device()
        return LocalExecutor(context, threads)
    try:
        from scanner.parallel.dask import DaskExecutor
    except ModuleNotFoundError as error:
        raise UsageError("a scheduler needs Dask: pip install 'mirscan[dask]'") from error
    return DaskExecutor(context, threads, scheduler)


def valid_threads(threads: int | None) -> int:
    """With none given, the CPUs that this job may use."""
    if threads is None:
        return min(available_cpus(), MAX_THREADS)
    return whole_number("--threads", threads, 1, MAX_THREADS)


def workers_for(bases: int, threads: int | None) -> int:
    """How many processes to start for a scan of this many bases, or of as much work: 0, or 2 on."""
    if bases <= _most_on_threads(threads):
        return 0
    workers = _that_fit(min(valid_threads(threads), -(-bases // PARALLEL_BASES)))
    return workers if workers > 1 else 0


def bases_for_all_workers(threads: int | None) -> int:
    """Beyond this many, `workers_for` gives one answer."""
    return max(_most_on_threads(threads), PARALLEL_BASES * valid_threads(threads))


def _most_on_threads(threads: int | None) -> int:
    return max(PARALLEL_BASES, 0 if threads else UNASKED_BASES // valid_threads(None))


def _that_fit(wanted: int) -> int:
    workers = min(wanted, room_for(WORKER_BYTES))
    if workers < wanted:
        log.warning(
            f"a memory limit of {memory_limit() / 1e9:.1f} GB leaves room to work on "
            f"{workers} of {wanted} CPUs; each needs {WORKER_BYTES / 1e9:g} GB"
        )
    return workers


def map_on_threads(
    function: Callable[[Task], Result], tasks: Iterable[Task], threads: int
) -> Iterator[Result]:
    """The first task runs on the caller's thread, where Ctrl-C can stop what it compiles."""
    tasks = iter(tasks)
    yield from map(function, islice(tasks, None if threads == 1 else 1))
    pool = ThreadPoolExecutor(threads)
    try:
        futures = (pool.submit(function, task) for task in tasks)
        yield from in_order(futures, lambda: threads, lambda future: future.result())
    finally:
        pool.shutdown(wait=False)


class LocalExecutor:
    """Runs tasks on threads until `scale_up`, so that a small job starts no other."""

    def __init__(self, context: object, threads: int) -> None:
        self.threads = min(threads, room_for(THREAD_BYTES))
        self._context = context
        self._pool: Pool | None = None

    def map(
        self, function: Callable[[Any, Task], Result], tasks: Iterable[Task]
    ) -> Iterator[Result]:
        pool = self._pool
        if pool is None:
            return map_on_threads(partial(function, self._context), tasks, self.threads)
        futures = (pool.submit(function, task) for task in tasks)
        return in_order(futures, lambda: pool.size, lambda future: future.result())

    def scale_up(self, warm_up: WarmUp | None = None) -> None:
        if self._pool is None and (size := _that_fit(self.threads)) > 1:
            self._pool = Pool(size, pickle.dumps((self._context, warm_up)))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool is not None:
            self._pool.close()
            self._pool = None
