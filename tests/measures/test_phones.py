from dataclasses import replace

import numpy as np
import pytest

from analysis.measures.clusters import boundaries
from analysis.measures.finding import contrast
from analysis.measures.phone_types import Importance
from analysis.measures.phones import normalised_entropy, normalised_frequency, phone_measures
from analysis.measures.tallies import paper_tables
from tests.measures.synthetic import make_densities, make_frames, unimodal_coils

IMPORTANT = np.array([0, 0, 1, 1, 2, 2, 1, 2, 0, -1])


def measure(frames, coils):
    shape = (len(frames.phones), len(frames.coils), 2)
    importance = Importance(np.zeros(shape), np.zeros(shape, int), IMPORTANT[: shape[0]])
    return phone_measures(frames, coils, importance, seed=0)


def like_the_paper(frames, seed=0, effect=1.0):
    """Whole tokens are multimodal, more often and with less entropy on the important coil."""
    rng = np.random.default_rng(seed)
    coils = {}
    for index, name in enumerate(frames.coils):
        own = effect * (IMPORTANT[frames.tokens.phone] == index)
        multimodal = rng.random(len(own)) < 0.4 + 0.3 * own
        entropy = rng.normal(size=len(own)) - own
        coils[name] = make_densities(
            multimodal[frames.row_token], entropy=entropy[frames.row_token]
        )
    return coils


def test_nf_of_a_worked_table():
    # The coils have 40 and 60 multimodal frames, and the phones 50, 30 and 20 of the 100.
    counts = np.array([[30.0, 20], [10, 20], [0, 20]])
    expected = [[0.75 / 0.5, (1 / 3) / 0.5], [0.25 / 0.3, (1 / 3) / 0.3], [0, (1 / 3) / 0.2]]
    np.testing.assert_allclose(normalised_frequency(counts), expected)


def test_n_xi_of_a_worked_table():
    # Two frames of each phone. Coil 1 is (1, 1 | 3, 3): mean 2, deviation 1, z = (-1, 1).
    # Coil 2 is (11, 3 | -3, 5): mean 4, deviation 5, z = (0.6, -0.6).
    entropy = np.array([[[1.0, 11], [1, 3]], [[3, -3], [3, 5]]])
    n_xi = normalised_entropy(np.full((2, 2), 2.0), entropy.sum(axis=1), (entropy**2).sum(axis=1))
    np.testing.assert_allclose(n_xi, [[-0.8, 0.8], [0.8, -0.8]])


def test_measures_follow_from_the_frames():
    frames = make_frames()
    coils = like_the_paper(frames)
    found = measure(frames, coils)
    t = frames.row_phone == 2
    multimodal = np.array([c.n_modes > 1 for c in coils.values()])
    z = [(c.entropy[t].mean() - c.entropy.mean()) / c.entropy.std() for c in coils.values()]
    nf = multimodal[1, t].sum() / multimodal[1].sum() / (multimodal[:, t].sum() / multimodal.sum())
    assert found.nf[2, 1] == pytest.approx(nf)
    assert found.n_xi[2, 1] == pytest.approx(z[1] - np.mean(z))
    assert found.multimodal_share[2, 1] == pytest.approx(multimodal[1, t].mean())
    assert found.entropy[2, 1] == pytest.approx(coils["TT"].entropy[t].mean())
    assert (found.frames[2], found.tokens[2], found.frames[-1]) == (720, 60, 0)
    assert (found.lower_n_xi.verdict.outcome, found.higher_nf.verdict.outcome) == ("pass", "pass")


def test_intervals_cover_the_truth_although_frames_of_a_token_are_copies(monkeypatch):
    monkeypatch.setattr("analysis.measures.phones.cluster_phones", lambda *_: ())
    frames = make_frames()
    runs = [measure(frames, like_the_paper(frames, seed, effect=0)) for seed in range(12)]
    for field, truth in (("nf_interval", 1), ("n_xi_interval", 0)):
        ends = np.array([getattr(run, field)[:-1] for run in runs])
        assert 0.9 < np.mean((ends[..., 0] < truth) & (truth < ends[..., 1])) < 0.985


def test_many_frames_of_few_tokens_give_no_nf():
    frames = make_frames(length=40)
    coils = like_the_paper(frames) | {"TT": make_densities(frames.row_token < 15)}
    found = measure(frames, coils)
    assert found.multimodal[:, 1].sum() > 500
    assert np.isnan(found.nf[:, 1]).all() and np.isnan(found.nf_interval[:, 1]).all()
    assert "in 2 utterance(s)" in found.nf_absent_coils[1]
    assert found.clustering("TT", 2) is None
    assert np.isfinite(found.nf[:-1, 0]).all() and np.isfinite(found.n_xi[:-1]).all()


def test_a_coil_with_nothing_to_compare_with_has_no_nf():
    frames = make_frames()
    found = measure(frames, unimodal_coils(frames) | {"TT": make_densities(frames.row_phone == 2)})
    assert np.isnan(found.nf).all()
    assert "No other coil" in found.nf_absent_coils[1]
    assert found.nf_absent_phones[2] == "" and "No token" in found.nf_absent_phones[0]
    assert found.higher_nf.verdict.outcome == "untested"


def test_each_phone_is_in_the_cluster_of_its_nearest_centre():
    frames = make_frames()
    found = measure(frames, like_the_paper(frames))
    assert len(found.clusterings) == 3 * 3 * 2
    for clustering in found.clusterings:
        coil, members = frames.coils.index(clustering.coil), clustering.labels >= 0
        assert members.sum() == 8 + clustering.vowels
        points = np.column_stack([found.nf[members, coil], found.n_xi[members, coil]])
        nearest = np.linalg.norm(points[:, None] - clustering.centres, axis=2).argmin(axis=1)
        np.testing.assert_array_equal(clustering.labels[members], nearest)


@pytest.mark.parametrize("seed", range(12))
def test_boundaries_lie_where_two_centres_are_nearest(seed):
    centres = np.random.default_rng(seed).normal(size=(2 + seed % 3, 2))
    segments = boundaries(centres, reach=1e4)
    assert len(segments) >= {2: 1, 3: 3, 4: 5}[len(centres)]
    for point in np.linspace(segments[:, 0], segments[:, 1], 5).reshape(-1, 2):
        first, second = np.sort(np.linalg.norm(centres - point, axis=1))[:2]
        assert first == pytest.approx(second, abs=1e-8)


def test_centres_in_a_line_have_parallel_boundaries():
    segments = boundaries(np.array([[0.0, 0], [0, 2], [0, 6]]), reach=5)
    np.testing.assert_allclose(segments[:, :, 1], [[1, 1], [4, 4]])


def test_the_finding_can_be_reversed():
    frames = make_frames()
    found = measure(frames, like_the_paper(frames, effect=-1))
    assert (found.lower_n_xi.verdict.outcome, found.higher_nf.verdict.outcome) == ("fail", "fail")


def test_a_coil_that_is_high_for_every_phone_is_not_the_finding():
    important = np.array([0] * 20 + [1, 1, 2, 2])
    values = np.tile([3.0, 1, 1], (24, 1))
    found = contrast("nf", "higher", values, important, seed=0)
    assert found.agreeing == 20
    assert (found.verdict.outcome, found.p_value) == ("caution", 1)


def test_the_finding_is_seldom_confirmed_by_chance():
    rng = np.random.default_rng(0)
    p_values = [
        contrast("nf", "higher", rng.exponential(size=(24, 7)), rng.integers(7, size=24), 0).p_value
        for _ in range(100)
    ]
    assert np.mean(np.less(p_values, 0.05)) <= 0.1
    assert 0.4 < np.median(p_values) < 0.6


def test_tables_split_by_mode_count_and_by_class():
    frames = make_frames(4)
    sh = frames.row_phone == 6
    coils = {
        name: replace(c, entropy=np.ones(len(sh))) for name, c in unimodal_coils(frames).items()
    }
    tables = paper_tables(frames, coils | {"TT": make_densities(sh, entropy=1 + 3.0 * sh)})
    np.testing.assert_allclose(tables.multimodal, [0, 1 / 9, 0, 1 / 27])
    expected = [[1, 1, 1, 1], [np.nan, 4, np.nan, 4], [1, 12 / 9, 1, 30 / 27]]
    np.testing.assert_allclose(tables.entropy, expected)
    np.testing.assert_allclose(tables.class_multimodal, [0, np.nan, 0, 1 / 3, 0])
    np.testing.assert_allclose(tables.class_entropy, [1, np.nan, 1, 2, 1])
