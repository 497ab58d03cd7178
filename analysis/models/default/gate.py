"""Learns to tell from the audio how likely a frame is to belong to a sound with variants."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, logit

from analysis.arrays import Floats, Ints
from analysis.mixtures.peaks import find_peaks
from analysis.mixtures.surface import log_density
from analysis.models.default.chances import CERTAIN, chances_among, rivals_of
from analysis.models.default.density import residual_mixtures
from analysis.models.default.discovery import Discovery
from analysis.models.default.network import draw_count, train
from analysis.models.default.types import SHOWN, Network, Spread

PASSES = 8
MAX_STEPS = 1500
INPUT_NOISE = 0.15
FOCUS = 0.3  # share of the draws that go to the sounds with variants, however rare they are
BOOSTS = np.linspace(0, 2, 9)  # log odds
DOUBTFUL_ROWS = 100


def fit_gate(
    inputs: Floats,
    evidence: Floats,
    discoveries: Sequence[Discovery],
    row_phone: Ints,
    rng: np.random.Generator,
) -> Network:
    """It learns every phone on the side (-1 is none), which helps it tell a rare one."""
    splits, phones = len(discoveries), np.arange(row_phone.max() + 1)
    rivals = rivals_of([each.split.coil for each in discoveries] + [-1] * len(phones))
    members = np.column_stack([discovery.rows for discovery in discoveries])
    preference = (1 - FOCUS) / len(inputs) + FOCUS * (members / members.sum(axis=0)).mean(axis=1)
    # Weighting undoes the preference, so the chances stay honest.
    importance = 1 / (len(inputs) * preference)

    def gradient(log_odds: Floats, rows: Ints) -> Floats:
        phone = np.where(row_phone[rows, None] == phones, CERTAIN, -CERTAIN)
        informed = chances_among(log_odds + np.hstack([evidence[rows], phone]), rivals)
        return np.asarray((chances_among(log_odds, rivals) - informed) * importance[rows, None])

    draws = rng.choice(len(inputs), draw_count(len(inputs), PASSES, MAX_STEPS), p=preference)
    start = np.append(np.log(members.mean(axis=0)), np.zeros(len(phones)))
    network = train(inputs, draws, start, gradient, rng, INPUT_NOISE)
    return Network(
        (*network.weights[:-1], network.weights[-1][:, :splits]),
        (*network.biases[:-1], network.biases[-1][:splits]),
    )


def emboldened(
    gate: Network, found: Sequence[Discovery], chances: Floats, spread: Spread, shapes: Floats
) -> Network:
    """Raises each phone's odds until its variants are peaks wherever its chance is SHOWN.

    The single mode of the sounds it is confused with would otherwise fill the dip between them.
    """
    boosts = []
    for discovery, chance in zip(found, chances.T, strict=True):
        split = discovery.split
        doubtful = shapes[np.argsort(np.abs(chance - SHOWN), kind="stable")[:DOUBTFUL_ROWS]]
        for boost in BOOSTS if discovery.labelled else [0]:
            raised = np.full((len(doubtful), 1), expit(logit(SHOWN) + boost))
            densities = residual_mixtures(spread, doubtful, split.coil, [split], raised)
            if np.median(find_peaks(densities).counts) > 1:
                break
        boosts.append(boost)
    return Network(
        gate.weights, (*gate.biases[:-1], gate.biases[-1] + np.array(boosts, np.float32))
    )


def split_evidence(
    residuals: Floats, spread: Spread, shapes: Floats, discoveries: Sequence[Discovery]
) -> Floats:
    """(rows, splits) the log likelihood ratio of each split to its coil's single mode."""
    evidence = np.full((len(residuals), len(discoveries)), -CERTAIN)
    for column, discovery in zip(evidence.T, discoveries, strict=True):
        split = discovery.split
        measured = residuals[:, split.coil]
        if not discovery.labelled:
            # Unlabelled, a frame belongs to the sound as far as the variants explain it better.
            single, several = (
                log_density(
                    residual_mixtures(spread, shapes, split.coil, [split], chances), measured
                )
                for chances in (np.zeros((len(shapes), 1)), np.ones((len(shapes), 1)))
            )
            column[:] = (several - single).clip(-CERTAIN / 4, CERTAIN / 4)
        column[discovery.rows] = CERTAIN
        column[np.isnan(measured).any(axis=1)] = 0
    return evidence
