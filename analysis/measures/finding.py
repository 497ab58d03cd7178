"""Tests the paper's main finding: important articulators are lower in nΞ and higher in nf."""

from typing import Literal

import numpy as np

from analysis.arrays import Floats, Ints
from analysis.measures.phone_types import Contrast
from analysis.measures.tallies import ratio
from analysis.measures.verdict import Verdict

MIN_CONSONANTS = 6
SHUFFLES = 9999
SIGNIFICANCE = 0.05


def contrast(
    name: str, direction: Literal["lower", "higher"], values: Floats, important: Ints, seed: int
) -> Contrast:
    """Compare (phones, coils) values on each phone's `important` coil, -1 for none, with the rest.

    The test deals the important coils out again among the phones. Each coil stays important as
    often as before, so one that is low or high for every consonant cannot produce the finding.
    """
    counts = np.isfinite(values).sum(axis=1, keepdims=True)
    others = ratio(np.nansum(values, axis=1, keepdims=True) - values, counts - 1)
    sign = 1 if direction == "higher" else -1
    advantage = sign * (values - others)
    phones = np.flatnonzero(important >= 0)
    phones = phones[np.isfinite(advantage[phones, important[phones]])]
    coils = important[phones]
    agreeing = int((advantage[phones, coils] > 0).sum())
    if len(phones) < MIN_CONSONANTS or len(np.unique(coils)) < 2:
        why = (
            f"Not tested: {len(phones)} consonant(s) have {name} on their important coil and on "
            f"another. The test needs {MIN_CONSONANTS}, and two different important coils."
        )
        return Contrast(len(phones), agreeing, None, None, None, Verdict("untested", why))

    observed = advantage[phones, coils].mean()
    dealt = np.random.default_rng(seed).permuted(np.tile(coils, (SHUFFLES, 1)), axis=1)
    excess = np.nanmean(advantage[phones, dealt], axis=1) - observed
    # Rounding must not decide a tie.
    p_value, p_reverse = ((1 + np.sum(s * excess >= -1e-12)) / (1 + SHUFFLES) for s in (1, -1))
    own, rest = float(values[phones, coils].mean()), float(others[phones, coils].mean())
    figures = (
        f"{name} averages {own:.2f} on a consonant's important coil and {rest:.2f} on its other "
        f"coils, and is {direction} there for {agreeing} of {len(phones)} consonants"
    )
    if observed > 0 and p_value < SIGNIFICANCE:
        verdict = Verdict("pass", f"Holds: {figures} (p = {p_value:.2g}).")
    elif observed < 0 and p_reverse < SIGNIFICANCE:
        verdict = Verdict("fail", f"The reverse holds: {figures} (p = {p_reverse:.2g} in reverse).")
    else:
        verdict = Verdict("caution", f"Not confirmed: {figures} (p = {p_value:.2g}).")
    return Contrast(len(phones), agreeing, own, rest, float(p_value), verdict)
