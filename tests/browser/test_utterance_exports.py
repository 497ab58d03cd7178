"""The viewer's files. Its SVG comes from the screen's drawing code, so these test that too."""

import re
import struct
from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import expect
from praatio import textgrid
from scipy.stats import multivariate_normal

from analysis.inference import stored_contacts
from analysis.store import open_results
from app.figures.style import coil_style
from app.latent.contacts import path_payload
from tests.support.viewer import expect_params, exported, open_viewer, two_way_moment
from tests.support.workbench import csv_rows


@pytest.fixture(scope="module")
def moment(demo_results):
    return two_way_moment(open_results(demo_results).speakers["demo"])


def shapes(svg, tag, **attributes):
    wanted = {name.replace("_", "-"): value for name, value in attributes.items()}.items()
    return [node for node in svg.iterfind(f".//{{*}}{tag}") if wanted <= node.attrib.items()]


def points(path):
    return np.array(re.findall(r"[ML](\S+?) ([-\d.]+)", path.get("d")), float)


def figure(page, title):
    return ElementTree.fromstring(exported(page, f"{title} as SVG")[1])


@pytest.mark.parametrize("analysis", ["default", "paper"])
def test_contours_lie_on_the_stored_levels(page, demo_site, moment, analysis):
    open_viewer(page, f"{demo_site}{moment.path()}&analysis={analysis}")
    page.keyboard.press("t")  # a dark screen still gives a figure for white paper
    svg, frames = figure(page, "Midsagittal view"), moment.speaker.frames
    assert shapes(svg, "rect")[0].get("fill") == "#ffffff"
    caption = "".join(svg.itertext())
    assert "Synthetic" in caption
    assert ("In-sample" in caption) == (analysis == "paper")

    measured = frames.row_positions[moment.row]
    dots = np.array([[dot.get("cx"), dot.get("cy")] for dot in shapes(svg, "circle", r="5")], float)
    lines = np.array([np.polyfit(dots[:, axis], measured[:, axis], 1) for axis in (0, 1)])
    scales, origin = lines.T
    assert scales[0] == pytest.approx(-scales[1], rel=1e-3)  # equal axes, y up
    assert scales[0] > 0  # lips on the left
    assert dots * scales + origin == pytest.approx(measured, abs=0.01)

    for coil, densities in moment.speaker.analysis(analysis).coils.items():
        mixture = densities.density.take(np.array([moment.row]))
        parts = zip(mixture.weights, mixture.means, mixture.covariances[mixture.shape], strict=True)
        gaussians = [(weight, multivariate_normal(mean, cov)) for weight, mean, cov in parts]
        colour = coil_style(coil, frames.coils)[0]
        outlines = [p for p in shapes(svg, "path", stroke=colour) if p.get("d").endswith("Z")]
        for outline, level in zip(outlines[::-1], densities.levels[moment.row], strict=True):
            millimetres = points(outline) * scales + origin
            density = sum(weight * gaussian.pdf(millimetres) for weight, gaussian in gaussians)
            assert np.log(density) == pytest.approx(level, abs=0.08)


def test_palatogram_and_traces_show_the_stored_values(page, demo_site, moment):
    open_viewer(page, f"{demo_site}{moment.path()}&coils=TT&lanes=y,speed")
    frames, epg = moment.speaker.frames, moment.speaker.frames.palatograms
    cells = shapes(figure(page, "Palatogram"), "rect")
    corners = np.array([[c.get("y"), c.get("x")] for c in cells if c.get("opacity") == "1"], float)
    grid = np.array([[c.get("y"), c.get("x")] for c in cells if c.get("fill") == "#eceef1"], float)
    drawn = np.round(7 * (corners - grid.min(axis=0)) / np.ptp(grid, axis=0))
    stored = epg.on[epg.starts[moment.utterance] + round(moment.time * epg.rate)]
    assert len(grid) == 62
    assert drawn.tolist() == np.argwhere(stored).tolist()

    track = frames.positions[slice(*frames.starts[moment.utterance : moment.utterance + 2])]
    track = track[:, frames.coils.index("TT")]
    speed = np.linalg.norm(np.gradient(track, 0.01, axis=0), axis=1)[1:-1]
    traces = shapes(figure(page, "Timeline"), "path", stroke_width="1.75")
    for trace, values in zip(traces, (track[:, 1], speed), strict=True):
        assert np.corrcoef(points(trace)[:, 1], values[np.isfinite(values)])[0, 1] < -0.9999


def test_the_epg_path_is_the_latent_models(page, demo_site, moment):
    viewer = open_viewer(page, demo_site + moment.path())
    lanes = viewer.locator(".pv-headings > div").count()
    page.get_by_role("group", name="Lanes").get_by_text("EPG path").click()
    expect(viewer.locator(".pv-headings > div")).to_have_count(lanes + 1)
    expect_params(page, epgpath="1")
    svg = figure(page, "Palatogram")
    path = path_payload(stored_contacts(moment.speaker, moment.utterance))
    assert len(shapes(svg, "circle")) == path["on"][round(moment.time * path["rate"])].sum() > 0
    assert "in-sample" in "".join(svg.itertext())


def test_png_textgrid_and_tables(page, demo_site, moment, tmp_path):
    open_viewer(page, demo_site + moment.path())
    name, png = exported(page, "Midsagittal view as PNG")
    assert name == f"{moment.name}-midsagittal.png"
    assert struct.unpack(">I", png[16:20])[0] >= 7 * 300  # a page's width at 300 dots to the inch

    name, content = exported(page, "as TextGrid")
    (tmp_path / name).write_bytes(content)
    grid = textgrid.openTextgrid(str(tmp_path / name), includeEmptyIntervals=False)
    tier = next(t for t in grid.tiers if "TT" in t.name and "mode" in t.name)
    assert [e.label for e in tier.entries if e.start <= moment.time < e.end] == ["2"]

    rows = csv_rows(exported(page, "Modes as CSV")[1])
    assert {row["utterance"] for row in rows} == {moment.name}
    own = [r for r in rows if r["coil"] == "TT" and float(r["time"]) == pytest.approx(moment.time)]
    weights = [float(row["weight"]) for row in own]
    assert weights == pytest.approx(moment.modes("TT").weights, abs=1e-3)
