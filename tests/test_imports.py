"""Imports point down the contributors' map of the package, and have no cycle."""

import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parent.parent
PACKAGE = ROOT / "scanner"


def module_of(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


FILES = {module_of(path): path for path in PACKAGE.rglob("*.py")}


def imported_by(path):
    """The package's own modules, also those imported late or only for their types."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (x.name for x in node.names if x.name in FILES)
        elif isinstance(node, ast.ImportFrom) and node.module in FILES:
            names = (f"{node.module}.{x.name}" for x in node.names)
            yield from (name if name in FILES else node.module for name in names)


IMPORTS = {name: set(imported_by(path)) for name, path in FILES.items()}


def levels():
    """Each entry of the map, and its row."""
    page = (ROOT / "docs" / "contributing.md").read_text("utf-8")
    rows = re.findall(r"^\| (`.*?`) \|", page.split("\n## ")[1], re.MULTILINE)
    return {name: number for number, row in enumerate(rows) for name in re.findall("`(.*?)`", row)}


def test_imports_point_down_the_map():
    rows = levels()

    def level(module):
        top, *rest = FILES[module].relative_to(PACKAGE).parts
        return rows[f"{top}/"] if rest else rows.get(top, rows["*.py"])

    upwards = [(a, b) for a, own in IMPORTS.items() for b in own if level(b) < level(a)]
    assert upwards == [] and len(set(map(level, FILES))) == len(set(rows.values())) > 9


def test_no_module_imports_itself_by_any_path():
    assert set(TopologicalSorter(IMPORTS).static_order()) == set(FILES)
