"""What this job may use: CPUs, memory and JAX's device."""

import logging
import os
import resource
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from scanner.errors import MirscanError

# Read by JAX and the BLAS libraries when they load.
ONE_THREAD = dict.fromkeys(
    ("PJRT_NPROC", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"
)
CGROUPS_OF_SELF = Path("/proc/self/cgroup")
CGROUP_ROOT = Path("/sys/fs/cgroup")
HEADROOM = 500_000_000  # bytes that the main process adds as it scans, with JAX or with the calls


def available_cpus() -> int:
    """As limited by CPU affinity, by a container's quota and by Slurm."""
    from joblib import cpu_count

    return min([cpu_count(), *_slurm("CPUS_PER_TASK")])


def memory_limit() -> int:
    """Bytes: the least of the machine's memory, any control group's limit, and Slurm's."""
    cpus = next(_slurm("CPUS_PER_TASK", "CPUS_ON_NODE"), 1)
    mebibytes = [*_slurm("MEM_PER_NODE"), *(x * cpus for x in _slurm("MEM_PER_CPU"))]
    physical = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return min([physical, *_cgroup_limits(), *(x << 20 for x in mebibytes)])


def room_for(size: int) -> int:
    """How many workers or threads of this many bytes fit beside this process; at least one."""
    return max((memory_limit() - peak_memory(resource.RUSAGE_SELF) - HEADROOM) // size, 1)


def peak_memory(who: int) -> int:
    """Bytes, of this process or of its largest finished child."""
    return resource.getrusage(who).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def check_device() -> None:
    """JAX would fail at its first array, deep inside a task."""
    platforms = os.environ.get("JAX_PLATFORMS", "")
    if platforms in ("", "cpu"):
        return
    import jax

    log = logging.getLogger("jax._src.xla_bridge")  # where a plugin's traceback would go
    log.disabled = True
    try:
        jax.devices()
    except (RuntimeError, AssertionError) as error:  # the latter if it finds no NVIDIA card
        raise MirscanError(
            f"JAX_PLATFORMS is {platforms!r}, but JAX finds no such device. "
            "Unset it to use the CPU, or install JAX with support for the device"
        ) from error
    finally:
        log.disabled = False


def _slurm(*names: str) -> Iterator[int]:
    """Those of these variables that are set. Zero means all of the node."""
    values = (os.environ.get(f"SLURM_{name}", "") for name in names)
    return filter(None, (int(value) for value in values if value.isdecimal()))


def _cgroup_limits() -> Iterator[int]:
    """Slurm sets the limit on a group above the process's own, and a container on the root."""
    for line in CGROUPS_OF_SELF.read_text().splitlines() if CGROUPS_OF_SELF.exists() else []:
        _, controllers, group = line.split(":", 2)
        name = "memory.limit_in_bytes" if controllers else "memory.max"  # versions 1 and 2
        own = Path(group.lstrip("/"))
        for folder in (own, *own.parents):
            with suppress(OSError, ValueError):  # no such file, or "max"
                yield int((CGROUP_ROOT / controllers / folder / name).read_text())
