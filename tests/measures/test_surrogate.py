from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy import ndimage, stats

from analysis.measures.surrogate import sinh_arcsinh, unimodal_noise, unimodal_surrogate
from tests.measures.synthetic import make_frames, moved


def peaks(values):
    grid = np.linspace(*np.quantile(values, [0.01, 0.99]), 100)
    density = np.pad(stats.gaussian_kde(values, 0.25)(grid), 1)
    return np.sum((density[1:-1] > density[:-2]) & (density[1:-1] > density[2:]))


@pytest.mark.parametrize(("skew", "tails"), list(product((-1.5, 0, 0.7), (0.4, 1, 2.5))))
def test_every_allowed_shape_has_one_mode(skew, tails):
    normal = np.linspace(-6, 6, 4001)
    density = stats.norm.pdf(normal) / np.gradient(sinh_arcsinh(normal, skew, tails), normal)
    assert np.count_nonzero(np.diff(np.diff(density) > 0)) == 1


@pytest.mark.parametrize("shape", [lambda z: z, lambda z: np.exp(z / 2), np.sinh])
def test_noise_keeps_size_shape_and_smoothness(shape):
    rng = np.random.default_rng(0)
    smooth = ndimage.gaussian_filter1d(rng.normal(size=40_000), 3)
    real = 2 * shape(smooth / smooth.std())
    noise = unimodal_noise(real, rng)
    levels = [0.02, 0.25, 0.5, 0.75, 0.98]
    np.testing.assert_allclose(
        np.quantile(noise, levels), np.quantile(real, levels), atol=0.12 * real.std()
    )
    for lag in (1, 5, 20):
        kept, wanted = (np.corrcoef(s[lag:], s[:-lag])[0, 1] for s in (noise, real))
        assert kept == pytest.approx(wanted, abs=0.06)
    assert abs(np.corrcoef(noise, real)[0, 1]) < 0.06


def test_a_step_becomes_one_mode():
    rng = np.random.default_rng(0)
    real = rng.normal(size=5000) + 10 * (np.arange(5000) > 2500)
    assert (peaks(real), peaks(unimodal_noise(real, rng))) == (2, 1)


def test_variants_go_and_the_mapping_and_gaps_stay():
    frames = make_frames(120)
    phone = frames.tokens.phone
    variant = np.random.default_rng(0).choice([-4, 4], len(phone))
    frames = moved(moved(frames, "TT", (phone == 2) * variant), "LL", 6.0 * (phone == 0))
    positions = frames.positions.copy()
    positions[100:300, 2] = np.nan
    frames = replace(frames, positions=positions)

    surrogate = unimodal_surrogate(frames, seed=0)
    real, made = frames.row_positions, surrogate.row_positions
    t, p = frames.row_phone == 2, frames.row_phone == 0
    assert (peaks(real[t, 1, 1]), peaks(made[t, 1, 1])) == (2, 1)
    assert made[t, 1, 1].std() > 2 * made[p, 1, 1].std()
    assert made[p & (frames.row_middle_token >= 0), 0, 1].mean() == pytest.approx(6, abs=0.7)
    np.testing.assert_array_equal(np.isnan(made), np.isnan(real))
    np.testing.assert_allclose(surrogate.deviations, frames.deviations, rtol=0.1)
    np.testing.assert_array_equal(unimodal_surrogate(frames, seed=0).positions, surrogate.positions)
