"""The baseline: linear regression on the paper's features, with one Gaussian of residuals."""

import numpy as np

from analysis.arrays import Bools, Floats, Ints
from analysis.mixtures import batches
from analysis.mixtures.types import Mixtures
from analysis.signals.features import paper_features
from analysis.signals.types import Frames

MIN_VARIANCE = 1e-4  # mm², the resolution of an articulograph


def with_constant(inputs: Floats) -> Floats:
    return np.column_stack([inputs, np.ones(len(inputs), inputs.dtype)])


def least_squares(inputs: Floats, positions: Floats, used: Bools) -> Floats:
    """(inputs, coils, 2) weights, each coil's from the `used` rows in which it was measured."""
    design, targets = inputs[used].astype(np.float64), positions[used]
    gram = design.T @ design + 1e-3 * np.eye(design.shape[1])
    weights = []
    for coil in targets.transpose(1, 0, 2):
        missing = design[np.isnan(coil).any(axis=1)]
        weights.append(np.linalg.solve(gram - missing.T @ missing, design.T @ np.nan_to_num(coil)))
    return np.stack(weights, axis=1)


def residual_covariance(residuals: Floats) -> Floats:
    """(2, 2) about zero, from the rows of (rows, 2) that are not NaN."""
    known = residuals[np.isfinite(residuals).all(axis=1)].astype(np.float64)
    return np.asarray(known.T @ known / max(len(known), 1) + MIN_VARIANCE * np.eye(2))


def linear_densities(frames: Frames, row_fold: Ints) -> dict[str, Mixtures]:
    """Each row's density from a regression on the rows of the other folds."""
    inputs, positions = with_constant(paper_features(frames)[0]), frames.row_positions
    means = np.empty(positions.shape)
    covariances = np.empty((len(frames.coils), row_fold.max() + 1, 2, 2))
    for fold in range(row_fold.max() + 1):
        training = row_fold != fold
        fitted = np.tensordot(inputs, least_squares(inputs, positions, training), 1)
        means[~training] = fitted[~training]
        for index, residuals in enumerate((positions - fitted)[training].transpose(1, 0, 2)):
            covariances[index, fold] = residual_covariance(residuals)
    return {
        coil: batches.from_dense(
            np.ones((len(inputs), 1)),
            means[:, index, None],
            covariances[index],
            shape=row_fold[:, None],
        )
        for index, coil in enumerate(frames.coils)
    }
