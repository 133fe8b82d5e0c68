"""Where tasks run: in this process, in local workers, or on a Dask cluster."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from typing import Any, Protocol, Self, TypeVar

from scanner.errors import UsageError
from scanner.parallel.processes import Pool, in_order

Task = TypeVar("Task")
Result = TypeVar("Result")
WarmUp = Callable[[Any], object]

MAX_THREADS = 1024
PARALLEL_BASES = 2_000_000  # fewer are scanned in about the time that a worker takes to start
# Each worker spends seconds on its start. Unless the user asks for workers, threads do a job of up
# to this size: they cannot share the folding, but need a quarter less CPU and half the memory.
UNASKED_BASES = 80_000_000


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
    if threads is None:
        threads = available_cpus()
    if not 1 <= threads <= MAX_THREADS:
        raise UsageError(f"threads must be from 1 to {MAX_THREADS}, not {threads}")
    if scheduler is None:
        return LocalExecutor(context, threads)
    try:
        from scanner.parallel.dask import DaskExecutor
    except ModuleNotFoundError as error:
        raise UsageError("a scheduler needs Dask: pip install 'mirscan[dask]'") from error
    return DaskExecutor(context, threads, scheduler)


def available_cpus() -> int:
    """As limited by CPU affinity and by a container's quota."""
    from joblib import cpu_count

    return min(cpu_count(), MAX_THREADS)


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
        self.threads = threads
        self._context = context
        self._pool: Pool | None = None

    def map(
        self, function: Callable[[Any, Task], Result], tasks: Iterable[Task]
    ) -> Iterator[Result]:
        pool = self._pool
        if pool is None:
            return map_on_threads(partial(function, self._context), tasks, self.threads)
        futures = (pool.submit(function, task) for task in tasks)
        return in_order(futures, lambda: self.threads, lambda future: future.result())

    def scale_up(self, warm_up: WarmUp | None = None) -> None:
        if self._pool is None and self.threads > 1:
            self._pool = Pool(self.threads, pickle.dumps((self._context, warm_up)))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool is not None:
            self._pool.close()
            self._pool = None
