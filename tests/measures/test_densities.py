from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from analysis.errors import TooLittleDataError
from analysis.measures.densities import describe, describe_coils
from analysis.measures.scores import score, score_coils
from analysis.mixtures import batches
from analysis.work import Work
from tests.measures.synthetic import make_frames
from tests.mixtures.examples import draw, one, random_mixtures


def described(density, verdict="peaks", measured=None, deviations=(1, 1)):
    measured = np.zeros((len(density), 2)) if measured is None else measured
    return describe(density, measured, np.array(deviations), np.ones(len(density), bool), verdict)


@pytest.mark.parametrize(("verdict", "modes"), [("peaks", 2), ("merge", 1)])
def test_the_verdicts_differ_three_deviations_apart(verdict, modes):
    found = described(one([1, 1], [[0, 0], [3, 0]]), verdict)
    assert (found.n_modes[0], found.n_peaks[0], found.n_merged[0]) == (modes, 2, 1)


@pytest.mark.parametrize(("mass", "modes"), [(0.04, 1), (0.06, 2)])
def test_a_mode_needs_a_twentieth_of_the_mass(mass, modes):
    found = described(one([mass, 1 - mass], [[9, 0], [0, 0]]))
    assert (found.n_modes[0], found.n_peaks[0]) == (modes, 2)
    assert found.modes.weights[0] == pytest.approx(1 - mass)


def test_a_frame_of_only_faint_peaks_keeps_the_heaviest():
    found = described(one(np.linspace(1, 1.1, 30), np.arange(30)[:, None] * [10, 0]))
    assert_allclose(found.modes.means, [[290, 0]])


def test_entropy_is_standardised_and_density_is_per_square_millimetre():
    found = described(one([1], [[0, 0]], [np.diag([4, 9])]), deviations=(2, 3))
    assert found.entropy[0] == pytest.approx(np.log(2 * np.pi * np.e))
    assert found.log_density[0] == pytest.approx(-np.log(2 * np.pi * 6))


def test_no_rows_give_no_findings():
    found = described(random_mixtures(0).take(np.zeros(0, int)))
    assert len(found.modes) == len(found.entropy) == len(found.path) == 0


def test_honest_densities_score_as_calibrated_and_gaps_are_left_out():
    density = random_mixtures(0, 10_000)
    measured = draw(density, np.random.default_rng(0))
    measured[::10, 1] = np.nan
    found = described(density, measured=measured)
    assert np.isnan(found.region[::10]).all()
    result = score(found, measured)
    variance = np.trace(batches.moments(density)[1], axis1=1, axis2=2).mean() / 2
    assert result.frames == 9000
    assert result.rmse == pytest.approx(np.sqrt(variance), rel=0.02)
    assert (result.inside_50, result.inside_90) == pytest.approx((0.5, 0.9), abs=0.015)


def test_paths_do_not_run_on_into_the_next_utterance():
    frames = make_frames(sequence=[[0], [0]], length=2, coils=("TT",))
    weights = np.array([[0, 1], [0.6, 0.4], [0.6, 0.4], [0.6, 0.4]])
    density = batches.from_dense(weights, np.array([[0.0, 0], [9, 0]]), np.eye(2)[None])
    found = describe_coils(frames, {"TT": density}, Work(), verdict="peaks")
    assert found["TT"].path.tolist() == [0, 1, 0, 0]


@pytest.mark.filterwarnings("ignore:Degrees of freedom")
def test_a_coil_with_nothing_to_score_is_named():
    frames = make_frames(sequence=[[0]], length=3, coils=("TT",))
    frames = replace(frames, positions=frames.positions * np.nan)
    found = describe_coils(frames, {"TT": random_mixtures(0, 3)}, Work(), verdict="peaks")
    with pytest.raises(TooLittleDataError, match="Coil TT of s1"):
        score_coils(frames, found)
