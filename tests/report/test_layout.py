"""Where the report draws the bases of a structure."""

import json
import random
from importlib.resources import files

import numpy as np
import RNA
from scipy.spatial.distance import pdist

from scanner.folding import fold

ODD = [
    "." * 30,
    "()",
    "(.(.(...).).)",  # lone pairs between bulges
    "((...))((...))..((...))",
    "(((" + "((((....))))" * 8 + ")))",
    "((" + "." * 80 + "((...))))",
    "(" * 290 + "." * 20 + ")" * 290,
]


def random_structure(generator, size):
    """Far more branched than any fold."""
    if size < 9:
        return "." * size
    cut = generator.randint(1, size - 1)
    if generator.random() < 0.25:
        return random_structure(generator, cut) + random_structure(generator, size - cut)
    left, right = generator.choices(["", ".", "..."], [6, 1, 1], k=2)
    inner = random_structure(generator, size - 2 - len(left + right))
    return f"({left}{inner}{right})"


def test_no_base_hides_another_and_pairs_keep_their_width(open_page):
    generator = random.Random(1)
    folded = [fold("".join(generator.choices("ACGU", k=n))).structure for n in range(60, 260, 10)]
    structures = ODD + folded + [random_structure(generator, 150) for _ in range(40)]
    scripts = files("scanner.report") / "assets/scripts"
    source = "".join((scripts / name).read_text() for name in ("elements.js", "layout.js"))
    layouts = open_page("about:blank").evaluate(
        f"all => {{ {source}; return JSON.stringify(all.map(x => layOut(x, x.length / 2))) }}",
        structures,
    )
    for structure, points in zip(structures, map(np.array, json.loads(layouts)), strict=True):
        assert len(points) == len(structure)
        assert pdist(points).min() > 0.94, structure
        partners = np.array(RNA.ptable(structure)[1:]) - 1
        widths = np.linalg.norm(points - points[partners], axis=1)[partners >= 0]
        np.testing.assert_allclose(widths, 1.5, atol=0.01, err_msg=structure)
