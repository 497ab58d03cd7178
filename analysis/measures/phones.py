"""nf and nΞ for every phone and coil, with confidence intervals."""

from collections.abc import Mapping

import numpy as np

from analysis.arrays import Bools, Floats
from analysis.corpus.types import CONSONANT_CLASSES
from analysis.measures.clusters import cluster_phones
from analysis.measures.finding import contrast
from analysis.measures.phone_types import (
    CONFIDENCE,
    MIN_TOKENS,
    RESAMPLES,
    Importance,
    PhoneMeasures,
)
from analysis.measures.tallies import multimodal_rows, phone_tokens, ratio, row_entropies
from analysis.measures.types import CoilDensities
from analysis.signals.types import Frames

# The least multimodal (tokens, utterances) for nf. One token's frames are a single observation.
COIL_EVIDENCE = (20, 10)
PHONE_EVIDENCE = (5, 3)


def normalised_frequency(multimodal: Floats) -> Floats:
    """nf from (..., phones, coils) counts of multimodal frames."""
    of_coil = ratio(multimodal, multimodal.sum(axis=-2, keepdims=True))
    of_phone = multimodal.sum(axis=-1, keepdims=True)
    return ratio(of_coil, ratio(of_phone, of_phone.sum(axis=-2, keepdims=True)))


def normalised_entropy(counts: Floats, sums: Floats, squares: Floats) -> Floats:
    """nΞ from (..., phones, coils) frame counts, and sums of their entropies and of its squares."""
    total = counts.sum(axis=-2, keepdims=True)
    mean = ratio(sums.sum(axis=-2, keepdims=True), total)
    variance = ratio(squares.sum(axis=-2, keepdims=True), total) - mean**2
    z = ratio(ratio(sums, counts) - mean, np.sqrt(np.where(variance > 1e-12, variance, 0)))
    across = ratio(np.nansum(z, axis=-1, keepdims=True), np.isfinite(z).sum(axis=-1, keepdims=True))
    return np.asarray(z - across)


def phone_measures(
    frames: Frames, coils: Mapping[str, CoilDensities], importance: Importance, seed: int
) -> PhoneMeasures:
    """Frames without a label take no part."""
    labelled = frames.row_phone >= 0
    multimodal = multimodal_rows(frames, coils) & labelled[:, None]
    entropy = row_entropies(frames, coils)
    known = np.isfinite(entropy)
    entropy = np.where(known, entropy, 0)
    by_utterance = np.stack(
        [_tally(frames, values) for values in (multimodal, known, entropy, entropy**2)], axis=1
    )
    totals = by_utterance.sum(axis=0)
    resampled = _resample(by_utterance[np.diff(frames.row_starts) > 0], seed)

    tokens = phone_tokens(frames, np.flatnonzero(labelled))
    shown = tokens >= MIN_TOKENS
    absent_coils, absent_phones = _reasons_for_no_nf(frames, multimodal)
    has_nf = np.outer([not why for why in absent_phones], [not why for why in absent_coils])
    nf = np.where(has_nf, normalised_frequency(totals[0]), np.nan)
    n_xi = np.where(shown[:, None], normalised_entropy(*totals[1:]), np.nan)

    consonant = np.array([phone.kind in CONSONANT_CLASSES for phone in frames.phones], dtype=bool)
    important = np.where(consonant, importance.coil, -1)
    return PhoneMeasures(
        frames=np.bincount(frames.row_phone[labelled], minlength=len(frames.phones)),
        tokens=tokens,
        shown=shown,
        multimodal=totals[0].astype(np.int64),
        entropy=ratio(totals[2], totals[1]),
        nf=nf,
        nf_absent_coils=absent_coils,
        nf_absent_phones=absent_phones,
        nf_interval=_interval(normalised_frequency(resampled[0]), nf),
        n_xi=n_xi,
        n_xi_interval=_interval(normalised_entropy(*resampled[1:]), n_xi),
        importance=importance,
        clusterings=cluster_phones(frames, nf, n_xi, seed),
        lower_n_xi=contrast("nΞ", "lower", n_xi, important, seed),
        higher_nf=contrast("nf", "higher", nf, important, seed),
    )


def _tally(frames: Frames, values: Floats | Bools) -> Floats:
    """(utterances, phones, coils) sums of (rows, coils) values."""
    labelled = frames.row_phone >= 0
    utterances, phones = len(frames.takes), len(frames.phones)
    cell = (frames.row_utterance * phones + frames.row_phone)[labelled]
    sums = [np.bincount(cell, column[labelled], utterances * phones) for column in values.T]
    return np.stack(sums, axis=-1).reshape(utterances, phones, values.shape[1]).astype(float)


def _resample(by_utterance: Floats, seed: int) -> Floats:
    """(kinds, RESAMPLES, phones, coils) totals over utterances drawn with replacement."""
    count = len(by_utterance)
    drawn = np.random.default_rng(seed).multinomial(count, np.full(count, 1 / count), RESAMPLES)
    return np.tensordot(drawn.astype(float), by_utterance, axes=1).swapaxes(0, 1)


def _interval(resampled: Floats, estimate: Floats) -> Floats:
    """Percentile intervals. A resample that lacks the phone is left out of that phone's."""
    interval = np.full((*estimate.shape, 2), np.nan)
    known = np.isfinite(estimate)
    if known.any():
        ends = [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2]
        interval[known] = np.nanquantile(resampled[:, known], ends, axis=0).T
    return interval


def _reasons_for_no_nf(
    frames: Frames, multimodal: Bools
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """For each coil and for each phone: why it has no nf, or ""."""

    def shortfall(rows: Bools, needed: tuple[int, int]) -> str:
        tokens, utterances = (
            len(np.unique(unit[rows])) for unit in (frames.row_token, frames.row_utterance)
        )
        if tokens >= needed[0] and utterances >= needed[1]:
            return ""
        found = (
            f"Only {tokens} token(s) in {utterances} utterance(s) have"
            if tokens
            else "No token has"
        )
        return f"{found} multimodal frames; nf needs {needed[0]} tokens in {needed[1]} utterances."

    coils = [shortfall(rows, COIL_EVIDENCE) for rows in multimodal.T]
    if coils.count("") == 1:
        alone = (
            "No other coil has enough multimodal frames, and nf compares a coil with the others."
        )
        coils[coils.index("")] = alone
    anywhere = multimodal.any(axis=1)
    phones = [
        shortfall(anywhere & (frames.row_phone == phone), PHONE_EVIDENCE)
        for phone in range(len(frames.phones))
    ]
    return tuple(coils), tuple(phones)
