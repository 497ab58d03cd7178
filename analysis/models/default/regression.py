"""Ridge regression of the coils on the inputs and on random rectified functions of them.

Such a fit needs only sums over rows. One pass gives each fold's sums, and then the fit that
leaves out any one or two folds is a subtraction and a solve. That makes nested cross-validation
exact and cheap.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular

from analysis.arrays import Bools, Floats, Ints
from analysis.models.default.inputs import CLOSE_COLUMNS, UTTERANCE_GAP, Heard, smoother
from analysis.models.default.types import Expansion, Regression
from analysis.models.linear import least_squares, with_constant

MAX_UNITS = 1500
ROWS_PER_UNIT = 6
POOLING = 2.0  # frames over which each unit is averaged
LINEAR_RIDGE = 10.0  # of the candidate that has no units
UNIT_RIDGES = (0.15, 1.0)  # per unit, of the other candidates
LINEAR_RIDGE_BESIDE_UNITS = 3000.0
SMOOTHINGS = (1.5, 4.0)  # frames; each candidate is offered smoothed by these, and as it is
BLOCK = 2048
SCALING_ROWS = 60_000


@dataclass(frozen=True)
class FoldRegression:
    model: Regression
    # (rows, coils, 2). The held-out fold's rows come from `model`. Every other row comes from a
    # fit without its own fold as well, so that its residual is like a held-out one.
    predictions: Floats


def regress(
    heard: Heard,
    positions: Floats,
    row_fold: Ints,
    held_out: Sequence[int | None],
    seed: int,
) -> list[FoldRegression]:
    """One regression for each fold in `held_out`; None holds nothing out.

    What these share (scales, origin, stand-ins for gaps) comes from none of the held-out folds.
    """
    shared = ~np.isin(row_fold, [fold for fold in held_out if fold is not None])
    sample = np.flatnonzero(shared)[:: shared.sum() // SCALING_ROWS + 1]
    expansion = _expansion(heard.inputs[sample], np.random.default_rng(seed))
    targets = _gaps_filled(heard, positions, shared).reshape(len(positions), -1)
    origin = targets[shared].mean(axis=0, dtype=np.float64).astype(np.float32)
    measured = np.isfinite(positions).any(axis=(1, 2))
    sums = _FoldSums(expansion, heard, targets - origin, np.where(measured, row_fold, -1))

    candidates = np.empty((len(held_out), len(targets), *sums.weights_shape[1:]), np.float32)
    for fold in np.unique(row_fold):
        rows = np.flatnonzero(row_fold == fold)
        weights = np.stack([sums.weights_without(outer, int(fold)) for outer in held_out], axis=1)
        candidates[:, rows] = _apply(expansion, heard[rows], weights).swapaxes(0, 1)

    def finished(outer: int | None, own: Floats) -> FoldRegression:
        offers = _offers(own, heard.clock)
        blend = _blend(offers, positions - origin.reshape(-1, 2), row_fold != outer)
        model = Regression(expansion, origin, sums.weights_without(outer), blend)
        return FoldRegression(model, _blended(model, offers))

    return list(map(finished, held_out, candidates))


def predict_positions(model: Regression, heard: Heard) -> Floats:
    """(rows, coils, 2)"""
    return _blended(model, _offers(_apply(model.expansion, heard, model.weights), heard.clock))


def _expansion(inputs: Floats, rng: np.random.Generator) -> Expansion:
    deviations = inputs.std(axis=0, dtype=np.float64) + 1e-6
    # Halfway to standardised: higher cepstra count, but not as much as the first few.
    scale = np.sqrt(deviations * deviations.mean())
    close_size = np.linalg.norm((deviations / scale)[CLOSE_COLUMNS])
    units = int(np.clip(len(inputs) // ROWS_PER_UNIT, 1, MAX_UNITS))
    return Expansion(
        inputs.mean(axis=0, dtype=np.float64).astype(np.float32),
        scale.astype(np.float32),
        (rng.normal(size=(len(CLOSE_COLUMNS), units)) / close_size).astype(np.float32),
        rng.normal(0, 0.5, units).astype(np.float32),
    )


def _term_blocks(expansion: Expansion, heard: Heard) -> Iterator[tuple[slice, Floats]]:
    """The terms (inputs, a constant, units) a few utterances at a time, to bound memory."""
    begins = np.flatnonzero(np.diff(heard.clock) > UTTERANCE_GAP) + 1
    cuts = begins[np.diff(begins // BLOCK, prepend=0) > 0]
    for first, end in zip([0, *cuts], [*cuts, len(heard.clock)], strict=True):
        rows = slice(first, end)
        scaled = (heard.inputs[rows] - expansion.centre) / expansion.scale
        units = scaled[:, CLOSE_COLUMNS] @ expansion.directions
        units += expansion.thresholds
        pooled = smoother(heard.clock[rows], POOLING) @ np.maximum(units, 0, out=units)
        yield rows, np.hstack([with_constant(scaled), pooled])


def _apply(expansion: Expansion, heard: Heard, weights: Floats) -> Floats:
    blocks = _term_blocks(expansion, heard)
    return np.concatenate([np.tensordot(terms, weights, 1) for _, terms in blocks])


def _gaps_filled(heard: Heard, positions: Floats, shared: Bools) -> Floats:
    """A linear estimate stands in for a missing coil, so that all coils share one set of sums."""
    missing = np.isnan(positions)
    if not missing.any():
        return positions
    inputs = with_constant(heard.inputs[:, CLOSE_COLUMNS])
    estimates = np.tensordot(inputs, least_squares(inputs, positions, shared), 1)
    return np.where(missing, estimates, positions).astype(np.float32)


class _FoldSums:
    def __init__(self, expansion: Expansion, heard: Heard, targets: Floats, row_fold: Ints) -> None:
        self._linear = len(expansion.centre) + 1
        self._units = len(expansion.thresholds)
        terms = self._linear + self._units
        self.weights_shape = (terms, 1 + len(UNIT_RIDGES), targets.shape[1])
        self._solved: dict[frozenset[int | None], Floats] = {}
        self._by_fold: dict[int | None, Floats] = {}
        self._sums_shape = (terms, terms + targets.shape[1])
        for fold in np.unique(row_fold[row_fold >= 0]):
            rows = np.flatnonzero(row_fold == fold)
            sums = np.zeros(self._sums_shape)
            for block, design in _term_blocks(expansion, heard[rows]):
                sums[:, :terms] += design.T @ design
                sums[:, terms:] += design.T @ targets[rows[block]]
            self._by_fold[int(fold)] = sums.astype(np.float32)  # as exact as its products

    def weights_without(self, *folds: int | None) -> Floats:
        left_out = frozenset(folds) - {None}
        if left_out not in self._solved:
            sums = np.zeros(self._sums_shape)
            for fold, part in self._by_fold.items():
                if fold not in left_out:
                    sums += part
            self._solved[left_out] = self._solve(sums)
        return self._solved[left_out]

    def _solve(self, sums: Floats) -> Floats:
        terms = len(sums)
        ridges = [np.full(self._linear, LINEAR_RIDGE)] + [
            np.repeat([LINEAR_RIDGE_BESIDE_UNITS, ridge * self._units], [self._linear, self._units])
            for ridge in UNIT_RIDGES
        ]
        weights = np.zeros(self.weights_shape, np.float32)
        for candidate, ridge in enumerate(ridges):
            used = len(ridge)
            ridge[self._linear - 1] = 1e-3  # the constant is free
            gram = sums[:used, :used].copy()
            gram[np.diag_indices(used)] += ridge
            root = np.linalg.cholesky(gram.T)  # symmetric, and quicker to copy this way
            half = solve_triangular(root, sums[:used, terms:], lower=True, check_finite=False)
            weights[:used, candidate] = solve_triangular(root.T, half, check_finite=False)
        return weights


def _offers(candidates: Floats, clock: Ints) -> Floats:
    """(rows, offers, coils, 2) each candidate as it is and smoothed."""
    flat = candidates.reshape(len(clock), -1)
    versions = np.repeat(flat[:, None], 1 + len(SMOOTHINGS), axis=1)
    for index, width in enumerate(SMOOTHINGS, 1):
        versions[:, index] = smoother(clock, width) @ flat
    return versions.reshape(len(clock), -1, candidates.shape[-1] // 2, 2)


def _blend(offers: Floats, targets: Floats, training: Bools) -> Floats:
    """(coils, offers) the combination of offers that was best on rows they had not seen."""
    count = offers.shape[1]
    blends = []
    for coil in range(targets.shape[1]):
        used = training & np.isfinite(targets[:, coil]).all(axis=1)
        design = offers[used, :, coil].transpose(0, 2, 1).reshape(-1, count).astype(np.float64)
        gram = design.T @ design
        # Offers are nearly alike, so a little ridge stops them being played off against each other.
        gram += (2e-4 * np.trace(gram) / count + 1e-9) * np.eye(count)
        blends.append(np.linalg.solve(gram, design.T @ targets[used, coil].ravel()))
    return np.array(blends, dtype=np.float32)


def _blended(model: Regression, offers: Floats) -> Floats:
    return np.asarray(np.einsum("roca,co->rca", offers, model.blend) + model.origin.reshape(-1, 2))
