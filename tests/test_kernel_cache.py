"""Compiled kernels are cached, and a cache that fails says so."""

import os
import resource
import subprocess
import sys

import pytest

SCRIPT = """\
from scanner.errors import MirscanError
from scanner.kernels import kernel

@kernel
def twice(x): return 2 * x

@kernel
def outer(x): return twice(x)

try:
    print(outer(4), len(outer.stats.cache_hits))
except MirscanError as error:
    print(error)
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    bare = {k: v for k, v in os.environ.items() if k not in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME")}
    bare["HOME"] = str(tmp_path / "home")
    command = [sys.executable, "-B", tmp_path / "script.py"]
    return lambda **options: subprocess.check_output(command, env=bare, text=True, **options)


def test_kernels_run_where_no_cache_can_be_written(run, tmp_path):
    # A file where each folder should be stops root too, as permissions would not.
    (tmp_path / "__pycache__").touch()
    (tmp_path / "home").touch()
    assert run() == "8 0\n"


def test_the_cache_is_used_and_a_damaged_one_is_named(run, tmp_path):
    assert (run(), run()) == ("8 0\n", "8 1\n")
    for file in (tmp_path / "__pycache__").glob("*.nbc"):
        file.write_bytes(b"")
    assert f"kernels in {tmp_path / '__pycache__'} is damaged. Delete that folder" in run()


def test_a_full_cache_is_named(run, tmp_path):
    message = run(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
    assert message.startswith(f"cannot write the cache of compiled kernels in {tmp_path}")
    assert "NUMBA_CACHE_DIR" in message
