"""No more workers start than the CPUs, the memory and the work allow."""

import os

import psutil
import pytest
import worker_tasks

from scanner.parallel import resources
from scanner.parallel.executors import open_executor, workers_for

GIB = 1 << 30


@pytest.fixture(autouse=True)
def big_node(monkeypatch, tmp_path):
    """64 CPUs and 512 GiB, with no limit set, seen from a process that has just started."""
    for name in [name for name in os.environ if name.startswith("SLURM_")]:
        monkeypatch.delenv(name)
    pages = {"SC_PHYS_PAGES": 512 * GIB // 4096, "SC_PAGE_SIZE": 4096}
    monkeypatch.setattr(os, "sysconf", lambda name, real=os.sysconf: pages.get(name) or real(name))
    monkeypatch.setattr("joblib.cpu_count", lambda: 64)
    monkeypatch.setattr(resources, "peak_memory", lambda who: 150_000_000)
    monkeypatch.setattr(resources, "CGROUPS_OF_SELF", tmp_path / "cgroup")
    monkeypatch.setattr(resources, "CGROUP_ROOT", tmp_path)


@pytest.mark.parametrize(
    ("mb", "threads", "slurm", "workers"),
    [
        (1, 16, {}, 0),
        (2.6, 16, {}, 2),
        (50, None, {"CPUS_PER_TASK": "2"}, 0),
        (50, None, {}, 25),
        (100, None, {}, 50),
        (3000, 1, {}, 0),
        (3000, None, {}, 64),
        (3000, None, {"CPUS_PER_TASK": "4"}, 4),
        (3000, 8, {"CPUS_PER_TASK": "4"}, 8),
        (3000, None, {"CPUS_PER_TASK": "", "MEM_PER_NODE": "0"}, 64),
        (3000, None, {"MEM_PER_NODE": "4096"}, 6),
        (3000, 16, {"MEM_PER_NODE": "1024"}, 0),
        (3000, None, {"CPUS_PER_TASK": "8", "MEM_PER_CPU": "512"}, 6),
    ],
)
def test_workers_follow_the_work_and_slurm(monkeypatch, mb, threads, slurm, workers):
    for name, value in slurm.items():
        monkeypatch.setenv(f"SLURM_{name}", value)
    assert workers_for(int(mb * 1e6), threads) == workers


@pytest.mark.parametrize(
    ("line", "files"),
    [
        ("0::/job/step", {"job/step/memory.max": "max", "job/memory.max": 2 * GIB}),
        ("0::/", {"memory.max": 2 * GIB}),
        ("4:memory:/docker/name", {"memory/memory.limit_in_bytes": 2 * GIB}),
    ],
)
def test_a_control_group_limits_the_workers(tmp_path, caplog, line, files):
    (tmp_path / "cgroup").write_text(f"5:cpu,cpuacct:/other\n{line}\n")
    for name, limit in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{limit}\n")
    assert workers_for(3_000_000_000, None) == 2
    assert "2.1 GB leaves room to work on 2 of 64 CPUs" in caplog.text


@pytest.mark.parametrize(("tasks", "memory", "workers"), [(3, "0", 3), (9, "2048", 2)])
def test_a_pool_grows_to_its_tasks_within_its_memory(monkeypatch, tasks, memory, workers):
    monkeypatch.setenv("SLURM_MEM_PER_NODE", memory)
    before = set(psutil.Process().children())
    with open_executor({}, 16) as executor:
        executor.scale_up()
        list(executor.map(worker_tasks.sleep, [0.2] * tasks))
        assert len(set(psutil.Process().children()) - before) == workers


def test_a_missing_device_is_an_error(mirscan, fly_fa, tmp_path):
    (tmp_path / "jax_plugins").mkdir()  # as CUDA's does without a card
    (tmp_path / "jax_plugins/failing.py").write_text("def initialize(): raise RuntimeError")
    hidden = os.environ | {"JAX_PLATFORMS": "cuda", "CUDA_VISIBLE_DEVICES": ""}
    hidden["PYTHONPATH"] = str(tmp_path)
    (message,) = mirscan(fly_fa, code=1, env=hidden).stderr.splitlines()
    assert "JAX_PLATFORMS is 'cuda', but JAX finds no such device" in message
