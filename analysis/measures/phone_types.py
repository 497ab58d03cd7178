"""Findings by phone. Axes follow `Frames.phones` and `Frames.coils`; NaN is "not measured"."""

from dataclasses import dataclass

import numpy as np

from analysis.arrays import Bools, Floats, Ints
from analysis.measures.verdict import Verdict

CLUSTER_COUNTS = (2, 3, 4)
CONFIDENCE = 0.95
RESAMPLES = 1000
MIN_TOKENS = 5  # of a phone, for its nΞ and its importance
PHONE_CLASS_NAMES = ("Vowels", "Diphthongs", "Stops", "Fricatives", "Other sonorants")
# In the same order. The paper's Table 4 lists the affricates as fricatives.
PHONE_CLASS_KINDS = (
    ("vowel",),
    ("diphthong",),
    ("stop",),
    ("fricative", "affricate"),
    ("nasal", "approximant"),
)


@dataclass(frozen=True)
class Importance:
    """Which channels tell each phone from all the others."""

    weights: Floats  # (phones, coils, 2) share of the SVM's gradient, summing to 1 for a phone
    ranks: Ints  # (phones, coils, 2) order of elimination, 0 for the survivor; -1 if not ranked
    coil: Ints  # (phones,) that of the heaviest channel; -1 for a pause, or with too few tokens


@dataclass(frozen=True)
class Clustering:
    """K-means of one coil's phones in the nf–nΞ plane. Every point is (nf, nΞ)."""

    coil: str
    k: int
    vowels: bool  # whether vowels take part, beside the consonants
    labels: Ints  # (phones,) from 0 in order of the centres' nΞ; -1 for a phone that is left out
    centres: Floats  # (k, 2)
    boundaries: Floats  # (segments, 2 ends, 2); they run past the points, so set the axis ranges


@dataclass(frozen=True)
class Tables:
    """The paper's Tables 1 to 3. The last column of the first two is all coils together."""

    coils: tuple[str, ...]
    multimodal: Floats  # (coils + 1,) share of the frames, 0 to 1
    entropy: Floats  # (3, coils + 1) mean in frames with one mode, with several, and in all
    class_multimodal: Floats  # (PHONE_CLASS_NAMES,) NaN for a class that has no frames
    class_entropy: Floats


@dataclass(frozen=True)
class Contrast:
    """A measure on each consonant's important coil, against its mean on the other coils."""

    phones: int  # consonants that take part
    agreeing: int  # of those, how many differ in the direction that the paper found
    important: float | None  # means over the consonants; None when untested
    others: float | None
    p_value: float | None  # one-sided, in the paper's direction
    verdict: Verdict  # pass: holds; caution: no clear difference; fail: the reverse holds


@dataclass(frozen=True)
class PhoneMeasures:
    frames: Ints  # (phones,) speech frames; 0 for a pause
    tokens: Ints  # (phones,)
    shown: Bools  # (phones,) enough tokens for nΞ
    multimodal: Ints  # (phones, coils) frames with more than one mode
    entropy: Floats  # (phones, coils) mean, in nats
    nf: Floats  # (phones, coils) NaN with too few multimodal tokens; the next two say why
    nf_absent_coils: tuple[str, ...]  # (coils,) the reason that a coil has no nf at all, or ""
    nf_absent_phones: tuple[str, ...]  # (phones,) the same for a phone
    nf_interval: Floats  # (phones, coils, 2) lower and upper end, at CONFIDENCE
    n_xi: Floats  # (phones, coils)
    n_xi_interval: Floats
    importance: Importance
    clusterings: tuple[Clustering, ...]
    lower_n_xi: Contrast  # the two halves of the paper's main finding
    higher_nf: Contrast

    @property
    def multimodal_share(self) -> Floats:
        """(phones, coils) 0 to 1."""
        return self.multimodal / np.where(self.frames > 0, self.frames, np.nan)[:, None]

    def clustering(self, coil: str, k: int, *, vowels: bool = False) -> Clustering | None:
        """None where too few phones have both nf and nΞ."""
        wanted = (coil, k, vowels)
        return next((c for c in self.clusterings if (c.coil, c.k, c.vowels) == wanted), None)
