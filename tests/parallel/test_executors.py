"""Local workers give what a loop gives, and never outlive or hang their parent."""

import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
import worker_tasks

from scanner.errors import DataError, MirscanError, UsageError
from scanner.parallel.executors import open_executor


def test_results_are_ordered_and_tasks_are_drawn_lazily():
    with open_executor({"factor": 3}, 2) as executor:
        for _ in "in this process", "in workers", "in the same workers":
            tasks = iter(range(20))
            results = executor.map(worker_tasks.scaled, tasks)
            assert next(results) == 0
            assert tasks.__length_hint__() >= 10
            assert list(results) == list(range(3, 60, 3))
            executor.scale_up()


@pytest.mark.parametrize(("threads", "scale_up"), [(1, True), (2, False)])
def test_small_jobs_start_no_process(threads, scale_up):
    with open_executor({}, threads) as executor:
        if scale_up:
            executor.scale_up()
        assert list(executor.map(worker_tasks.calls_so_far, [0])) == [(os.getpid(), 1)]


def test_each_worker_gets_the_context_once_and_warms_up():
    with open_executor({}, 2) as executor:
        executor.scale_up(worker_tasks.warm_up)
        assert list(executor.map(worker_tasks.surroundings, [0])) == [(True, "1", False)]
        calls = list(executor.map(worker_tasks.calls_so_far, range(12)))
    assert len(set(calls)) == 12
    assert os.getpid() not in dict(calls)


def test_an_error_in_a_task_reaches_the_caller_and_the_pool_lives_on():
    with open_executor({"factor": 2}, 2) as executor:
        executor.scale_up()
        with pytest.raises(DataError, match="bad task 0"):
            list(executor.map(worker_tasks.refuse, range(50)))
        assert list(executor.map(worker_tasks.scaled, [4])) == [8]


@pytest.mark.parametrize(
    ("warm_up", "task", "cause"),
    [
        (None, worker_tasks.die, "killed, probably for lack of memory"),
        (worker_tasks.die, worker_tasks.sleep, "killed, probably for lack of memory"),
        (worker_tasks.refuse, worker_tasks.sleep, "bad task None"),
    ],
)
def test_a_lost_worker_is_an_error(warm_up, task, cause):
    with open_executor({}, 2) as executor, pytest.raises(MirscanError, match=cause):
        executor.scale_up(warm_up)
        list(executor.map(task, [0] * 20))


def test_a_worker_killed_before_it_has_its_context_is_an_error():
    before = set(psutil.Process().children())
    with open_executor(bytes(10**7), 2) as executor, pytest.raises(MirscanError, match="killed"):
        executor.scale_up()
        for worker in set(psutil.Process().children()) - before:
            worker.kill()
        list(executor.map(worker_tasks.sleep, [0]))


def test_leaving_kills_busy_workers():
    before = set(psutil.Process().children())
    with pytest.raises(KeyboardInterrupt), open_executor({}, 2) as executor:
        executor.scale_up()
        next(executor.map(worker_tasks.sleep, [0, 3600, 3600]))
        workers = set(psutil.Process().children()) - before
        raise KeyboardInterrupt
    assert len(workers) == 2
    assert not any(worker.is_running() for worker in workers)


def test_a_script_needs_no_main_guard_and_its_workers_die_with_it(tmp_path):
    (tmp_path / "script.py").write_text(
        f"import sys; sys.path.append({str(Path(__file__).parent.parent)!r})\n"
        "import worker_tasks\n"
        "from scanner.parallel.executors import open_executor\n"
        "with open_executor({}, 2) as executor:\n"
        "    executor.scale_up()\n"
        "    for _ in executor.map(worker_tasks.sleep, [0, 3600, 3600]):\n"
        "        print('jax' in sys.modules, flush=True)\n"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with psutil.Popen([sys.executable, tmp_path / "script.py"], **pipes) as script:
        assert script.stdout.readline() == b"False\n"
        assert len(script.children()) == 2
        script.kill()
        # Workers hold stderr open for as long as they live.
        assert script.communicate(timeout=30) == (b"", b"")


def test_default_threads_follow_cpu_affinity():
    code = (
        "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])\n"
        "from scanner.parallel.executors import open_executor; print(open_executor(None).threads)"
    )
    assert subprocess.check_output([sys.executable, "-c", code]) == b"1\n"


@pytest.mark.parametrize("threads", [0, 100_000])
def test_absurd_thread_counts_are_refused(threads):
    with pytest.raises(UsageError, match="from 1 to"):
        open_executor(None, threads)
