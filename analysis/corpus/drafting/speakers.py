"""Speakers that only the files' names tell apart."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from analysis.corpus.drafting.coils import Sample, tracks_of
from analysis.corpus.files import Bundle, captured
from analysis.corpus.repeats import grouped, sound_alike

_SPEAKER_CODE = r"(?i)(?:^|[/_ -])((?:[fm]|jw|spk|speaker|subj?|subject)\d+)[_ -][^/]*$"
_SPEAKER_PARTS = (
    r"(?:^|/)([^/_ -]+)[_ -][^/]*$",
    *(rf"([A-Za-z]+)[A-Za-z]{{{letters}}}\d+$" for letters in (1, 2, 3)),
    r"([A-Za-z]+)\d+$",
)
_SPEAKER_SHARE = 0.8  # of the variance between utterances in where the coils are


def speaker_pattern(samples: Sequence[Sample], bundles: Sequence[Bundle]) -> str | None:
    """A usual speaker code, or else the part of the name that tells where the coils are."""
    if len(grouped(_SPEAKER_CODE, bundles)) > 1:
        return _SPEAKER_CODE
    places = [_places(sample) for sample in samples]
    common = set.intersection(*map(set, places))
    values = np.array([[place[key] for key in common] for place in places])
    total = values.var(axis=0).sum()
    counts = {}
    for pattern in _SPEAKER_PARTS:
        names = np.array([captured(pattern, sample.place) or "" for sample in samples])
        sizes = Counter(names.tolist())
        if "" not in sizes and 1 < len(sizes) <= len(samples) / 2:
            within = sum(values[names == g].var(axis=0).sum() * n for g, n in sizes.items())
            if within / len(samples) < (1 - _SPEAKER_SHARE) * total:
                counts[pattern] = len(sizes)
    # The words of a word list put the coils in their own places too.
    fewest_first = sorted(counts, key=counts.__getitem__)
    return next((each for each in fewest_first if not sound_alike(grouped(each, bundles))), None)


def _places(sample: Sample) -> dict[str, float]:
    places = {}
    for track in tracks_of(sample):
        named = {f"{c.name} {axis}": i for c in track.channels for axis, i in c.columns.items()}
        keys = named or {str(i): i for i in range(min(3, track.values.shape[1]))}
        for key, column in keys.items():
            values = track.values[:, column]
            if np.isfinite(values).any():
                places[key] = float(np.median(values[np.isfinite(values)]))
    return places
