"""What the tokens of each phone say about each coil, once the acoustics are accounted for."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
from scipy import stats

from analysis.arrays import Bools, Floats, Ints
from analysis.measures.types import (
    CONTINUOUS_SPREAD,
    Context,
    Nonuniqueness,
    PairEvidence,
    TokenEvidence,
)
from analysis.mixtures.variants import (
    FALSE_DISCOVERY_RATE,
    Cloud,
    Ruler,
    Variants,
    clouds_by_sound,
    design_effect,
    find_variants,
    group_means,
)
from analysis.signals.types import Frames

SIDES: dict[Literal["before", "after"], int] = {"before": -1, "after": 1}


def token_evidence(frames: Frames, expected: Floats) -> TokenEvidence:
    """`expected` is (rows, coils, 2): positions predicted from the audio, held out."""
    positions = _token_means(frames, frames.row_positions)
    residuals = _token_means(frames, frames.row_positions - expected)
    texts = frames.take_text[frames.tokens.utterance]
    tested: dict[tuple[int, int], tuple[Cloud, Ruler]] = {}
    for coil in range(len(frames.coils)):
        if clouds := clouds_by_sound(residuals[:, coil], frames.tokens.phone, texts):
            ruler = Ruler.of(list(clouds.values()))
            tested |= {(phone, coil): (cloud, ruler) for phone, cloud in clouds.items()}
    family = list(tested.values())
    outcomes = dict(
        zip(tested, zip(find_variants(family), _wide(family), strict=True), strict=True)
    )

    variant = np.where(np.isnan(residuals).any(axis=2), -1, 0).astype(np.int8)
    pairs = []
    for phone in np.unique(frames.row_phone[frames.row_phone >= 0]).tolist():
        for coil, name in enumerate(frames.coils):
            count = int(np.sum((frames.tokens.phone == phone) & (variant[:, coil] >= 0)))
            pair = PairEvidence(phone, name, count, "untested", None, None, (1.0,), None, ())
            if (phone, coil) in tested:
                cloud, (found, wide) = tested[phone, coil][0], outcomes[phone, coil]
                variant[cloud.members, coil] = found.variant
                pair = _judged(frames, pair, cloud, found, wide)
            pairs.append(pair)
    return TokenEvidence(positions, residuals, variant, tuple(pairs))


def _token_means(frames: Frames, values: Floats) -> Floats:
    token, count = frames.row_middle_token, len(frames.tokens.phone)
    means = [group_means(coil, token, count) for coil in values.swapaxes(0, 1)]
    return np.stack(means, axis=1, dtype=np.float32)


def _wide(family: Sequence[tuple[Cloud, Ruler]]) -> Bools:
    """Which clouds are wider than their coil's usual one, by enough to matter and beyond chance."""
    spreads, errors = np.ones((2, len(family)))
    for index, (cloud, ruler) in enumerate(family):
        squares = ruler.along_axes(cloud)[:, 0] ** 2 + 1e-12
        independent = len(squares) / design_effect(squares, cloud.texts)
        spreads[index] = np.sqrt(squares.mean())
        errors[index] = squares.std() / squares.mean() / (2 * np.sqrt(independent)) + 1e-12
    # The long axis of a round cloud is itself too long, by about one standard error.
    p_values = stats.norm.sf(np.log(spreads) / errors - 1)
    significant = stats.false_discovery_control(p_values) <= FALSE_DISCOVERY_RATE
    return np.asarray(significant & (spreads >= CONTINUOUS_SPREAD))


def _judged(
    frames: Frames, pair: PairEvidence, cloud: Cloud, found: Variants, wide: bool
) -> PairEvidence:
    verdict: Nonuniqueness = "discrete" if found.distinct else "continuous" if wide else "absent"
    pair = replace(pair, verdict=verdict, q_value=found.q_value, spread=found.spread)
    if not found.distinct:
        return pair
    first, second = group_means(cloud.points, found.variant, found.variant.max() + 1)[:2]
    return replace(
        pair,
        shares=tuple((np.bincount(found.variant) / len(found.variant)).tolist()),
        separation_mm=float(np.linalg.norm(first - second)),
        contexts=_contexts(frames, cloud.members, found.variant),
    )


def _contexts(frames: Frames, members: Ints, variant: Ints) -> tuple[Context, ...]:
    """By Fisher's exact test, strongest first, with the false discovery rate controlled."""
    contexts, p_values = [], []
    for side, step in SIDES.items():
        beside = frames.tokens.neighbour_phones(step)[members]
        for phone in np.unique(beside[beside >= 0]).tolist():
            there = variant[beside == phone]
            for each, total in enumerate(np.bincount(variant)):
                count = int(np.sum(there == each))
                contexts.append(Context(side, phone, each, count, count / len(there)))
                p_values.append(stats.hypergeom.sf(count - 1, len(variant), total, len(there)))
    q_values = stats.false_discovery_control(np.clip(p_values, 0, 1))
    order = np.argsort(p_values, kind="stable")
    return tuple(contexts[index] for index in order if q_values[index] <= FALSE_DISCOVERY_RATE)
