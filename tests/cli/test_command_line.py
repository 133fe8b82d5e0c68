"""Help, mistakes, signals and the progress bar."""

import os
import pty
import signal
import subprocess
import sys
from dataclasses import replace

import pytest
from made_up_scans import made_up_scan

from scanner import __version__
from scanner.api import Result
from scanner.cli.main import COMMANDS
from scanner.cli.scan import families_found


def test_help_and_version(mirscan):
    text = mirscan("--help").stdout
    assert all(word in text for word in (*COMMANDS, "--min-score"))
    assert mirscan("--version").stdout == f"mirscan {__version__}\n"
    assert "Usage:" in mirscan(code=2).stderr


@pytest.mark.parametrize(
    "arguments", [["--help"], ["x.fa", "--top", "0"], *([name, "-h"] for name in COMMANDS)], ids=str
)
def test_help_and_usage_errors_import_nothing_slow(mirscan, arguments):
    result = mirscan(*arguments, code=None, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"numpy", "rich", "RNA", "pysam", "jinja2"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("scan", "Missing argument"),
        ("x.fa --min-score 2", "--min-score"),
        ("x.fa --window 5", "--window"),
        ("x.fa --clade fungus", "--clade"),
        ("x.fa --step 5", "--step goes with --exhaustive"),
        ("x.fa --track-line", "--format bed"),
        ("--colour x.fa", "No such option"),
        ("fitler hits.gff", "Did you mean filter?"),
    ],
)
def test_a_usage_error_is_one_line(mirscan, arguments, message):
    result = mirscan(*arguments.split(), code=2)
    assert message in result.stderr
    assert (result.stdout, result.stderr.count("\n")) == ("", 1)


def test_the_summary_counts_each_conserved_family_once():
    scan = made_up_scan()
    assert [hit.family for hit in scan.hits].count("let-7") > 1
    line = families_found(replace(scan, clade="animal"))
    assert line.startswith("Conserved families found: 1 of 19 expected in animals; missing: mir-1,")


def test_filter_takes_a_profile_only_for_its_own_model(mirscan, tmp_path):
    scan = Result.of(made_up_scan())
    scan.write(hits := tmp_path / "hits.gff")
    profile = tmp_path / "species.toml"
    profile.write_text(f'version = 1\nmodel = "{scan.model}"\nmin_score = 0.9\nmax_mfe = -20\n')
    result = mirscan("filter", hits, "--profile", profile, "--min-score", 0.5)
    assert "#!min-score 0.5\n#!max-mfe -20.0\n" in result.stdout
    profile.write_text('version = 1\nmodel = "other"\n')
    assert "for the model other" in mirscan("filter", hits, "--profile", profile, code=2).stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_during_the_reading_leaves_no_file(mirscan, fly_fa, tmp_path, number):
    (output := tmp_path / "hits.gff").write_text("old")
    command = [mirscan.path, "-", "--threads", "2", "-o", output]
    options = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(tmp_path)}, **options) as scan:
        scan.stdin.write(fly_fa.read_bytes())  # more than a pipe holds, so the reading has begun
        scan.send_signal(number)
        assert scan.communicate()[1] == b""
    assert scan.returncode == 128 + number
    assert (os.listdir(tmp_path), output.read_text()) == (["hits.gff"], "old")


def test_a_signal_in_a_finaliser_is_not_lost():
    program = """
import signal, time
from scanner.cli.process import Interruptions

class Finalised:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)

with Interruptions():
    Finalised()
    time.sleep(30)
    print("went on")
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True)
    assert (result.returncode, result.stdout, result.stderr) == (128 + signal.SIGTERM, b"", b"")


def test_a_terminal_gets_a_bar_with_the_time_left():
    program = """
from scanner.cli.console import progress_bar

with progress_bar(quiet=False) as progress:
    progress("Reading", 1234, None)
    for done in range(4):
        progress("Scanning", done, 10)
"""
    screen, terminal = pty.openpty()
    environment = {"TERM": "xterm", "NO_COLOR": "1"}
    subprocess.run([sys.executable, "-c", program], stderr=terminal, env=environment, check=True)
    shown = os.read(screen, 65536).decode()
    os.close(screen)
    os.close(terminal)
    last = shown.rsplit("Scanning", 1)[1]
    assert "30%" in last and last.count("0:00:") == 2  # the time spent, and the time left
