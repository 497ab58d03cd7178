"""The results of a search: one hit per frame and coil, or per token and coil."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analysis.store import CoilDensities, Floats, Frames, Ints, Phone
from app.search.query import Query, read_query, rows_in_context, rows_of_coil
from app.view import View

NO_PHONE = Phone("", "", "unknown")
SORT_KEYS = (
    "time", "phone", "before", "after", "coil", "frames", "modes", "weight", "apart", "entropy",
    "region",
)  # fmt: skip


@dataclass(frozen=True)
class Hits:
    """Arrays have one entry for each hit. A token stands at its most central matching frame."""

    views: tuple[View, ...]  # one for each speaker searched
    speaker: Ints  # index into views
    coil: Ints  # index into coil_names
    row: Ints
    frames: Ints  # that match
    candidates: int  # hits there would be with no condition on the coils

    def __len__(self) -> int:
        return len(self.row)

    def take(self, kept: Ints) -> "Hits":
        arrays = ("speaker", "coil", "row", "frames")
        changes: dict[str, Any] = {name: getattr(self, name)[kept] for name in arrays}
        return replace(self, **changes)

    @cached_property
    def coil_names(self) -> tuple[str, ...]:
        return _coil_names(self.views)

    @cached_property
    def phones(self) -> tuple[Phone, ...]:
        """Of all the speakers, in alphabetical order."""
        known = {phone.label: phone for view in self.views for phone in view.frames.phones}
        return (NO_PHONE, *sorted(known.values(), key=lambda phone: (phone.ipa, phone.label)))

    def of_frames(self, values: Callable[[Frames], NDArray[Any]]) -> NDArray[Any]:
        """Each hit's entry in an array that has one for each of its speaker's rows."""
        arrays = [values(view.frames) for view in self.views]
        starts = np.cumsum([0, *map(len, arrays)])
        return np.asarray(np.concatenate(arrays)[starts[self.speaker] + self.row])

    def of_densities(self, values: Callable[[CoilDensities, Ints], NDArray[Any]]) -> Floats:
        gathered = np.empty(len(self))
        for speaker, view in enumerate(self.views):
            own = self.speaker == speaker
            for name, densities in view.analysed.coils.items():
                at = np.flatnonzero(own & (self.coil == self.coil_names.index(name)))
                gathered[at] = values(densities, self.row[at])
        return gathered

    def phone(self, step: int = 0) -> Ints:
        """Index into `phones` of each hit's phone, or of its neighbour `step` tokens on."""
        labels = [phone.label for phone in self.phones]

        def of_rows(frames: Frames) -> Ints:
            shared = np.array([*(labels.index(phone.label) for phone in frames.phones), 0])
            return np.asarray(shared[frames.tokens.neighbour_phones(step)][frames.row_token])

        return self.of_frames(of_rows)

    def values(self, key: str) -> NDArray[Any]:
        """The numbers that a key of SORT_KEYS stands for."""
        if key in _MEASURES:
            return self.of_densities(_MEASURES[key])
        if key in _STEPS:
            return self.phone(_STEPS[key])
        return {"time": np.arange(len(self)), "coil": self.coil, "frames": self.frames}[key]

    def link(self, hit: int, /, **params: str | int) -> str:
        view, row = self.views[int(self.speaker[hit])], self.row[hit]
        utterance, time = view.frames.row_utterance[row], view.frames.row_time[row]
        return view.frame_link(utterance, time, self.coil_names[self.coil[hit]], **params)


def _second_mode(densities: CoilDensities, rows: Ints) -> tuple[Ints, Floats]:
    """Index of each row's second mode, and a factor that is NaN where there is none."""
    offsets = densities.modes.offsets
    several = offsets[rows + 1] - offsets[rows] > 1
    return offsets[rows] + several, np.where(several, 1.0, np.nan)


def _second_weight(densities: CoilDensities, rows: Ints) -> Floats:
    second, exists = _second_mode(densities, rows)
    return densities.modes.weights[second] * exists


def _distance(densities: CoilDensities, rows: Ints) -> Floats:
    second, exists = _second_mode(densities, rows)
    means = densities.modes.means
    gap = means.take(second, axis=0) - means.take(second - 1, axis=0)
    return np.asarray(np.hypot(gap[:, 0], gap[:, 1]) * exists)


_MEASURES: dict[str, Callable[[CoilDensities, Ints], NDArray[Any]]] = {
    "modes": lambda densities, rows: densities.n_modes[rows],
    "weight": _second_weight,
    "apart": _distance,
    "entropy": lambda densities, rows: densities.entropy[rows],
    "region": lambda densities, rows: densities.region[rows],
}
_STEPS = {"before": -1, "phone": 0, "after": 1}


def _coil_names(views: Sequence[View]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(coil for view in views for coil in view.frames.coils))


def _by_token(frames: Frames, rows: Ints) -> tuple[Ints, Ints]:
    """Of each token among `rows`: the row nearest to its middle, and how many there are."""
    token = frames.row_token[rows]
    firsts = np.flatnonzero(np.diff(token, prepend=-1))
    counts = np.diff(firsts, append=len(rows))
    middles = (frames.tokens.start + frames.tokens.end) / 2
    distance = np.abs(frames.row_time[rows] - middles[token])
    nearest = np.flatnonzero(distance == np.repeat(np.minimum.reduceat(distance, firsts), counts))
    return rows[nearest[np.diff(token[nearest], prepend=-1) != 0]], counts


def _searched(view: View) -> tuple[View, ...]:
    name = view.analysed.name
    if view.choice("speakers", ("one", "all")) == "one":
        return (view,)
    names = [other for other, s in view.results.speakers.items() if name in s.analyses]
    return tuple(view.with_params(speaker=other, analysis=name) for other in names)


def _speaker_hits(view: View, query: Query, coils: Sequence[str]) -> tuple[Ints, Ints, Ints, int]:
    frames = view.frames
    context = rows_in_context(view, query)
    chosen = view.items("coils") if view.text("speakers") == "all" else ()
    searched = [coil for coil in view.coils if not chosen or coil in chosen]
    matching = np.zeros((len(context), len(coils)), dtype=np.int32)
    for coil in searched:
        rows: Ints = np.flatnonzero(context & rows_of_coil(frames, view.analysed, coil, query))
        rows, counts = _by_token(frames, rows) if query.by_token else (rows, np.ones_like(rows))
        matching[rows, coils.index(coil)] = counts
    flat = np.flatnonzero(matching)
    rows, coil_index = np.divmod(flat, len(coils))
    units = np.diff(frames.row_token[context], prepend=-1) if query.by_token else context
    return coil_index, rows, matching.ravel()[flat], int(np.count_nonzero(units)) * len(searched)


def find(view: View) -> Hits:
    """In recording order."""
    query, views = read_query(view), _searched(view)
    coils, rows, counts, candidates = zip(
        *(_speaker_hits(other, query, _coil_names(views)) for other in views), strict=True
    )
    speaker = np.repeat(np.arange(len(views)), [len(part) for part in rows])
    coil, row, frames = map(np.concatenate, (coils, rows, counts))
    return Hits(views, speaker, coil, row, frames, sum(candidates))


def sort_order(view: View) -> tuple[str, bool]:
    """The key, and whether it descends."""
    choice = view.choice("sort", [sign + key for sign in ("", "-") for key in SORT_KEYS])
    return choice.removeprefix("-"), choice.startswith("-")


def window(view: View, hits: Hits, start: int, stop: int) -> Hits:
    """Hits `start` to `stop` in the view's order. Ties keep recording order; blanks come last."""
    key, descending = sort_order(view)
    values = hits.values(key) * (-1.0 if descending else 1.0)
    values[np.isnan(values)] = np.inf
    # Only the hits that can fall in the window are sorted, which is far quicker than all.
    if stop >= len(hits):
        near, skipped = np.arange(len(hits)), 0
    else:
        least, most = np.partition(values, (start, stop))[[start, stop]]
        near = np.flatnonzero((values >= least) & (values <= most))
        skipped = int(np.count_nonzero(values < least))
    ordered = near[np.argsort(values[near], kind="stable")]
    return hits.take(ordered[start - skipped : stop - skipped])
