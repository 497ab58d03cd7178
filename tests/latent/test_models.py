import numpy as np
import pytest
from scipy import stats
from sklearn.decomposition import PCA, FactorAnalysis

from analysis.mixtures.surface import log_density
from analysis.models.latent.completion import complete, condition
from analysis.models.latent.factors import (
    covariance_of,
    fit_fa,
    fit_pca,
    log_likelihood,
    moments_of,
)
from analysis.models.latent.fitting import Layout, choose_factors, fit_models
from analysis.models.latent.gtm import fit_gtm
from analysis.models.latent.types import FactorModel, TopographicMap
from analysis.settings import LatentSettings

FLOOR = np.full(12, 1e-6)


def factor_data(factors=3, noise=None, seed=0):
    rng = np.random.default_rng(seed)
    noise = np.linspace(0.4, 1.5, 12) if noise is None else noise
    signal = rng.normal(size=(2000, factors)) @ rng.normal(size=(factors, 12))
    return 5 + signal + rng.normal(size=signal.shape) * noise


def test_factor_analysis_matches_scikit_learn():
    data = factor_data()
    ours = fit_fa(moments_of(data), 3, FLOOR)
    theirs = FactorAnalysis(3, tol=1e-6, svd_method="lapack").fit(data)
    np.testing.assert_allclose(covariance_of(ours), theirs.get_covariance(), atol=0.02)
    unseen = factor_data()[::-1][:500] * 1.1
    assert log_likelihood(ours, moments_of(unseen)) == pytest.approx(theirs.score(unseen), abs=0.01)


def test_probabilistic_pca_matches_scikit_learn():
    data = factor_data()
    unbiased = PCA(3).fit(data).get_covariance()
    ours = covariance_of(fit_pca(moments_of(data), 3, FLOOR))
    np.testing.assert_allclose(ours, unbiased * (1 - 1 / len(data)), atol=1e-9)


@pytest.mark.parametrize(("fit", "noise"), [(fit_fa, None), (fit_pca, 0.7)])
@pytest.mark.parametrize("factors", [2, 4])
def test_cross_validation_finds_the_dimension(fit, noise, factors):
    choice = choose_factors(factor_data(factors, noise), fit, FLOOR)
    assert choice.factors[np.argmax(choice.log_likelihoods)] == factors


def joint_density(model, vector, variables):
    if isinstance(model, FactorModel):
        covariance = covariance_of(model)[np.ix_(variables, variables)]
        return stats.multivariate_normal.pdf(vector[variables], model.mean[variables], covariance)
    each = stats.norm.pdf(vector, model.centres, np.sqrt(model.noise))
    return each[:, variables].prod(axis=1).mean()


@pytest.mark.parametrize("name", ["fa", "pca", "gtm"])
@pytest.mark.parametrize("seed", range(3))
def test_any_conditional_is_the_joint_over_the_marginal(name, seed):
    data = factor_data()
    settings = LatentSettings(factors=3, grid=5, noise="diagonal")
    model = fit_models(data, Layout(4, contacts=False), settings).models[name]
    known, vector = np.random.default_rng(seed).permutation(12) < 2 + 3 * seed, data[seed]
    ratio = joint_density(model, vector, np.ones(12, bool)) / joint_density(model, vector, known)
    density = condition(model, vector[None], known)
    assert log_density(density, vector[None, ~known])[0] == pytest.approx(np.log(ratio), abs=0.05)


@pytest.mark.parametrize("diagonal", [False, True])
def test_gtm_finds_both_branches_of_a_parabola(diagonal):
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, 3000)
    data = np.column_stack([x, x**2]) + rng.normal(0, 0.04, (3000, 2))
    model = fit_gtm(data, 20, floor=np.full(2, 1e-5), diagonal=diagonal)
    np.testing.assert_allclose(np.sqrt(model.noise), 0.04, atol=0.015)
    inverse = complete(model, np.array([np.nan, 0.49]), np.array([False, True]))
    assert np.sort(inverse.modes[:2, 0]) == pytest.approx([-0.7, 0.7], abs=0.05)
    assert inverse.probabilities[:2] == pytest.approx([0.5, 0.5], abs=0.1)
    assert abs(inverse.mean[0]) < 0.15
    forward = complete(model, np.array([0.7, np.nan]), np.array([True, False]))
    assert forward.modes[0] == pytest.approx([0.7, 0.49], abs=0.05)
    assert forward.probabilities[0] > 0.95


def test_diagonal_noise_is_learnt_for_each_variable():
    rng = np.random.default_rng(0)
    sheet = rng.uniform(-3, 3, (4000, 2))
    data = np.column_stack([sheet, rng.normal(0, [0.1, 0.5], (4000, 2))])
    model = fit_gtm(data, 12, floor=np.full(4, 1e-5), diagonal=True)
    np.testing.assert_allclose(np.sqrt(model.noise[2:]), [0.1, 0.5], rtol=0.1)


def test_separate_modes_have_their_own_probabilities_and_error_bars():
    centres = np.array([[0.0, 0, 0], [0, 0, 0], [0, 0, 0], [0, 9, 9]])
    model = TopographicMap(np.zeros((4, 2)), centres, np.array([1, 0.25, 4]))
    result = complete(model, np.array([0.3, 7, 7]), np.array([True, False, False]))
    np.testing.assert_allclose(result.modes, [[0.3, 0, 0], [0.3, 9, 9]], atol=1e-6)
    np.testing.assert_allclose(result.probabilities, [0.75, 0.25], atol=1e-6)
    np.testing.assert_allclose(result.error_bars, [[0, 0.5, 2]] * 2, atol=1e-6)


@pytest.mark.parametrize("name", ["fa", "pca", "gtm"])
def test_nothing_known_and_everything_known(name):
    data = factor_data()
    model = fit_models(data, Layout(4, contacts=False), LatentSettings(grid=6)).models[name]
    prior = complete(model, np.full(12, np.nan), np.ones(12, dtype=bool))
    np.testing.assert_allclose(prior.mean, data.mean(axis=0), atol=0.3)
    assert complete(model, data[0], np.ones(12, dtype=bool)).modes.tolist() == [data[0].tolist()]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("noise", ["isotropic", "diagonal"])
def test_dead_and_stuck_electrodes_change_no_prediction(noise):
    data = factor_data()
    data[:, 4:] = data[:, 4:] > 5
    faulty = np.column_stack([data, np.zeros(len(data)), np.ones(len(data))])
    settings, layout = LatentSettings(factors=3, grid=6, noise=noise), Layout(4, contacts=True)
    fits = fit_models(data, layout, settings), fit_models(faulty, layout, settings)
    for name in ("fa", "pca", "gtm"):
        sound, broken = (
            complete(fit.models[name], vectors[0], np.arange(vectors.shape[1]) < 4).mean
            for fit, vectors in zip(fits, (data, faulty), strict=True)
        )
        np.testing.assert_allclose(broken, [*sound, 0, 1], atol=0.01)
