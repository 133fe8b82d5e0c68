"""An output is whole or untouched, wherever it leads. `mirscan filter` is the quickest writer."""

import os
import resource
import signal
import subprocess

import pytest
from made_up_scans import made_up_scan

from scanner.api import DataError, Result
from scanner.formats.output.outputs import atomic_output


@pytest.fixture(scope="module")
def hits(tmp_path_factory):
    """Larger than a pipe's buffer."""
    path = tmp_path_factory.mktemp("saved") / "hits.gff"
    Result.of(made_up_scan(600)).write(path)
    return path


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "old.gff"
    path.write_text("old")
    return path


def test_a_failure_leaves_the_old_file_and_nothing_else(old):
    with pytest.raises(KeyboardInterrupt), atomic_output(old) as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert (os.listdir(old.parent), old.read_text()) == ([old.name], "old")


def test_a_link_is_followed_and_the_mode_is_kept(old):
    old.chmod(0o640)
    (link := old.with_name("link")).symlink_to(old)
    with atomic_output(link) as temporary:
        temporary.write_text("new")
    assert link.is_symlink()
    assert (old.read_text(), old.stat().st_mode & 0o777) == ("new", 0o640)


@pytest.mark.parametrize("name", ["", "missing/out", "missing/", "old.gff/out", "x" * 300])
def test_an_impossible_path_fails_at_once(old, name):
    with pytest.raises(DataError, match="cannot write"), atomic_output(f"{old.parent}/{name}"):
        pytest.fail("the slow work started")
    assert os.listdir(old.parent) == [old.name]


def test_an_input_is_never_the_output(mirscan, hits, tmp_path):
    before = hits.read_bytes()
    (link := tmp_path / "link.gff").symlink_to(hits)
    assert "is also an input" in mirscan("filter", hits, "--top", 1, "-o", link, code=2).stderr
    with open(hits) as stdin:
        mirscan("filter", "-", "--top", 1, "-o", hits, stdin=stdin, code=2)
    assert hits.read_bytes() == before


@pytest.mark.parametrize("name", ["-", "/dev/stdout"])
def test_standard_output_by_name_is_appended_to(mirscan, hits, old, name):
    assert mirscan("filter", hits, "-o", name).stdout == hits.read_text()
    with open(old, "a") as stdout:
        mirscan("filter", hits, "-o", name, stdout=stdout)
    assert old.read_text() == "old" + hits.read_text()


def test_a_named_pipe_is_written_through(mirscan, hits, tmp_path):
    os.mkfifo(fifo := tmp_path / "pipe")
    with subprocess.Popen([mirscan.path, "filter", hits, "-q", "-o", fifo]) as process:
        assert fifo.read_text() == hits.read_text()
    assert process.returncode == 0 and fifo.is_fifo()


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))


@pytest.mark.parametrize("name", ["out.gff", "out.gff.gz", "out.bed.gz"])
def test_no_room_is_one_line_and_the_old_file_stays(mirscan, hits, old, name):
    path = old.rename(old.with_name(name))
    result = mirscan("filter", hits, "-o", path, preexec_fn=limit_file_size, code=1)
    assert result.stderr.startswith(f"mirscan: error: cannot write {path}: ")
    assert result.stderr.count("\n") == 1
    assert (os.listdir(path.parent), path.read_text()) == ([name], "old")


def test_no_room_on_standard_output_is_one_line(mirscan, hits, old):
    with open(old, "w") as stdout:
        result = mirscan("filter", hits, stdout=stdout, preexec_fn=limit_file_size, code=1)
    assert result.stderr == "mirscan: error: cannot write standard output: File too large\n"


@pytest.mark.parametrize("name", ["-", "/dev/stdout"])
def test_a_reader_that_stops_early_gets_no_complaint(mirscan, hits, name):
    command = [mirscan.path, "filter", hits, "-o", name]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"##gff-version 3\n"
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 128 + signal.SIGPIPE
