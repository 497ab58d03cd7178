"""A fitted default model applied to audio."""

from dataclasses import replace

import numpy as np

from analysis.arrays import Floats, Ints
from analysis.mixtures import batches
from analysis.mixtures.types import Mixtures
from analysis.models.default.chances import split_chances
from analysis.models.default.density import residual_mixtures
from analysis.models.default.inputs import Heard, hear
from analysis.models.default.regression import predict_positions
from analysis.models.default.spread import predict_shapes
from analysis.models.default.types import DefaultModel


def predict(model: DefaultModel, log_mel: Floats, at: Ints) -> dict[str, Mixtures]:
    """Each coil's density in mm, for the speech frames `at` (one at least) of one utterance."""
    heard = hear(log_mel, np.array([0, len(log_mel)]), at)
    return dict(zip(model.coils, densities(model, heard), strict=True))


def network_inputs(heard: Heard, predictions: Floats) -> Floats:
    return np.hstack([heard.inputs, predictions.reshape(len(predictions), -1)], dtype=np.float32)


def densities(model: DefaultModel, heard: Heard) -> list[Mixtures]:
    predictions = predict_positions(model.regression, heard)
    inputs = network_inputs(heard, predictions)
    shapes = predict_shapes(model.spread, inputs, heard.clock)
    chances: Floats = np.zeros((len(inputs), 0))
    if model.gate is not None:
        chances = split_chances(model.gate, model.splits, inputs)
    by_coil = []
    for coil in range(len(model.coils)):
        centred = residual_mixtures(model.spread, shapes, coil, model.splits, chances)
        placed = replace(centred, means=centred.means + predictions[centred.owner, coil])
        by_coil.append(batches.compact(placed))
    return by_coil
