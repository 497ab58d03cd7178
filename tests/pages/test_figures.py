import re
from itertools import combinations

import numpy as np
import pytest

from app.figures import style
from app.figures.labels import POINT_RADIUS, half_size, place_labels
from app.locations import ASSETS
from app.table import number


@pytest.mark.parametrize("seed", range(5))
def test_labels_overlap_neither_each_other_nor_a_point(seed):
    rng = np.random.default_rng(seed)
    size = (340, 274)
    # Many phones have nf 0, so a third of the points crowd the left edge.
    points = np.clip(rng.normal((150, 130), 45, (44, 2)), 10, 260)
    points[:15, 0] = 25
    texts = [rng.choice(["t", "dʒ", "əʊ"]) for _ in points]
    places, halves = place_labels(points, texts, size), [half_size(text) for text in texts]
    for a, b in combinations(range(len(points)), 2):
        assert (abs(places[a] - places[b]) >= halves[a] + halves[b]).any()
    for place, half in zip(places, halves, strict=True):
        assert (abs(place - points) >= half + POINT_RADIUS).any(axis=1).all()
        assert (place >= half).all()
        assert (place <= size - half).all()


def test_coils_keep_their_style_and_never_share_a_colour_or_a_shape():
    coils = ("TT", "left", "V", "right", "UL", "chin")
    styles = [style.coil_style(coil, coils) for coil in coils]
    assert all(len(set(part)) == len(coils) for part in zip(*styles, strict=True))
    assert style.coil_style("V", coils) == style.coil_style("V", ("V",))


def test_numbers_have_a_true_minus_sign_but_zero_has_none():
    shown = [number(-1.26, ".1f"), number(-0.01, ".1f"), number(1200, ","), number(np.nan, ".0%")]
    assert shown == ["−1.3", "0.0", "1,200", "–"]


def test_the_themes_know_each_print_colour():
    mapped = re.findall(r"rgb\((\d+), (\d+), (\d+)\)\"", (ASSETS / "base.css").read_text())
    colours = {"#" + bytes(map(int, colour)).hex() for colour in mapped}
    assert colours == {style.INK, style.MUTED, style.GRID, style.PAPER}
