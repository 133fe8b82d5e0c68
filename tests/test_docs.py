"""The manual's examples run, and its command reference is current."""

import doctest
import os
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

from scanner import __version__
from scanner.cli.main import COMMANDS

DOCS = Path(__file__).parent.parent / "docs"
PAGES = sorted([*DOCS.glob("*.md"), DOCS.parent / "README.md", DOCS.parent / "CHANGELOG.md"])


def code_blocks(page, language):
    text = (DOCS / page).read_text(encoding="utf-8")
    return "".join(re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE))


@pytest.fixture
def clone(tmp_path, fly_fa, monkeypatch):
    (tmp_path / "example_genomes").symlink_to(fly_fa.parent)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_command_reference_is_current():
    # In a process of its own: click keeps the help option that a command's first caller gave it.
    script = "from make_commands import render; print(render(), end='')"
    rendered = subprocess.check_output([sys.executable, "-c", script], cwd=DOCS, encoding="utf-8")
    saved = (DOCS / "commands.md").read_text(encoding="utf-8")
    assert saved == rendered, "run: python docs/make_commands.py"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", x.lower()).replace(" ", "-") for x in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda x: x.name)
def test_links_lead_somewhere_and_commands_parse(page):
    text = page.read_text("utf-8")
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / name if name else page
        assert target.exists() and (not anchor or anchor in anchors(target)), (name, anchor)
    script = re.sub(r"<\(.*\)", "pipe", code_blocks(page, "(?:ba)?sh").replace("\\\n", ""))
    for line in re.findall(r"(?:^|\| )mirscan ([^|>#\n]*)", script, re.MULTILINE):
        words = line.split()
        name = words.pop(0) if words[0] in COMMANDS else "scan"
        import_module(f"scanner.cli.{name}").command.make_context(name, words)


def test_the_citation_is_of_this_version():
    assert f"\nversion: {__version__}\n" in (DOCS.parent / "CITATION.cff").read_text()


def test_the_python_examples_run(clone):
    examples = doctest.DocTestParser().get_doctest(
        code_blocks("python.md", "pycon"), {}, "python.md", None, 0
    )
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert attempted and not failed


def test_the_guide_runs_from_top_to_bottom(mirscan, clone, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(mirscan.path).parent), prepend=os.pathsep)
    script = code_blocks("guide.md", "sh")
    subprocess.run(["sh", "-ec", script], check=True)
    outputs = re.findall(r"(?:-o|>) (\S+)", script)
    assert outputs and all((clone / name).stat().st_size for name in outputs)
