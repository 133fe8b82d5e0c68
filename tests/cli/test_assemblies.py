"""The real command on untidy input, on several workers, and when things fail around it."""

import gzip
import os
import random
import resource
import signal
import subprocess

import psutil
import pytest
from dask_cluster import Cluster, wait_until
from distributed import Client

from scanner.formats.fasta import read_records

EVERY_CALL = "--clade", "animal", "--min-score", "0", "--quiet"
EARLIER = "an earlier result\n"


@pytest.fixture(scope="module")
def assembly(tmp_path_factory, fly_fa):
    """Real genes among awkward records. It is large enough for workers, but mostly N."""
    ((_, fly),) = read_records(fly_fa)
    third = len(fly) // 3
    records = {
        "empty": "",
        "gi|1|a:1-2;b=%,#": "N" * 20_000 + "TTAGGG" * 3_000 + fly[:third],
        "tiny": "ACG",
        "gapped": "N" * 1_000_000 + fly[third : 2 * third] + "N" * 1_000_000 + fly[2 * third :],
    }
    path = tmp_path_factory.mktemp("assembly") / "assembly.fa"
    path.write_text("".join(f">{name}\n{bases.upper()}\n" for name, bases in records.items()))
    return path


@pytest.fixture(scope="module")
def expected(mirscan, assembly):
    output = mirscan(assembly, *EVERY_CALL, "--threads", 1).stdout
    assert output.count("\tpre_miRNA\t") >= 3
    return output


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """An empty folder that is the command's TMPDIR."""
    (folder := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


@pytest.fixture
def output(tmp_path):
    """An existing output, alone in its folder."""
    (tmp_path / "results").mkdir()
    (path := tmp_path / "results" / "hits.gff").write_text(EARLIER)
    return path


def assert_nothing_changed(output, scratch):
    assert output.read_text() == EARLIER
    assert list(output.parent.iterdir()) == [output]
    assert list(scratch.iterdir()) == []


def untidy(record):
    name, bases = record
    rng = random.Random(name)
    cuts = sorted(rng.choices(range(len(bases) + 1), k=50))
    lines = (bases[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True))
    body = " \r\n".join(lines).replace("T", "U").replace("NN", "BV").lower()
    return b"> %s caf\xe9\r\n%s" % (name.encode(), body.encode())


def test_untidy_parts_on_two_workers_give_the_same_bytes(mirscan, assembly, expected, tmp_path):
    *first, last = map(untidy, read_records(assembly))
    (folder := tmp_path / "read only").mkdir()
    (part := folder / "last.fa").write_bytes(b"\xef\xbb\xbf" + last)
    folder.chmod(0o555)
    piped = gzip.compress(b"\r\n".join(first), 1)
    result = mirscan("-", part, *EVERY_CALL, "--threads", 2, input=piped, text=False, cwd=folder)
    assert (result.stdout.decode(), result.stderr) == (expected, b"")
    assert list(folder.iterdir()) == [part]


def test_dask_gives_the_same_bytes_though_a_worker_is_killed(mirscan, assembly, expected, tmp_path):
    with Cluster(tmp_path) as cluster, Client(cluster.address, set_as_default=False) as client:
        doomed = cluster.add_worker()
        client.wait_for_workers(1)
        command = [mirscan.path, assembly, *EVERY_CALL, "--scheduler", cluster.address]
        scan = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        wait_until(lambda: any(client.processing().values()))
        doomed.kill()
        assert scan.poll() is None
        cluster.add_worker()
        assert scan.communicate(timeout=300) == (expected, "")
        assert scan.returncode == 0


@pytest.fixture
def long_scan(mirscan, fly_fa, scratch, output):
    """A scan of several minutes, in a process group of its own as at a terminal; its workers."""
    command = [mirscan.path, fly_fa, "--exhaustive", "--threads", "2", "-o", output]
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True, process_group=0) as scan:
        try:
            wait_until(lambda: len(scan.children()) == 2)
            yield scan, scan.children()
        finally:
            if scan.poll() is None:
                scan.kill()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_scan_and_leaves_nothing(long_scan, scratch, output, number):
    scan, workers = long_scan
    os.killpg(scan.pid, number)
    assert scan.communicate(timeout=20) == (None, "")
    assert scan.returncode == 128 + number
    assert not any(worker.is_running() for worker in workers)
    assert_nothing_changed(output, scratch)


def test_a_killed_worker_is_an_error_and_leaves_nothing(long_scan, scratch, output):
    scan, workers = long_scan
    workers[0].kill()
    (message,) = scan.communicate(timeout=120)[1].splitlines()
    assert "a worker process was killed" in message
    assert scan.returncode == 1
    assert not any(worker.is_running() for worker in workers)
    assert_nothing_changed(output, scratch)


def test_no_room_in_tmpdir_is_an_error_and_leaves_nothing(mirscan, assembly, scratch, output):
    def limit_file_size():  # writes then fail as on a full disk, and it needs no privilege
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    result = mirscan(assembly, "-o", output, code=1, preexec_fn=limit_file_size)
    (message,) = result.stderr.splitlines()
    assert f"cannot write a temporary file in {scratch}" in message
    assert_nothing_changed(output, scratch)


def test_a_fault_in_the_last_line_stops_the_scan(mirscan, assembly, scratch, output):
    faulty = assembly.read_text() + ">tiny\nACGT\n"
    result = mirscan("-", "--threads", 2, "-o", output, code=1, input=faulty)
    (message,) = result.stderr.splitlines()
    assert "line 9: the name 'tiny' is repeated (first at standard input, line 5)" in message
    assert_nothing_changed(output, scratch)
