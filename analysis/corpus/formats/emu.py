"""An emuDB bundle's `_annot.json`."""

import json
import math
from pathlib import Path
from typing import Any

from analysis.corpus.contents import Contents, Format, Interval, Tier
from analysis.corpus.limits import MAX_ANNOTATION_BYTES
from analysis.corpus.text import read_text
from analysis.errors import CorpusError


def read(path: Path) -> Contents:
    try:
        document = json.loads(read_text(path))
        if "levelDefinitions" in document:
            raise CorpusError("it describes a whole emuDB. Run `polytract init` on its folder.")
        rate = float(document["sampleRate"])
        if not 0 < rate < math.inf:
            raise ValueError(f"a sample rate of {rate}")
        return Contents(tiers=tuple(_tier(level, rate) for level in document["levels"]))
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError) as e:
        raise CorpusError(
            f"it is not a whole emuDB annotation ({type(e).__name__}: {e}). "
            "Use the bundle's _annot.json as EMU saved it."
        ) from e


def _tier(level: dict[str, Any], rate: float) -> Tier:
    items = level["items"]
    starts = [float(item.get("sampleStart", item.get("samplePoint", 0))) for item in items]
    segmented = level["type"] == "SEGMENT"
    intervals = []
    for item, start, following in zip(items, starts, [*starts[1:], math.inf], strict=False):
        # EMU counts a segment's last sample as its end, though some converters count one more.
        end = start + float(item["sampleDur"]) + 1 if segmented else start
        labels = {label["name"]: str(label["value"]) for label in item["labels"]}
        label = labels.get(level["name"], next(iter(labels.values()), ""))
        intervals.append(Interval(start, following if end == following + 1 else end, label))
    return Tier(str(level["name"]), tuple(intervals), segmented, unit=1 / rate, sample_rate=rate)


FORMAT = Format("emu", read, suffixes=(".json",), max_bytes=MAX_ANNOTATION_BYTES)
