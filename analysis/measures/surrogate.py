"""A copy of a corpus in which every conditional density has exactly one mode."""

from dataclasses import replace

import numpy as np
from scipy import fft, optimize, special
from sklearn.linear_model import Ridge

from analysis.arrays import Floats, Ints
from analysis.signals.features import neighbours, paper_features
from analysis.signals.types import Frames

MAX_FITTED_ROWS = 20_000
MAX_HIDDEN = 128
ROWS_PER_HIDDEN = 200
RIDGE = 100.0
MIN_WIDTH = 0.4  # of the noise, relative to its mean width
SMOOTHING = np.array([1, 2, 3, 4, 3, 2, 1]) / 16  # over frames; spectra jitter, coils do not
QUANTILES = np.linspace(0.005, 0.995, 100)


def unimodal_surrogate(frames: Frames, seed: int) -> Frames:
    """The same audio, labels and gaps; coils become a smooth function of the audio, plus noise.

    The noise has the size, skew, tails and spectrum of the real residuals, and its width follows
    the audio as theirs does. Positions outside speech are NaN.
    """
    rng = np.random.default_rng(seed)
    basis = _basis(frames, rng)
    offsets = np.arange(len(SMOOTHING)) - len(SMOOTHING) // 2
    around = neighbours(frames.row_starts, np.arange(len(basis)), offsets)

    def regress(fitted: Ints, values: Floats) -> Floats:
        predicted = Ridge(RIDGE).fit(basis[fitted], values).predict(basis)
        return np.asarray(SMOOTHING @ predicted[around])

    positions = np.full_like(frames.positions, np.nan)
    for coil in range(len(frames.coils)):
        real = frames.row_positions[:, coil]
        rows = np.flatnonzero(np.isfinite(real).all(axis=1))
        if len(rows) == 0:
            continue
        fitted = rows[:: -(-len(rows) // MAX_FITTED_ROWS)]
        mean = regress(fitted, real[fitted])
        residuals = real - mean
        # Noise that is independent along two axes, with one mode on each, has one mode in all.
        _, axes = np.linalg.eigh(residuals[fitted].T @ residuals[fitted])
        residuals = residuals @ axes
        sizes = np.abs(residuals[fitted])
        width = regress(fitted, sizes)[rows]
        width = np.maximum(width, MIN_WIDTH * sizes.mean(axis=0) + np.finfo(np.float32).eps)
        noise = np.column_stack([unimodal_noise(r, rng) for r in (residuals[rows] / width).T])
        noise = np.column_stack([_standardised(n) for n in (noise * width).T])
        noise *= residuals[rows].std(axis=0)
        positions[frames.speech_frames[rows], coil] = mean[rows] + noise @ axes.T
    return replace(frames, positions=positions)


def unimodal_noise(series: Floats, rng: np.random.Generator) -> Floats:
    """Noise like `series` in spectrum and, as far as one mode allows, in its quantiles."""
    # Random phases keep the smoothness and break every tie to the audio and the labels.
    length = fft.next_fast_len(len(series), real=True)
    spectrum = fft.rfft(series - series.mean(), length)
    scrambled = fft.irfft(spectrum * np.exp(2j * np.pi * rng.random(len(spectrum))), length)
    # Ranks make the distribution exact, even if one slow wave, which has two modes, dominates.
    normal = np.empty(len(series))
    normal[scrambled[: len(series)].argsort()] = special.ndtri(
        (np.arange(len(series)) + 0.5) / len(series)
    )
    wanted, reference = np.quantile(series, QUANTILES), special.ndtri(QUANTILES)

    def misfit(trial: Floats) -> Floats:
        return _standardised(sinh_arcsinh(reference, *trial)) - _standardised(wanted)

    shape = optimize.least_squares(misfit, x0=(0, 1), bounds=((-1.5, 0.4), (1.5, 2.5))).x
    line = np.polyfit(sinh_arcsinh(reference, *shape), wanted, deg=1)
    return np.asarray(np.polyval(line, sinh_arcsinh(normal, *shape)))


def sinh_arcsinh(normal: Floats, skew: float, tails: float) -> Floats:
    """Skew a standard normal variable and stretch its tails. The result keeps a single mode."""
    return np.asarray(np.sinh(tails * np.arcsinh(normal) + skew))


def _standardised(values: Floats) -> Floats:
    return np.asarray((values - values.mean()) / (values.std() or 1))


def _basis(frames: Frames, rng: np.random.Generator) -> Floats:
    """(rows, terms) the acoustic features, and random smooth functions of them.

    A model can mistake a curved mapping for several modes, so the surrogate's must be curved too.
    """
    features, projection = paper_features(frames)
    variances = np.maximum(projection.variances, np.finfo(np.float32).eps).astype(np.float32)
    hidden = min(MAX_HIDDEN, len(features) // ROWS_PER_HIDDEN)
    weights = rng.standard_normal((len(variances), hidden), dtype=np.float32)
    basis = np.empty((len(features), len(variances) + hidden), dtype=np.float32)
    linear, curved = np.split(basis, [len(variances)], axis=1)
    np.divide(features, np.sqrt(variances), out=linear)
    np.matmul(features, weights * (2 / np.sqrt(variances.sum())), out=curved)
    curved += rng.standard_normal(hidden, dtype=np.float32)
    np.tanh(curved, out=curved)
    return basis
