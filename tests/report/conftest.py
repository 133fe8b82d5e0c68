"""Headless Chromium, and scans to show in it."""

import os
import random
import shutil
from dataclasses import replace

import pysam
import pytest
from playwright.sync_api import expect, sync_playwright

from scanner import __version__
from scanner.folding import fold
from scanner.formats.output.destinations import open_destination
from scanner.formats.output.layouts import Layout, format_of
from scanner.hits import Arm, Cutoffs, Evidence, Hit, LibraryCounts, ReadSupport, Scan
from scanner.report.page import render_report
from scanner.sequences import decode, encode, reverse_complement, to_dna

TIMEOUT = 60_000  # ms; only a failure waits this long
LAPTOP = {"width": 1280, "height": 900}
LIBRARIES = (LibraryCounts("leaf", 9000, 8000, 7000), LibraryCounts("root", 900, 800, 700))


@pytest.fixture(scope="module")
def browser():
    path = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    assert path, "These tests need chromium on PATH, or another command for it in CHROMIUM."
    expect.set_options(timeout=TIMEOUT)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


@pytest.fixture(scope="module")
def tab(browser):
    """The one page that a module's tests share, and the problems that it has met."""
    page = browser.new_page(viewport=LAPTOP)
    page.set_default_timeout(TIMEOUT)
    problems = []

    def refuse(route):
        problems.append(f"request for {route.request.url}")
        route.abort()

    page.route(lambda url: not url.startswith(("file:", "blob:", "http://127.0.0.1:")), refuse)
    page.on("pageerror", problems.append)
    page.on("console", lambda line: line.type == "error" and problems.append(line.text))
    return page, problems


@pytest.fixture
def open_page(tab):
    """Opens a URL. The test fails if the page reports an error or asks the network for anything."""
    page, problems = tab
    problems.clear()

    def open_url(url):
        page.goto(url)
        return page

    page.set_viewport_size(LAPTOP)
    yield open_url
    assert problems == []


@pytest.fixture
def show(open_page, tmp_path):
    """Opens the report of a scan."""

    def show_scan(scan, address="", title="hits.gff"):
        path = tmp_path / "report.html"
        path.write_bytes(b"".join(render_report(scan, title)))
        page = open_page(path.as_uri() + address)
        page.wait_for_selector("#hits th")
        return page

    return show_scan


def random_hairpin(generator):
    arm = "".join(generator.choices("ACGU", k=generator.randint(30, 38)))
    other = list(decode(reverse_complement(encode(arm))))
    for _ in range(4):
        other[generator.randrange(len(other))] = generator.choice(["", "A", "C", "UU"])
    return fold(arm + "".join(generator.choices("ACU", k=11)) + "".join(other))


def hit_at(rank, size, hairpin, seqid, start):
    end = start + len(hairpin.sequence)
    strand = "+" if rank % 2 else "-"
    spans = [(start + 5, start + 27), (end - 25, end - 3)][:: 1 if strand == "+" else -1]
    return Hit(
        id=f"hit-{rank}",
        rank=rank,
        seqid=seqid,
        start=start,
        end=end,
        strand=strand,
        score=round(1 - (rank - 1) / size, 4),
        mfe=hairpin.mfe,
        sequence=to_dna(hairpin.sequence),
        structure=hairpin.structure,
        copies=1.0 + rank % 7,
        family={1: "let-7", 2: "mir-10", 4: "mir-10", 5: "mir-999"}.get(rank),
        arms=(Arm("5p", *spans[0]), Arm("3p", *spans[1])),
        guide="3p" if rank % 3 == 2 else "5p",
        evidence=Evidence(hairpin=2.5, family=4.25, repeat=-1.75, cluster=0.0),
    )


@pytest.fixture(scope="module")
def make_scan():
    """Builds a scan of folded random hairpins, 400 bases apart on two sequences."""
    generator = random.Random(1)
    hairpins = [random_hairpin(generator) for _ in range(61)]

    def make(size, names=("chr2", "chr10"), reads=False):
        places = [(names[i % 2], 100 + 400 * (i // 2)) for i in range(size)]
        random.Random(2).shuffle(places)
        hits = [hit_at(i + 1, size, hairpins[i % 61], *at) for i, at in enumerate(places)]
        if reads:
            stacks = ((5, 27, 1400), (5, 26, 100), (50, 72, 42), (-3, 18, 2))
            support = [
                ReadSupport(0, 0, 0, 0, False, (0, 0), (0, 0)),
                ReadSupport(1500, 42, 0.97, 0.81, True, (1000, 500), (40, 2), 3, stacks),
            ]
            hits = [replace(hit, support=support[hit.rank == 3]) for hit in hits]
        length = 200 * size + 1000
        return Scan(
            hits=tuple(hits),
            version=__version__,
            model="mirscan",
            clade="animal",
            bases=2 * length,
            lengths=dict.fromkeys(names, length),
            cutoffs=Cutoffs(min_score=0),
            default_min_score=0.5,
            conserved_families=("let-7", "mir-1", "mir-10", "mir-34"),
            libraries=LIBRARIES if reads else (),
        )

    return make


@pytest.fixture
def save_scan(tmp_path):
    """Writes a scan as `-o NAME` does."""

    def save(scan, name, **layout):
        with open_destination(tmp_path / name, Layout(format_of(name), **layout)) as write:
            write(scan)
        return tmp_path / name

    return save


@pytest.fixture
def save_genome(tmp_path):
    """Writes and indexes genome.fa, with random bases under a scan's names and lengths."""

    def save(scan):
        generator = random.Random(3)
        with open(tmp_path / "genome.fa", "w") as file:
            for name, length in scan.lengths.items():
                print(f">{name}", "".join(generator.choices("ACGT", k=length)), sep="\n", file=file)
        pysam.faidx(file.name)

    return save
