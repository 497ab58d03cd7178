"""Findings of the latent analysis. A *sample* is one joint vector: acoustics, then articulation."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from analysis.arrays import Bools, Floats, Ints
from analysis.models.latent.types import Correction, LatentModels
from analysis.signals.types import FRAME_RATE, Frames

ACOUSTIC_VARIABLES = 13  # 12 PLP cepstra, then log energy
# (62,) each contact's index in a flattened 8 x 8 palatogram, front row first.
CONTACT_CELLS = np.delete(np.arange(64), [0, 7])
CONTACT_NAMES = tuple(f"{cell // 8 + 1}{cell % 8 + 1}" for cell in CONTACT_CELLS)  # row, column

MODEL_NAMES = {"fa": "Factor analysis", "pca": "Probabilistic PCA", "gtm": "GTM"}
ESTIMATORS = {
    "mean": "The conditional mean.",
    "g-mode": "The highest mode.",
    "c-mode": "The mode closest to the truth: a bound that no choice of modes can beat.",
    "hybrid": "The mean where there is one mode, and the highest mode elsewhere.",
    "path": "One mode per sample, chosen by continuity with the 100 ms on either side.",
}
SPLITS = {
    "utterances": "Whole texts were held out.",
    "blocks": "There are few texts, so blocks of time were held out.",
    "random": "A random 20% of the samples was held out, as in the paper. This is optimistic: "
    "their neighbours, which are near copies, were in training.",
}

Split = Literal["utterances", "blocks", "random"]


@dataclass(frozen=True)
class Samples:
    """Every sample of a speaker, silence included, utterances end to end.

    They are the samples of `Frames.palatograms` for EPG, and the frames themselves for EMA.
    Sample i of an utterance is at i / rate seconds.
    """

    articulation: Literal["epg", "ema"]
    rate: float
    starts: Ints  # (utterances + 1,)
    acoustics: Floats  # (samples, ACOUSTIC_VARIABLES)
    speech: Bools  # (samples,) speech with nothing missing: what models learn from

    def vectors(self, frames: Frames, at: Ints) -> Floats:
        """(at, variables): the acoustics, then CONTACT_CELLS as 0 or 1, or each coil's x and y."""
        if frames.palatograms is not None:
            articulation = frames.palatograms.on[at].reshape(len(at), 64)[:, CONTACT_CELLS]
            return np.hstack([self.acoustics[at], articulation], dtype=np.float32)
        positions = frames.positions[at].reshape(len(at), 2 * len(frames.coils))
        return np.hstack([self.acoustics[at], positions], dtype=np.float32)

    def frames_at(self, frames: Frames, at: Ints) -> Ints:
        """(at,) the nearest frame, which has the sample's token and phone."""
        utterance = np.searchsorted(self.starts, at, side="right") - 1
        offset = np.floor((at - self.starts[utterance]) * FRAME_RATE / self.rate + 0.5).astype(int)
        last = frames.starts[utterance + 1] - 1
        return np.asarray(np.minimum(frames.starts[utterance] + offset, last))


@dataclass(frozen=True)
class Reconstruction:
    """Held-out error, in contacts (0 to 1), in mm, or in the acoustic variables' units."""

    model: str  # a key of MODEL_NAMES
    direction: str  # acoustics-to-epg, epg-to-acoustics, or the same with ema
    estimator: str  # a key of ESTIMATORS
    squared: float  # mean squared norm
    max: float  # mean maximum norm


@dataclass(frozen=True)
class LatentAnalysis(LatentModels):
    """The models here are refitted on all texts; only `reconstruction` is held out."""

    samples: Samples
    correction: Correction  # of the GTM's trend, from the acoustics
    reconstruction: tuple[Reconstruction, ...]
    split: Split
    tested: int  # held-out samples behind each row of `reconstruction`
    places: Floats  # (samples, 2) posterior mean on the map; NaN where a coil is missing
    node_share: Floats  # (nodes,) of the speech samples
    node_phone: Ints  # (nodes,) commonest phone, as an index into Frames.phones, or -1
    node_purity: Floats  # (nodes,) that phone's share of the node's labelled samples, or 0
