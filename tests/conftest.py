"""Fixtures that all tests share."""

import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parent.parent / "example_genomes"


class Command:
    """The installed `mirscan` command."""

    path = str(Path(sys.executable).with_name("mirscan"))

    def __call__(self, *arguments, code=0, **options):
        """Run it to the end, and check its exit code unless `code` is None.

        Streams are captured as text. Other keywords go to `subprocess.run`.
        """
        defaults = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        command = [self.path, *map(str, arguments)]
        result = subprocess.run(command, timeout=600, **defaults | options)
        assert code in (None, result.returncode), result.stderr
        assert "Traceback" not in str(result.stderr), result.stderr
        return result


@pytest.fixture(scope="session")
def mirscan():
    return Command()


@pytest.fixture(scope="session")
def fly_fa():
    return EXAMPLES / "fly.fa"


@pytest.fixture(scope="session")
def fly_bed():
    return EXAMPLES / "fly.bed"


@pytest.fixture(scope="session")
def arabidopsis_fa():
    return EXAMPLES / "arabidopsis.fa"


@pytest.fixture(scope="session")
def arabidopsis_bed():
    return EXAMPLES / "arabidopsis.bed"
