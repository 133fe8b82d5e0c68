"""Our GFF3 and BED in igv.js. Everything is served from the loopback interface."""

import io
import json
import shutil
import subprocess
import threading
from functools import partial
from http.server import ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from RangeHTTPServer import RangeRequestHandler

HERE = Path(__file__).parent
NAME, VIEW = "chr10", 1200  # the sequence, and how many of its bases are in view
PAGE = """<!DOCTYPE html>
<link rel="icon" href="data:,"><script src="igv.min.js"></script><div id="igv"></div>"""
SHOW = """async (options) => {
    const browser = await igv.createBrowser(document.getElementById("igv"), options);
    const {chr, start, end} = browser.referenceFrameList[0];
    const fields = ["type", "name", "start", "end", "strand", "score", "cdStart", "cdEnd"];
    const tracks = {};
    for (const track of browser.findTracks("type", "annotation")) {
        const features = await track.getFeatures(chr, start, end, 1);
        tracks[track.name] = features.map(f => Object.fromEntries(fields.map(k => [k, f[k]])));
        track.trackView.viewports[0].viewportElement.dataset.track = track.name;
    }
    return tracks;
}"""


@pytest.fixture(scope="module")
def igv_script():
    """The release that package.json pins, installed on first use."""
    wanted = json.loads((HERE / "package.json").read_text())["dependencies"]["igv"]
    manifest = HERE / "node_modules/igv/package.json"
    if not manifest.exists() or json.loads(manifest.read_text())["version"] != wanted:
        assert shutil.which("npm"), "This test needs npm, to install igv.js."
        install = ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund"]
        subprocess.run(install, cwd=HERE, check=True)
    return manifest.parent / "dist/igv.min.js"


@pytest.fixture
def site(tmp_path, igv_script):
    """The address of a page that loads igv.js, beside the test's files."""
    shutil.copy(igv_script, tmp_path)
    (tmp_path / "index.html").write_text(PAGE)
    handler = partial(RangeRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/index.html"
        server.shutdown()


def painted_spans(viewport):
    """Where a track's first row is blue, in bases. The labels below are as wide as the font."""
    pixels = np.asarray(Image.open(io.BytesIO(viewport.screenshot())).convert("RGB"), int)
    blue = pixels[..., 2] - pixels[..., 0] > 10
    top, bottom = runs(blue.any(axis=1))[0]
    return runs(blue[top:bottom].any(axis=0)) * VIEW / blue.shape[1]


def runs(flags):
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)


def test_igv_reads_and_draws_every_format(
    make_scan, save_scan, save_genome, open_page, site, tmp_path
):
    scan = make_scan(40)
    save_genome(scan)
    names = ["hits.gff", "hits.gff.gz", "hits.bed", "hits.bed.gz", "ucsc.bed.gz"]
    tracks = []
    for name in names:
        save_scan(scan, name, track_line=name.startswith("ucsc"))
        index = {"indexURL": f"{name}.tbi"} if name.endswith(".gz") else {}
        tracks.append({"name": name, "url": name, "color": "blue", "height": 90, **index})

    page = open_page(site)
    options = {
        "loadDefaultGenomes": False,
        "reference": {"fastaURL": "genome.fa", "indexURL": "genome.fa.fai"},
        "locus": f"{NAME}:1-{VIEW}",
        "tracks": tracks,
    }
    loaded = page.evaluate(SHOW, options)
    page.screenshot(path=tmp_path / "igv.png")

    hits = [hit for hit in scan.hits if hit.seqid == NAME and hit.start < VIEW]
    hits.sort(key=lambda hit: hit.start)
    assert {hit.strand for hit in hits} == {"+", "-"}
    for name in names:
        features = {feature["name"]: feature for feature in loaded[name] if feature["start"] < VIEW}
        expected = {hit.id: (hit.start, hit.end, hit.strand) for hit in hits}
        for hit in hits:
            if ".gff" in name:
                expected |= {f"{hit.id}-{a.side}": (a.start, a.end, hit.strand) for a in hit.arms}
            else:
                feature, guide = features[hit.id], hit.guide_arm
                assert (feature["cdStart"], feature["cdEnd"]) == (guide.start, guide.end)
                assert feature["score"] == round(1000 * hit.score)
        assert {key: (f["start"], f["end"], f["strand"]) for key, f in features.items()} == expected
        painted = painted_spans(page.locator(f'[data-track="{name}"]'))
        np.testing.assert_allclose(painted, [(hit.start, hit.end) for hit in hits], atol=8)
