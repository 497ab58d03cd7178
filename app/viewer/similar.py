"""Is this mode real? The recorded tokens that sound like a frame, and which mode each lies in."""

from dataclasses import dataclass

import numpy as np

from analysis.store import FRAME_RATE, REGION_MASSES, Floats, Frames, Ints, Mixtures, SpeakerResults
from app.viewer.sounds import speaker_shapes

TOKENS = 40
CONTEXT_FRAMES = np.array([-4, -2, 0, 2, 4])
CANDIDATE_ROWS = 4000
# Two finds this close are one event, even with a phone boundary between them.
TOKEN_FRAMES = 20
INSIDE = -2 * np.log(1 - REGION_MASSES[-1])  # squared deviations that bound a Gaussian's region


@dataclass(frozen=True)
class SimilarToken:
    utterance: str
    text: str
    time: float  # of its frame that sounds most like the given one
    start: float
    end: float
    label: str  # this and the next three are "" without labels
    ipa: str
    before: str
    after: str
    x: float
    y: float
    mode: int | None  # rank from 1, or None if it lies in none


def similar_tokens(
    speaker: SpeakerResults, analysis_name: str, coil: str, row: int
) -> list[SimilarToken]:
    """The most alike first. They are picked by sound alone, so their positions are evidence."""
    frames = speaker.frames
    positions = frames.positions[:, frames.coils.index(coil)]
    usable = ~np.isnan(positions[frames.speech_frames, 0])
    usable &= frames.row_utterance != frames.row_utterance[row]
    candidates = frames.speech_frames[usable]
    distances = _distances(speaker_shapes(speaker), frames.speech_frames[row], candidates)
    found = _one_per_token(frames, candidates[np.argsort(distances)[:CANDIDATE_ROWS]])
    modes = speaker.analysis(analysis_name).coils[coil].modes.take(np.array([row]))
    contexts = np.column_stack(
        [frames.tokens.neighbour_phones(step)[frames.token[found]] for step in (-1, 0, 1)]
    )
    return [
        _describe(frames, frame, context, positions[frame], _mode_holding(modes, positions[frame]))
        for frame, context in zip(found, contexts, strict=True)
    ]


def _distances(shapes: Floats, frame: int, candidates: Ints) -> Floats:
    """Squared distance from `frame` to each candidate, their surroundings included."""
    wanted = shapes.take(frame + CONTEXT_FRAMES, axis=0, mode="clip")
    to_each = np.einsum("fd,fd->f", shapes, shapes) - 2 * wanted @ shapes.T
    pairs = zip(to_each, CONTEXT_FRAMES, strict=True)
    return np.asarray(sum(part.take(candidates + shift, mode="clip") for part, shift in pairs))


def _one_per_token(frames: Frames, ranked: Ints) -> list[int]:
    found: list[int] = []
    for frame in ranked.tolist():
        token = frames.token[frame]
        close = any(abs(frame - other) < TOKEN_FRAMES for other in found)
        if not close and (token < 0 or token not in frames.token[found]):
            found.append(frame)
        if len(found) == TOKENS:
            break
    return found


def _mode_holding(modes: Mixtures, position: Floats) -> int | None:
    """The likeliest of the modes whose own 90% ellipse holds the position."""
    xx, xy, yy = modes.planar_covariances[modes.shape].T
    dx, dy = (position - modes.means).T
    determinant = xx * yy - xy**2
    squared = (yy * dx**2 - 2 * xy * dx * dy + xx * dy**2) / determinant
    density = modes.weights * np.exp(-squared / 2) / np.sqrt(determinant) * (squared <= INSIDE)
    return int(density.argmax()) + 1 if density.any() else None


def _describe(
    frames: Frames, frame: int, context: Ints, position: Floats, mode: int | None
) -> SimilarToken:
    """`context` is the phone before, the frame's own and the one after, each -1 for none."""
    utterance = int(np.searchsorted(frames.starts, frame, side="right")) - 1
    take, tokens, token = frames.takes[utterance], frames.tokens, int(frames.token[frame])
    time = float(frame - frames.starts[utterance]) / FRAME_RATE
    before, ipa, after = (frames.phones[phone].ipa if phone >= 0 else "" for phone in context)
    if token >= 0:
        start, end = float(tokens.start[token]), float(tokens.end[token])
    else:
        half = TOKEN_FRAMES / FRAME_RATE / 2
        start, end = max(time - half, 0), min(time + half, take.duration)
    return SimilarToken(
        utterance=take.name,
        text=take.text,
        time=time,
        start=round(start, 4),
        end=round(end, 4),
        label=frames.phones[tokens.phone[token]].label if token >= 0 else "",
        ipa=ipa,
        before=before,
        after=after,
        x=round(float(position[0]), 3),
        y=round(float(position[1]), 3),
        mode=mode,
    )
