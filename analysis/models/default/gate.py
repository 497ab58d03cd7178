"""Tells from the audio how likely a frame is to belong to a sound with variants."""

from collections.abc import Sequence

import numpy as np

from analysis.arrays import Floats, Ints
from analysis.mixtures.surface import log_density
from analysis.models.default.density import residual_mixtures
from analysis.models.default.discovery import Discovery
from analysis.models.default.network import BATCH, outputs, train
from analysis.models.default.types import Network, Split, Spread

STEPS = 700
INPUT_NOISE = 0.3
FOCUS = 0.3  # share of the draws that go to the sounds with variants, however rare they are


def split_chances(gate: Network, splits: Sequence[Split], inputs: Floats) -> Floats:
    """(rows, splits). What a coil's splits leave over goes to its single mode."""
    return _chances(outputs(gate, inputs), _rivals(splits))


def _rivals(splits: Sequence[Split]) -> Floats:
    """(splits, splits) 1 where two belong to the same coil."""
    coil = np.array([split.coil for split in splits])
    return np.asarray(coil[:, None] == coil, dtype=np.float64)


def _chances(log_odds: Floats, rivals: Floats) -> Floats:
    odds = np.exp(log_odds.astype(np.float64).clip(-60, 60))
    return np.asarray(odds / (1 + odds @ rivals))


def fit_gate(
    inputs: Floats,
    residuals: Floats,
    spread: Spread,
    shapes: Floats,
    discoveries: Sequence[Discovery],
    rng: np.random.Generator,
) -> Network:
    evidence = _evidence(residuals, spread, shapes, discoveries)
    rivals = _rivals([discovery.split for discovery in discoveries])
    members = np.column_stack([discovery.rows for discovery in discoveries])
    preference = (1 - FOCUS) / len(inputs) + FOCUS * (members / members.sum(axis=0)).mean(axis=1)
    # Weighting undoes the preference, so the chances stay honest.
    importance = 1 / (len(inputs) * preference)
    # A frame in which the coil was not measured says nothing about it.
    measured = np.isfinite(residuals[:, [each.split.coil for each in discoveries], 0])

    def gradient(log_odds: Floats, rows: Ints) -> Floats:
        surprise = _chances(log_odds, rivals) - _chances(log_odds + evidence[rows], rivals)
        return np.asarray(surprise * measured[rows] * importance[rows, None])

    draws = rng.choice(len(inputs), STEPS * BATCH, p=preference)
    return train(inputs, draws, np.log(members.mean(axis=0)), gradient, rng, INPUT_NOISE)


def _evidence(
    residuals: Floats, spread: Spread, shapes: Floats, discoveries: Sequence[Discovery]
) -> Floats:
    """(rows, splits) the log likelihood ratio of each split to its coil's single mode."""
    certain = 40.0
    evidence = np.full((len(residuals), len(discoveries)), -certain)
    for column, discovery in zip(evidence.T, discoveries, strict=True):
        split = discovery.split
        if not discovery.labelled:
            # Unlabelled, a frame belongs to the sound as far as the variants explain it better.
            single, several = (
                log_density(
                    residual_mixtures(spread, shapes, split.coil, [split], chances),
                    residuals[:, split.coil],
                )
                for chances in (np.zeros((len(shapes), 1)), np.ones((len(shapes), 1)))
            )
            column[:] = np.nan_to_num(several - single).clip(-certain / 4, certain / 4)
        column[discovery.rows] = certain
    return evidence
