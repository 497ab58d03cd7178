"""A small neural network, trained by Adam on any loss."""

import itertools
from collections.abc import Callable

import numpy as np

from analysis.arrays import Floats, Ints
from analysis.models.default.types import Network

HIDDEN = (96, 48)
BATCH = 256
RATE = 0.007
DECAY = 0.3
BLOCK = 8192

# The loss's gradient with respect to the outputs, given those outputs and their rows.
Gradient = Callable[[Floats, Ints], Floats]


def outputs(network: Network, inputs: Floats) -> Floats:
    blocks = np.array_split(inputs, len(inputs) // BLOCK + 1)
    return np.concatenate([_activations(network, block)[-1] for block in blocks])


def _activations(network: Network, inputs: Floats) -> list[Floats]:
    layers = [inputs]
    for depth, (weights, biases) in enumerate(zip(network.weights, network.biases, strict=True)):
        layer = layers[-1] @ weights
        layer += biases
        layers.append(np.maximum(layer, 0, out=layer) if depth < len(HIDDEN) else layer)
    return layers


def draw_count(rows: int, passes: int, max_steps: int) -> int:
    """How many rows to draw for `train`."""
    return int(np.clip(passes * rows, BATCH, max_steps * BATCH))


def train(
    inputs: Floats,
    draws: Ints,
    start: Floats,
    gradient: Gradient,
    rng: np.random.Generator,
    noise: float,
) -> Network:
    """Learn from the rows in `draws`, in that order, beginning with the constant output `start`.

    `noise`, in deviations, is added to the inputs so that single tokens cannot be memorised.
    """
    sample = inputs[draws[:BLOCK]]
    centre, scale = sample.mean(axis=0), sample.std(axis=0) + np.float32(1e-6)
    jitter = (noise * rng.normal(size=(BLOCK, inputs.shape[1]))).astype(np.float32)
    jitter -= centre / scale
    sizes = (inputs.shape[1], *HIDDEN, len(start))
    parameters, network = _flat_network(sizes)
    slopes, slope_view = _flat_network(sizes)
    for weights in network.weights[:-1]:
        weights[:] = rng.normal(0, np.sqrt(1 / len(weights)), weights.shape)
    network.biases[-1][:] = start
    decay, decay_view = _flat_network(sizes)
    for weights in decay_view.weights:
        weights[:] = DECAY
    momentum, energy = np.zeros_like(parameters), np.zeros_like(parameters)

    steps = len(draws) // BATCH
    for step, rows in enumerate(draws[: steps * BATCH].reshape(steps, BATCH), 1):
        first = rng.integers(BLOCK - BATCH)
        batch = inputs[rows]
        batch /= scale
        batch += jitter[first:][:BATCH]
        layers = _activations(network, batch)
        error: Floats = (gradient(layers[-1], rows) / BATCH).astype(np.float32)
        for depth in reversed(range(len(network.weights))):
            np.matmul(layers[depth].T, error, out=slope_view.weights[depth])
            error.sum(axis=0, out=slope_view.biases[depth])
            if depth:
                error = (error @ network.weights[depth].T) * (layers[depth] > 0)
        momentum += 0.1 * (slopes - momentum)
        energy += 0.01 * (slopes * slopes - energy)
        rate = RATE * min(step / 20, 1 - (step - 1) / steps)
        unbias = float(np.sqrt(1 - 0.99**step) / (1 - 0.9**step))
        parameters -= rate * (unbias * momentum / (np.sqrt(energy) + 1e-8) + decay * parameters)

    entry = network.weights[0] / scale[:, None]
    return Network(
        (entry, *network.weights[1:]), (network.biases[0] - centre @ entry, *network.biases[1:])
    )


def _flat_network(sizes: tuple[int, ...]) -> tuple[Floats, Network]:
    """Zeros, and a network that is a view of them, so that one update serves all its layers."""
    shapes = list(itertools.pairwise(sizes))
    ends = np.cumsum([(before + 1) * after for before, after in shapes])
    flat = np.zeros(ends[-1], np.float32)
    layers = [
        part.reshape(-1, after)
        for part, (_, after) in zip(np.split(flat, ends[:-1]), shapes, strict=True)
    ]
    return flat, Network(
        tuple(layer[:-1] for layer in layers), tuple(layer[-1] for layer in layers)
    )
