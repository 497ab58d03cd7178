"""Head movement: a shift and a turn that all coils share. Points here are complex, x + iy."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from analysis.arrays import Floats, Ints
from analysis.corpus.types import TONGUE_COILS
from analysis.signals.offsets import centred

Points = NDArray[np.complexfloating]

SMALLEST_MOVEMENT_MM = 0.5  # about the accuracy of an articulograph
SHARED_CORRELATION = 0.3
FEWEST_UTTERANCES = 12
_SHORTEST_BASE_MM = 20.0  # references closer together than this say nothing reliable of a turn
_STEADYING = 5  # frames; the head is slow, and its coils are as noisy as any
_ON_THE_JAW = (*TONGUE_COILS, "LJ", "LL")


def _points(xy: Floats) -> Points:
    return np.asarray(xy[..., 0] + 1j * xy[..., 1])


@dataclass(frozen=True)
class Poses:
    """The head at each frame: turned about `pivot` by `turn` radians, then shifted."""

    pivot: complex
    shift: Points
    turn: Floats

    def undo(self, positions: Floats) -> Floats:
        """(frames, coils, 2) as if the head had stayed still."""
        around = _points(positions) - (self.pivot + self.shift[:, None]).astype(np.complex64)
        still = self.pivot + around * np.exp(-1j * self.turn[:, None]).astype(np.complex64)
        return np.stack([still.real, still.imag], axis=-1, dtype=np.float32)


def poses_from_references(references: Floats, starts: Ints) -> Poses | None:
    """From (frames, references, 2). An utterance that lacks a reference is left where it is."""
    points = _points(references)[:, np.isfinite(references[:, :, 0]).mean(axis=0) > 0.5]
    complete = np.asarray(np.isfinite(points).all(axis=1))
    if not points.size or not complete.any():
        return None
    usual = np.median(points[complete].real, axis=0) + 1j * np.median(points[complete].imag, axis=0)
    arms = usual - usual.mean()
    shift, turn = np.zeros(len(points), dtype=complex), np.zeros(len(points))
    for start, end in pairwise(starts):
        known = start + np.flatnonzero(complete[start:end])
        if not len(known):
            continue
        filled = [np.interp(np.arange(start, end), known, track) for track in points[known].T]
        steady = ndimage.gaussian_filter1d(np.column_stack(filled), _STEADYING, axis=0)
        shift[start:end] = steady.mean(axis=1) - usual.mean()
        if 2 * np.abs(arms).max() >= _SHORTEST_BASE_MM:
            turn[start:end] = np.angle(steady @ arms.conj())
    return Poses(complex(usual.mean()), shift, turn)


def poses_from_coils(
    offsets: Floats, usual: Floats, coils: tuple[str, ...], starts: Ints
) -> Poses | None:
    """One pose per utterance, if all coils move together from each utterance to the next.

    `offsets` is (utterances, coils, 2), and `usual` each coil's usual place.
    """
    offsets = centred(offsets)
    complete = offsets[np.isfinite(offsets).all(axis=(1, 2))]
    # Coils that all ride on the jaw move together without any help from the head.
    if len(coils) < 3 or set(coils) <= set(_ON_THE_JAW) or len(complete) < FEWEST_UTTERANCES:
        return None
    if not any(_move_together(np.diff(complete[:, :, axis], axis=0)) for axis in (0, 1)):
        return None
    arms = usual - usual.mean(axis=0)
    swing = arms[:, ::-1] * (-1, 1)
    loadings = np.column_stack([np.tile(np.eye(2), (len(coils), 1)), swing.ravel()])
    head, own = _split_covariance(complete.reshape(len(complete), -1), loadings, coils)
    poses = np.zeros((len(offsets), 3))
    for pose, offset in zip(poses, offsets.reshape(len(offsets), -1), strict=True):
        seen = np.isfinite(offset)
        pose[:] = _gain(head, own[np.ix_(seen, seen)], loadings[seen]) @ offset[seen]
    poses = np.repeat(poses, np.diff(starts), axis=0)
    return Poses(complex(*usual.mean(axis=0)), _points(poses), poses[:, 2])


def _move_together(changes: Floats) -> bool:
    """Whether every pair of coils shares its changes, the few largest (steps) aside."""
    ordinary = np.argsort(np.abs(np.median(changes, axis=1)))[: round(0.9 * len(changes))]
    covariance = np.cov(changes[ordinary].T) / 2
    # One coil may have a wide two-way articulation of its own, so the median is asked.
    variance = np.median(np.diag(covariance))
    return bool(covariance.min() > max(SMALLEST_MOVEMENT_MM**2, SHARED_CORRELATION * variance))


def _gain(head: Floats, own: Floats, loadings: Floats) -> Floats:
    return np.linalg.solve(loadings @ head @ loadings.T + own, loadings @ head).T


def _split_covariance(
    offsets: Floats, loadings: Floats, coils: tuple[str, ...]
) -> tuple[Floats, Floats]:
    """The covariances of the head's pose and of the articulators' own movement, by EM.

    The tongue's coils may move together on their own account, and so may the jaw and lower lip.
    """
    organs = ["tongue" if c in TONGUE_COILS else "LJ" if c == "LL" else c for c in coils]
    linked = np.equal.outer(np.repeat(organs, 2), np.repeat(organs, 2))
    scatter = offsets.T @ offsets / len(offsets)
    floor = 0.01 * np.eye(len(scatter))
    inverse = np.linalg.pinv(loadings)
    head, own = inverse @ scatter @ inverse.T, scatter * linked + floor
    for _ in range(200):
        gain = _gain(head, own, loadings)
        doubt = head - gain @ loadings @ head
        rest = np.eye(len(scatter)) - loadings @ gain
        head = gain @ scatter @ gain.T + doubt
        own = (rest @ scatter @ rest.T + loadings @ doubt @ loadings.T) * linked + floor
    return head, own
