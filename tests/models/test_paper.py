import re
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from analysis.errors import TooLittleDataError
from analysis.measures.densities import describe_coils
from analysis.mixtures import batches, em
from analysis.mixtures.surface import log_density
from analysis.models.paper import apply_paper, fit_paper, in_sample_densities
from analysis.models.paper_model import PaperModel
from analysis.settings import PaperSettings
from analysis.store.records import read_record, write_record
from analysis.work import Work
from tests.measures.synthetic import make_frames, moved

SETTINGS = PaperSettings(components=16, iterations=15, context_frames=1)


@pytest.fixture(scope="module")
def frames():
    """Each phone has its own height, in mm, with noise of 1 mm; some positions are missing."""
    frames = make_frames(40, coils=("LL", "TT"))
    frames = moved(frames, "TT", 30 + 3 * frames.tokens.phone)
    frames.positions[::17, 1] = np.nan
    return frames


@pytest.fixture(scope="module")
def fit(frames):
    return fit_paper(frames, SETTINGS, Work())


def test_densities_are_in_millimetres_and_cover_every_row(frames, fit):
    heights = 30 + 3 * frames.row_phone
    for density, rows in ((fit.densities, slice(None)), (fit.held_out, fit.held_out_rows)):
        assert np.median(np.abs(batches.mean(density["TT"])[:, 1] - heights[rows])) < 0.3


def test_two_positions_for_one_sound_are_two_modes():
    frames = make_frames(100, coils=("TT",), sequence=np.tile([0, 1], (100, 1)))
    sides = np.random.default_rng(0).choice([-5, 5], len(frames.tokens.phone))
    frames = moved(frames, "TT", sides * (frames.tokens.phone == 0))
    densities = in_sample_densities(frames, replace(SETTINGS, components=3, restarts=5), Work())
    found = describe_coils(frames, densities, Work(), verdict="merge")["TT"]
    assert (found.n_modes[frames.row_phone == 0] == 2).mean() > 0.95
    assert (found.n_modes[frames.row_phone == 1] == 1).mean() > 0.95


def test_the_held_out_model_learns_nothing_from_held_out_texts(frames, fit):
    held_out = np.unique(frames.row_utterance[fit.held_out_rows])
    assert len(held_out) == 10
    positions, log_mel = frames.positions.copy(), frames.log_mel.copy()
    positions[frames.speech_frames[fit.held_out_rows]] += 50
    log_mel[frames.starts[held_out[0]] : frames.starts[held_out[0] + 1]] *= 3
    other = fit_paper(replace(frames, positions=positions, log_mel=log_mel), SETTINGS, Work())
    same_audio = frames.row_utterance[fit.held_out_rows] != held_out[0]
    means = [batches.mean(each.held_out["TT"])[same_audio] for each in (fit, other)]
    assert_array_equal(*means)


def test_the_stored_model_gives_an_utterance_the_same_densities(frames, fit, tmp_path):
    write_record(tmp_path / "model", fit.model)
    model = read_record(tmp_path / "model", PaperModel)
    span, rows = slice(*frames.starts[3:5]), np.arange(*frames.row_starts[3:5])
    applied = apply_paper(model, frames.log_mel[span], np.flatnonzero(frames.speech[span]))
    for coil, density in applied.items():
        assert_allclose(batches.mean(density), batches.mean(fit.densities[coil])[rows], atol=1e-3)


def test_the_seed_fixes_the_result(frames, fit):
    def heights(densities):
        return log_density(densities["LL"], frames.row_positions[:, 0])

    again = in_sample_densities(frames, SETTINGS, Work())
    other = in_sample_densities(frames, replace(SETTINGS, seed=1), Work())
    assert_array_equal(heights(again), heights(fit.densities))
    assert not np.allclose(heights(other), heights(fit.densities))


def test_the_best_of_the_starts_is_kept(frames, monkeypatch):
    fits, fit_once = [], em.fit
    monkeypatch.setattr(em, "fit", lambda *a, **k: fits.append(f := fit_once(*a, **k)) or f)
    one_coil = replace(frames, coils=("TT",), positions=frames.positions[:, 1:])
    model = fit_paper(one_coil, replace(SETTINGS, restarts=7, iterations=2), Work()).model
    assert len({each.log_likelihood for each in fits}) == 14
    (kept,) = [each for each in fits if each.gaussians.weights is model.joints["TT"].weights]
    assert sum(each.log_likelihood < kept.log_likelihood for each in fits) >= 6


def test_too_few_frames_name_a_number_of_components_that_works(frames):
    settings = replace(SETTINGS, components=500, iterations=1)
    with pytest.raises(TooLittleDataError, match=r"s1 .* coil TT .* --components \d+") as error:
        fit_paper(frames, settings, Work())
    offered = int(re.search(r"--components (\d+)", str(error.value))[1])
    model = fit_paper(frames, replace(settings, components=offered), Work()).model
    assert len(model.joints["TT"].weights) == offered
