"""The Dask executor, against a real scheduler and workers."""

import socket

import pytest
import worker_tasks
from dask_cluster import Cluster, wait_until
from distributed import Client

from scanner.errors import DataError, MirscanError, UsageError
from scanner.parallel import dask as dask_executor
from scanner.parallel.executors import open_executor

# Makes a process of the cluster report other versions.
REPORT = (
    "import distributed.versions as v\n"
    "v.get_package_info = lambda names, real=v.get_package_info: real(names) | {}"
)


@pytest.fixture
def cluster(tmp_path):
    with Cluster(tmp_path) as cluster:
        yield cluster


def test_work_is_bounded_and_survives_a_killed_worker(cluster, tmp_path):
    first = cluster.add_worker()
    with open_executor({"factor": 3, "folder": tmp_path}, 1, cluster.address) as executor:
        assert [calls for _, calls in executor.map(worker_tasks.calls_so_far, "abc")] != [1, 1, 1]
        with pytest.raises(DataError, match="bad task 0"):
            list(executor.map(worker_tasks.refuse, range(9)))
        tasks = iter(range(30))
        results = executor.map(worker_tasks.die_once, tasks)
        assert next(results) == 0
        assert tasks.__length_hint__() >= 20
        second = cluster.add_worker()  # joins after the context was sent
        assert list(results) == list(range(3, 90, 3))
    assert {first.poll(), second.poll()} == {None, -9}
    with Client(cluster.address, set_as_default=False) as client:
        wait_until(
            lambda: not client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))
        )
        plugins = client.run(lambda dask_worker: list(dask_worker.plugins))
        assert "mirscan" not in str(plugins)


def test_a_cluster_that_cannot_do_the_work_is_an_error(cluster, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(MirscanError, match="has had no workers"):
        patch.setattr(dask_executor, "NO_WORKER_SECONDS", 0.2)
        open_executor({}, 1, cluster.address)

    cluster.add_worker()
    mismatch = r"worker tcp://127.0.0.1:\d+ has mirscan 0.0.1, not "
    with open_executor({"factor": 1}, 1, cluster.address) as executor:
        with Client(cluster.address, set_as_default=False) as client:
            client.run(exec, "import scanner; scanner.__version__ = '0.0.1'")
        with pytest.raises(MirscanError, match=mismatch):
            list(executor.map(worker_tasks.scaled, [1]))
        with Client(cluster.address, set_as_default=False) as client:
            client.run(exec, REPORT.format({"mirscan": "0.0.1"}))
            with pytest.raises(MirscanError, match=mismatch):
                open_executor({}, 1, cluster.address)
            client.run_on_scheduler(exec, REPORT.format({"python": "3.9.1.final.0"}))
            with pytest.raises(MirscanError, match=r"scheduler has Python 3.9, not 3.1\d as here"):
                open_executor({}, 1, cluster.address)

        cluster.scheduler.kill()
        with pytest.raises(MirscanError, match="lost the connection"):
            list(executor.map(worker_tasks.scaled, [1]))


def test_an_unreachable_scheduler_is_an_error(monkeypatch):
    monkeypatch.setattr(dask_executor, "CONNECT_SECONDS", 0.5)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # ours, and not listening
        with pytest.raises(MirscanError, match="cannot reach a Dask scheduler"):
            open_executor({}, 1, f"tcp://127.0.0.1:{closed.getsockname()[1]}")


def test_a_malformed_address_is_an_error():
    with pytest.raises(UsageError, match="not a scheduler's address"):
        open_executor({}, 1, "nonsense://")
