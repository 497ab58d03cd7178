"""The size, tilt and tails of each frame's single mode, learnt from held-out residuals.

A residual is whitened by its coil's overall covariance. A *shape* then holds the log scale of its
first axis, the log scale of its second, and the shear between them.
"""

import numpy as np

from analysis.arrays import Bools, Floats, Ints
from analysis.models.default.inputs import smoother
from analysis.models.default.network import draw_count, outputs, train
from analysis.models.default.types import Network, Spread
from analysis.models.linear import MIN_VARIANCE, residual_covariance

FREEDOM = 10.0  # of the Student's t that is trained on, so that outliers do not steer it
PASSES = 6
MAX_STEPS = 600
INPUT_NOISE = 1.0
SHAPE_LIMIT = 2.5
SMOOTHING = 1.5  # frames
TRUSTS = np.linspace(0, 1.2, 7)
CALIBRATION_ROWS = 15_000


def fit_spread(
    inputs: Floats, clock: Ints, residuals: Floats, side: Bools, rng: np.random.Generator
) -> tuple[Spread, Floats]:
    """The spread, and each row's shapes (rows, coils, 3) from the network that did not see it.

    One network learns from the rows on each `side`, and is calibrated on the other's.
    """
    coils = residuals.shape[1]
    root = np.linalg.cholesky([residual_covariance(residuals[:, coil]) for coil in range(coils)])
    whitened = whitened_residuals(root, residuals)

    networks, raw = [], np.empty((len(inputs), coils * 3), np.float32)
    for learning in (side, ~side):
        networks.append(_train(inputs, whitened, np.flatnonzero(learning), rng))
        raw[~learning] = outputs(networks[-1], inputs[~learning])
    unseen = _smoothed_shapes(raw, clock)
    neutral = unseen.mean(axis=0)

    trusts, rings = [], []
    for coil in range(coils):
        known = np.flatnonzero(np.isfinite(whitened[:, coil]).all(axis=1))
        rows = known[:: len(known) // CALIBRATION_ROWS + 1]
        options = [neutral[coil] + trust * (unseen[rows, coil] - neutral[coil]) for trust in TRUSTS]
        losses = [_student_loss(shapes, whitened[rows, coil]) for shapes in options]
        best = int(np.argmin(losses))
        trusts.append(TRUSTS[best])
        rings.append(_fit_rings(np.hypot(*_standardised(options[best], whitened[rows, coil])) ** 2))
    weights, variances = np.array(rings).swapaxes(0, 1)
    spread = Spread(tuple(networks), root, neutral, np.array(trusts), weights, variances)
    return spread, _trusted(spread, unseen)


def predict_shapes(spread: Spread, inputs: Floats, clock: Ints) -> Floats:
    """(rows, coils, 3)"""
    raw = np.mean([outputs(network, inputs) for network in spread.networks], axis=0)
    return _trusted(spread, _smoothed_shapes(raw, clock))


def whitened_residuals(root: Floats, residuals: Floats) -> Floats:
    return np.asarray(np.einsum("cij,rcj->rci", np.linalg.inv(root), residuals), dtype=np.float32)


def whitened_moments(shapes: Floats) -> Floats:
    """The first axis's variance, the covariance and the second's variance, in place of shapes."""
    first, second, shear = np.exp(2 * shapes[..., 0]), np.exp(2 * shapes[..., 1]), shapes[..., 2]
    return np.stack([first, shear * first, shear**2 * first + second], axis=-1)


def ring_covariances(spread: Spread, shapes: Floats, coil: int) -> Floats:
    """(rows, rings, 2, 2) in mm²."""
    whitened = whitened_moments(shapes[:, coil])[:, [0, 1, 1, 2]]
    covariances = (whitened @ np.kron(spread.root[coil], spread.root[coil]).T).reshape(-1, 2, 2)
    rings = covariances[:, None] * spread.ring_variances[coil, :, None, None]
    return np.asarray(rings + MIN_VARIANCE * np.eye(2), dtype=np.float32)


def _smoothed_shapes(raw: Floats, clock: Ints) -> Floats:
    smoothed = smoother(clock, SMOOTHING) @ raw.clip(-SHAPE_LIMIT, SHAPE_LIMIT)
    return np.asarray(smoothed.reshape(len(raw), -1, 3))


def _trusted(spread: Spread, shapes: Floats) -> Floats:
    return spread.neutral + spread.trust[:, None].astype(np.float32) * (shapes - spread.neutral)


def _standardised(shapes: Floats, whitened: Floats) -> tuple[Floats, Floats]:
    along, across = whitened[..., 0], whitened[..., 1]
    return (
        along * np.exp(-shapes[..., 0]),
        (across - shapes[..., 2] * along) * np.exp(-shapes[..., 1]),
    )


def _student_loss(shapes: Floats, whitened: Floats) -> float:
    first, second = _standardised(shapes, whitened)
    misfit = (FREEDOM + 2) / 2 * np.log1p((first**2 + second**2) / FREEDOM)
    return float(np.mean(shapes[:, 0] + shapes[:, 1] + misfit))


def _train(inputs: Floats, whitened: Floats, rows: Ints, rng: np.random.Generator) -> Network:
    def gradient(raw: Floats, batch: Ints) -> Floats:
        shapes = raw.reshape(len(raw), -1, 3).clip(-SHAPE_LIMIT, SHAPE_LIMIT)
        first, second = _standardised(shapes, whitened[batch])
        pull = (FREEDOM + 2) / (FREEDOM + first**2 + second**2)
        shear = -pull * second * whitened[batch, :, 0] * np.exp(-shapes[..., 1])
        slopes = np.stack([1 - pull * first**2, 1 - pull * second**2, shear], axis=2)
        slopes[np.isnan(slopes)] = 0  # an unmeasured coil teaches nothing
        return slopes.reshape(raw.shape)

    draws = rng.choice(rows, draw_count(len(rows), PASSES, MAX_STEPS))
    return train(inputs, draws, np.zeros(whitened.shape[1] * 3), gradient, rng, INPUT_NOISE)


def _fit_rings(squared_radii: Floats) -> tuple[Floats, Floats]:
    """Weights and variances of a core and a halo, by EM on quantiles of the squared radius."""
    radii = np.quantile(squared_radii, (np.arange(1000) + 0.5) / 1000)[:, None] + 1e-9
    weights, variances = np.array([0.8, 0.2]), np.array([0.7, 2.2]) * radii.mean() / 2
    for _ in range(100):
        logs = np.log(weights / variances) - radii / (2 * variances)
        shares = np.exp(logs - logs.max(axis=1, keepdims=True)) + 1e-12
        shares /= shares.sum(axis=1, keepdims=True)
        weights, variances = (
            shares.mean(axis=0),
            (shares * radii).sum(axis=0) / shares.sum(axis=0) / 2,
        )
    return weights, variances
