"""What a search asks for, and which frames of one speaker answer it."""

from dataclasses import dataclass

import numpy as np

from analysis.store import Bools, CoilAnalysis, CoilDensities, Frames
from app.view import View, matches

COUNTS = {"any": (0, np.inf), "1": (1, 1), "2": (2, 2), "several": (2, np.inf), "3up": (3, np.inf)}
OUTER_REGION = 0.9


@dataclass(frozen=True)
class Query:
    by_token: bool
    before: tuple[str, ...]
    after: tuple[str, ...]
    text: str
    modes: str  # these three are keys of COUNTS
    merged: str
    peaks: str
    least_entropy: float | None
    most_entropy: float | None
    position: str  # relative to the 90% region
    variant: float | None  # from 1


def read_query(view: View) -> Query:
    unit = view.choice("unit", ("tokens", "frames"))
    return Query(
        by_token=unit == "tokens" and bool(view.frames.phones),
        before=view.phone_choices("before"),
        after=view.phone_choices("after"),
        text=view.text("text").strip().casefold(),
        modes=view.choice("modes", list(COUNTS)),
        merged=view.choice("merged", list(COUNTS)),
        peaks=view.choice("peaks", list(COUNTS)),
        least_entropy=view.number("min"),
        most_entropy=view.number("max"),
        position=view.choice("position", ("any", "inside", "outside")),
        variant=view.number("variant"),
    )


def rows_in_context(view: View, query: Query) -> Bools:
    """(rows,) the frames of the right phone, neighbours and text, whatever the coils do there."""
    frames = view.frames
    found = [query.text in f"{take.name}\n{take.text}".casefold() for take in frames.takes]
    kept: Bools = np.array(found)[frames.row_utterance]
    if query.by_token:
        kept &= frames.row_token >= 0
    for step, choices in ((0, view.phone_choices("phones")), (-1, query.before), (1, query.after)):
        if choices:
            wanted = np.array([*(matches(phone, choices) for phone in frames.phones), False])
            kept &= wanted[frames.tokens.neighbour_phones(step)][frames.row_token]
    return kept


def rows_of_coil(frames: Frames, analysis: CoilAnalysis, coil: str, query: Query) -> Bools:
    densities: CoilDensities = analysis.coils[coil]
    kept = np.ones(len(densities.entropy), dtype=bool)
    for counts, wanted in (
        (densities.n_modes, query.modes),
        (densities.n_merged, query.merged),
        (densities.n_peaks, query.peaks),
    ):
        least, most = COUNTS[wanted]
        kept &= (counts >= least) & (counts <= most)
    if query.least_entropy is not None:
        kept &= densities.entropy >= query.least_entropy
    if query.most_entropy is not None:
        kept &= densities.entropy <= query.most_entropy
    if query.position == "inside":
        kept &= densities.region <= OUTER_REGION
    if query.position == "outside":
        kept &= densities.region > OUTER_REGION
    if query.variant is not None:
        if analysis.tokens is None:
            return np.zeros_like(kept)
        variants = np.append(analysis.tokens.variant[:, frames.coils.index(coil)], -1)
        kept &= variants[frames.row_token] + 1 == query.variant
    return kept
