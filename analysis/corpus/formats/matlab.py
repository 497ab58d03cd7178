"""MATLAB files: MVIEW's array of signals, or plain matrices."""

import io
import math
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import loadmat

from analysis.arrays import Floats
from analysis.corpus.contents import Audio, Channel, Contents, Format, Interval, Tier, Track
from analysis.corpus.formats.matlab_frame import inflated
from analysis.errors import CorpusError


def read(path: Path) -> Contents:
    variables = _load(path)
    for value in variables.values():
        signals = [value] if isinstance(value, dict) else value
        if isinstance(signals, list) and signals and all(map(_is_signal, signals)):
            try:
                return _read_mview(signals)
            except (KeyError, TypeError, ValueError, IndexError, OverflowError) as error:
                raise CorpusError(
                    f"its MVIEW fields are damaged ({error}). Save it again from MATLAB."
                ) from error
    tracks = tuple(
        Track(value if value.dtype.kind == "f" else value.astype(np.float64), name=name)
        for name, value in variables.items()
        if isinstance(value, np.ndarray) and value.ndim == 2 and value.dtype.kind in "fiu"
        if value.size
    )
    if not tracks:
        raise CorpusError(
            "it holds neither MVIEW signals nor a matrix. "
            "Save the positions as one matrix, with a frame on each row."
        )
    return Contents(tracks=tracks)


def _load(path: Path) -> dict[str, Any]:
    data = path.read_bytes()
    try:
        data = inflated(data)
        return dict(loadmat(io.BytesIO(data), simplify_cells=True))
    except NotImplementedError as error:
        raise CorpusError(
            "it is in MATLAB's HDF5 format (7.3). Save it again with save(..., '-v7')."
        ) from error
    except Exception as error:  # scipy has no error of its own for most kinds of damage
        raise CorpusError(
            f"it is damaged or cut short ({error}). Copy it again, or save it again from MATLAB."
        ) from error


def _is_signal(entry: object) -> bool:
    return isinstance(entry, dict) and {"NAME", "SRATE", "SIGNAL"} <= entry.keys()


def _read_mview(signals: list[dict[str, Any]]) -> Contents:
    audio = None
    groups: dict[tuple[float, int], dict[str, Floats]] = {}
    for signal in signals:
        values = np.asarray(signal["SIGNAL"], dtype=np.float64)
        if not values.size:
            continue
        name, rate = str(signal["NAME"]), float(signal["SRATE"])
        if not 0 < rate < math.inf:
            raise ValueError(f"{name} has a rate of {rate}")
        if audio is None and (name.lower().startswith("audio") or rate >= 8000):
            samples = np.nan_to_num(values.reshape(len(values), -1), copy=False)
            samples /= max(1, samples.max(), -samples.min())
            audio = Audio(max(1, round(rate)), samples)
        elif values.ndim == 2:
            groups.setdefault((rate, len(values)), {})[name] = values[:, :3]
    tiers = [
        Tier(field, _intervals(signal[field]))
        for signal in signals
        for field in ("PHONES", "WORDS")
        if len(signal.get(field, ()))
    ]
    sentence = signals[0].get("SENTENCE")
    return Contents(
        tracks=tuple(_track(sensors, rate) for (rate, _), sensors in groups.items()),
        tiers=tuple(tiers),
        audio=audio,
        sentence=sentence.strip() if isinstance(sentence, str) else "",
    )


def _track(sensors: dict[str, Floats], rate: float) -> Track:
    channels, first = [], 0
    for name, values in sensors.items():
        axes = "xyz"[: values.shape[1]]
        channels.append(Channel(name, {axis: first + i for i, axis in enumerate(axes)}))
        first += len(axes)
    return Track(np.hstack(list(sensors.values())), tuple(channels), rate)


def _intervals(entries: dict[str, Any] | list[dict[str, Any]]) -> tuple[Interval, ...]:
    return tuple(
        Interval(
            float(entry["OFFS"][0]),
            float(entry["OFFS"][1]),
            entry["LABEL"] if isinstance(entry["LABEL"], str) else "",
        )
        for entry in ([entries] if isinstance(entries, dict) else entries)
    )


FORMAT = Format("matlab", read, signature=rb"MATLAB \d", suffixes=(".mat",))
