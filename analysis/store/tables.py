"""The exported tables, in pieces for `csv_text`. docs/exports.md describes every column."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass

import numpy as np
from numpy.typing import NDArray

from analysis.arrays import Floats, Ints
from analysis.errors import ResultsError
from analysis.measures.phone_types import CLUSTER_COUNTS, PhoneMeasures
from analysis.mixtures.types import Mixtures
from analysis.signals.types import Frames
from analysis.store.csv_text import Columns
from analysis.store.results import Results, SpeakerResults
from analysis.store.types import CoilAnalysis

TABLE_NAMES = ("frames", "modes", "phones", "tokens", "reconstruction")
ROWS_PER_PIECE = 2000
EXPORTED_CLUSTERS = 3  # the K of the column `cluster`


@dataclass(frozen=True)
class _Source:
    speaker: str
    frames: Frames
    analysis: CoilAnalysis
    utterance: int | None

    def row_pieces(self) -> list[Ints]:
        starts = self.frames.row_starts
        first, end = starts[
            [0, -1] if self.utterance is None else [self.utterance, self.utterance + 1]
        ]
        return np.array_split(np.arange(first, end), (end - first) // ROWS_PER_PIECE + 1)

    def utterances(self, indices: Ints) -> Columns:
        return {"utterance": _pick([take.name for take in self.frames.takes], indices)}

    def phones(self, indices: Ints) -> Columns:
        return {
            "phone": _pick([phone.label for phone in self.frames.phones], indices),
            "ipa": _pick([phone.ipa for phone in self.frames.phones], indices),
        }

    def table(self, columns: Columns) -> Columns:
        count = len(columns["coil"])
        return {
            "speaker": [self.speaker] * count,
            **columns,
            "analysis": [self.analysis.name] * count,
        }


def table_speakers(results: Results, name: str, analysis: str | None = None) -> list[str]:
    """The speakers that have rows in this table."""

    def has_rows(speaker: SpeakerResults) -> bool:
        if name == "reconstruction":
            return "latent" in speaker.parts
        built = analysis in speaker.analyses if analysis else bool(speaker.analyses)
        return built and (name in ("frames", "modes") or bool(speaker.frames.phones))

    return [key for key, speaker in results.speakers.items() if has_rows(speaker)]


def export_table(
    results: Results,
    name: str,
    analysis: str | None = None,
    speaker: str | None = None,
    utterance: int | None = None,
) -> Iterator[Columns]:
    """Every speaker's rows, or one's; without `analysis`, from each speaker's preferred one.

    `utterance`, an index into one speaker's takes, narrows `frames`, `modes` and `tokens`.
    Whatever is missing or damaged is reported by this call, before the first piece is made.
    """
    if name not in TABLE_NAMES:
        raise ResultsError(f"There is no table `{name}`. Choose from {', '.join(TABLE_NAMES)}.")
    if speaker is not None and speaker not in results.speakers:
        raise ResultsError(
            f"The results hold no speaker {speaker}. Choose from {', '.join(results.speakers)}."
        )
    names = [key for key in table_speakers(results, name, analysis) if speaker in (None, key)]
    if not names:
        raise ResultsError(f"There is no `{name}` table to export. {requirement(name, analysis)}")
    chosen = [results.speakers[key] for key in names]
    if name == "reconstruction":
        return iter([_reconstruction(each) for each in chosen])
    sources = [
        _Source(each.name, each.frames, each.analysis(analysis or each.analyses[0]), utterance)
        for each in chosen
    ]
    return (source.table(piece) for source in sources for piece in _COIL_TABLES[name](source))


def requirement(name: str, analysis: str | None) -> str:
    """What a speaker must have to appear in this table."""
    if name == "reconstruction":
        return "It needs `polytract build --analysis latent`."
    if analysis == "latent":
        return "It comes from the analysis `default` or `paper`; `latent` gives `reconstruction`."
    labels = "" if name in ("frames", "modes") else ", phone labels"
    return f"It needs coil tracks{labels} and `polytract build --analysis {analysis or 'default'}`."


def _pick(texts: Sequence[str], indices: Ints) -> NDArray[np.object_]:
    """None for the index -1."""
    return np.array([*texts, None], dtype=object)[indices]


def _from_one(indices: Ints) -> Floats:
    """Numbered as people count; NaN for -1."""
    return np.where(indices >= 0, indices + 1.0, np.nan)


def _each_coil(frames: Frames, indices: Ints) -> tuple[Ints, Ints]:
    """Every pair of one of these and a coil."""
    coils = np.arange(len(frames.coils))
    return np.repeat(indices, len(coils)), np.tile(coils, len(indices))


def _frames(source: _Source) -> Iterator[Columns]:
    frames = source.frames
    coils = [source.analysis.coils[name] for name in frames.coils]
    measures = {
        "mean_x": [c.mean[:, 0] for c in coils],
        "mean_y": [c.mean[:, 1] for c in coils],
        **{
            field: [getattr(c, field) for c in coils]
            for field in ("n_modes", "n_peaks", "entropy", "log_density", "region", "n_merged")
        },
    }
    for rows in source.row_pieces():
        row, coil = _each_coil(frames, rows)
        yield {
            **source.utterances(frames.row_utterance[row]),
            "time": frames.row_time[row],
            **source.phones(frames.row_phone[row]),
            "coil": _pick(frames.coils, coil),
            "x": frames.row_positions[row, coil, 0],
            "y": frames.row_positions[row, coil, 1],
            **{
                field: np.column_stack([values[rows] for values in by_coil]).ravel()
                for field, by_coil in measures.items()
            },
        }


def mode_columns(modes: Mixtures) -> Columns:
    """One entry for each component."""
    table = modes.planar_covariances[modes.shape]
    deviations, covariance = np.sqrt(table[:, [0, 2]]), table[:, 1]
    return {
        "rank": np.arange(len(table)) - modes.offsets[modes.owner] + 1,
        "weight": modes.weights,
        "x": modes.means[:, 0],
        "y": modes.means[:, 1],
        "sd_x": deviations[:, 0],
        "sd_y": deviations[:, 1],
        "corr": covariance / deviations.prod(axis=1),
    }


def _modes(source: _Source) -> Iterator[Columns]:
    frames = source.frames
    for rows in source.row_pieces():
        pieces = []
        for index, name in enumerate(frames.coils):
            modes = source.analysis.coils[name].modes.take(rows)
            coil = np.full(len(modes.weights), index)
            pieces.append({"row": rows[modes.owner], "coil": coil, **mode_columns(modes)})
        joined = {key: np.concatenate([piece[key] for piece in pieces]) for key in pieces[0]}
        order = joined["row"].argsort(kind="stable")
        row, coil = joined.pop("row")[order], joined.pop("coil")[order]
        yield {
            **source.utterances(frames.row_utterance[row]),
            "time": frames.row_time[row],
            "coil": _pick(frames.coils, coil),
            **{key: values[order] for key, values in joined.items()},
        }


def _phones(source: _Source) -> Iterator[Columns]:
    frames, found = source.frames, source.analysis.phones
    assert found is not None
    phone, coil = at = _each_coil(frames, np.flatnonzero(found.frames))
    clusters = {k: _from_one(_cluster_labels(found, frames.coils, k)[at]) for k in CLUSTER_COUNTS}
    importance = found.importance
    yield {
        **source.phones(phone),
        "class": _pick([each.kind for each in frames.phones], phone),
        "coil": _pick(frames.coils, coil),
        "tokens": found.tokens[phone],
        "frames": found.frames[phone],
        "multimodal": found.multimodal[at],
        "entropy": found.entropy[at],
        "nf": found.nf[at],
        "nf_low": found.nf_interval[phone, coil, 0],
        "nf_high": found.nf_interval[phone, coil, 1],
        "n_xi": found.n_xi[at],
        "n_xi_low": found.n_xi_interval[phone, coil, 0],
        "n_xi_high": found.n_xi_interval[phone, coil, 1],
        "cluster": clusters.pop(EXPORTED_CLUSTERS),
        **{f"cluster_{k}": labels for k, labels in clusters.items()},
        "important": importance.coil[phone] == coil,
        "weight_x": importance.weights[phone, coil, 0],
        "weight_y": importance.weights[phone, coil, 1],
        "rank_x": _from_one(importance.ranks[phone, coil, 0]),
        "rank_y": _from_one(importance.ranks[phone, coil, 1]),
    }


def _cluster_labels(found: PhoneMeasures, coils: Sequence[str], k: int) -> Ints:
    clusterings = (found.clustering(coil, k) for coil in coils)
    return np.column_stack([c.labels if c else np.full(len(found.frames), -1) for c in clusterings])


def _tokens(source: _Source) -> Iterator[Columns]:
    frames, evidence = source.frames, source.analysis.tokens
    assert evidence is not None
    tokens = frames.tokens
    wanted = np.array([phone.kind != "silence" for phone in frames.phones])[tokens.phone]
    if source.utterance is not None:
        wanted &= tokens.utterance == source.utterance
    before, after = tokens.neighbour_phones(-1), tokens.neighbour_phones(1)
    verdicts = np.full((len(frames.phones), len(frames.coils)), "untested", dtype=object)
    q_values = np.full(verdicts.shape, np.nan)
    for pair in evidence.pairs:
        cell = pair.phone, frames.coils.index(pair.coil)
        verdicts[cell], q_values[cell] = pair.verdict, pair.q_value
    for indices in np.array_split(np.flatnonzero(wanted), len(wanted) // ROWS_PER_PIECE + 1):
        token, coil = _each_coil(frames, indices)
        yield {
            **source.utterances(tokens.utterance[token]),
            "start": tokens.start[token],
            "end": tokens.end[token],
            **source.phones(tokens.phone[token]),
            "before": source.phones(before[token])["phone"],
            "after": source.phones(after[token])["phone"],
            "coil": _pick(frames.coils, coil),
            "x": evidence.positions[token, coil, 0],
            "y": evidence.positions[token, coil, 1],
            "residual_x": evidence.residuals[token, coil, 0],
            "residual_y": evidence.residuals[token, coil, 1],
            "variant": _from_one(evidence.variant[token, coil]),
            "nonuniqueness": verdicts[tokens.phone[token], coil],
            "q_value": q_values[tokens.phone[token], coil],
        }


def _reconstruction(speaker: SpeakerResults) -> Columns:
    latent = speaker.latent
    shared = {"samples": latent.tested, "split": latent.split}
    rows = [{"speaker": speaker.name, **asdict(row), **shared} for row in latent.reconstruction]
    return {column: [row[column] for row in rows] for column in rows[0]}


_COIL_TABLES: dict[str, Callable[[_Source], Iterator[Columns]]] = {
    "frames": _frames,
    "modes": _modes,
    "phones": _phones,
    "tokens": _tokens,
}
