"""Run tasks on a Dask cluster. Tasks carry their own data, so no disk need be shared."""

import logging
import pickle
import time
import uuid
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from typing import Any, Self

from distributed import Client, Future, KilledWorker, WorkerPlugin, get_worker
from distributed.versions import VersionMismatchWarning

import scanner
from scanner.errors import MirscanError, UsageError
from scanner.parallel.processes import in_order

CONNECT_SECONDS = 10
NO_WORKER_SECONDS = 60  # long enough for a killed worker to be restarted
POLL_SECONDS = 1.0
HANG_UP_SECONDS = 0.5  # twice this may pass between Ctrl-C and the exit

_LOGGERS = ("distributed", "distributed.client")
_SAME_INSTALL = "install the same Python and mirscan on the scheduler and on every worker"
_OUR_NAMES = ["mirscan", "scanner"]  # Dask looks up a distribution, or in older releases a module


class DaskExecutor:
    """Dask runs the tasks of a lost worker again, and workers may join at any time."""

    def __init__(self, context: object, threads: int, address: str) -> None:
        self.threads = threads
        self._address = address
        self._name = f"mirscan-{uuid.uuid4().hex}"
        self._slots = 0
        self._counted_at = time.monotonic()
        self._empty_since: float | None = None
        with ExitStack() as stack:
            stack.enter_context(_quiet_dask())
            self._client = _connect(address)
            stack.callback(self._disconnect)
            with self._cluster_errors():
                while not self._count_slots():
                    time.sleep(POLL_SECONDS / 4)
                self._check_versions()
                self._install(context)
            self._cleanup = stack.pop_all()

    def map(self, function: Callable[[Any, Any], Any], tasks: Iterable[Any]) -> Iterator[Any]:
        futures = (self._submit(function, task) for task in tasks)
        return in_order(futures, self._workers, self._result)

    def scale_up(self, warm_up: Callable[[Any], object] | None = None) -> None:
        """The cluster's workers are running already."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def _check_versions(self) -> None:
        """By Dask's own report: code that we sent would crash another version of Python."""
        report: Any = self._client.get_versions(packages=_OUR_NAMES)
        machines = {"the scheduler": report["scheduler"]}
        machines |= {f"worker {address}": x for address, x in report["workers"].items()}
        wanted = _versions(report["client"])
        for where, machine in machines.items():
            for name, found in _versions(machine).items():
                _check_version(where, name, found, wanted[name])

    def _install(self, context: object) -> None:
        plugin = _Context(pickle.dumps(context))
        try:
            self._client.register_plugin(plugin, name=self._name)
        except OSError:  # a worker died while it was being sent
            self._client.register_plugin(plugin, name=self._name)

    def _submit(self, function: Callable[[Any, Any], Any], task: object) -> Future:
        # As bytes, or Dask would search the task for its own collections.
        job = pickle.dumps((function, task), pickle.HIGHEST_PROTOCOL)
        key = f"mirscan-{uuid.uuid4().hex}"
        with self._cluster_errors():
            return self._client.submit(_run, self._name, scanner.__version__, job, key=key)

    def _result(self, future: Future) -> Any:
        with self._cluster_errors():
            while True:
                try:
                    return future.result(POLL_SECONDS)
                except TimeoutError:
                    self._count_slots()

    def _workers(self) -> int:
        if time.monotonic() - self._counted_at > POLL_SECONDS:
            with self._cluster_errors():
                self._count_slots()
        return max(self._slots, 1)

    def _count_slots(self) -> int:
        """How many tasks the cluster can run at once. Gives up if that stays at none."""
        self._slots = sum(self._client.nthreads().values())
        self._counted_at = time.monotonic()
        if self._slots:
            self._empty_since = None
        elif self._empty_since is None:
            self._empty_since = self._counted_at
        elif self._counted_at - self._empty_since > NO_WORKER_SECONDS:
            raise MirscanError(
                f"the Dask scheduler at {self._address} has had no workers for "
                f"{NO_WORKER_SECONDS} s. Start some with `dask worker {self._address}`"
            )
        return self._slots

    @contextmanager
    def _cluster_errors(self) -> Iterator[None]:
        try:
            yield
        except KilledWorker as error:
            raise MirscanError(
                "Dask workers keep dying on the same task, probably for lack of memory. "
                "Give each at least 1 GB"
            ) from error
        except ImportError as error:
            raise MirscanError(f"on the Dask cluster: {error}; {_SAME_INSTALL}") from error
        except Exception as error:
            if self._client.status == "running" and not isinstance(error, OSError | CancelledError):
                raise
            raise MirscanError(
                f"lost the connection to the Dask scheduler at {self._address}"
            ) from error

    def _disconnect(self) -> None:
        # Neither step may hide the error that ended the scan, or wait long on a dead scheduler.
        with suppress(Exception):
            unregister = self._client.scheduler.unregister_worker_plugin
            self._client.sync(unregister, name=self._name, callback_timeout=HANG_UP_SECONDS)
        self._client.hang_up()


class _Context(WorkerPlugin):
    """The scheduler gives a plugin to each worker once, also to those that join later."""

    def __init__(self, pickled: bytes) -> None:
        self._pickled = pickled

    @cached_property
    def value(self) -> object:
        return pickle.loads(self._pickled)


def _run(plugin: str, version: str, job: bytes) -> Any:
    worker = get_worker()
    _check_version(f"worker {worker.address}", "mirscan", scanner.__version__, version)
    function, task = pickle.loads(job)
    context: Any = worker.plugins[plugin]
    return function(context.value, task)


def _versions(machine: dict[str, Any]) -> dict[str, str | None]:
    packages = machine["packages"]
    return {
        "Python": ".".join(packages["python"].split(".")[:2]),
        "mirscan": next(filter(None, map(packages.get, _OUR_NAMES)), None),
    }


def _check_version(where: str, name: str, found: str | None, wanted: str | None) -> None:
    if wanted and found != wanted:
        has = f"{name} {found}" if found else f"no {name}"
        raise MirscanError(
            f"on the Dask cluster, {where} has {has}, not {wanted} as here; {_SAME_INSTALL}"
        )


class _Client(Client):
    """Dask's own client holds up the exit while its scheduler does not answer."""

    def start(self, **options: Any) -> None:
        try:
            super().start(**options)
        except KeyboardInterrupt:
            self.hang_up()
            raise

    def hang_up(self) -> None:
        with suppress(Exception):
            self.close(timeout=HANG_UP_SECONDS)
        self.status = "closed"  # or its finaliser would wait again


def _connect(address: str) -> _Client:
    try:
        return _Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (ValueError, TypeError) as error:
        raise UsageError(
            f"{address!r} is not a scheduler's address, such as tcp://host:8786 ({error})"
        ) from error
    except OSError as error:
        raise MirscanError(
            f"cannot reach a Dask scheduler at {address} within {CONNECT_SECONDS} s. "
            "Check the address, and that the scheduler is running"
        ) from error


@contextmanager
def _quiet_dask() -> Iterator[None]:
    """Dask logs a traceback for each failure that we report in a line."""
    levels = {log: log.level for log in map(logging.getLogger, _LOGGERS)}
    for log in levels:
        log.setLevel(logging.CRITICAL + 1)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", VersionMismatchWarning)
            yield
    finally:
        for log, level in levels.items():
            log.setLevel(level)
