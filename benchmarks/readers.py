"""Each reader's CPU time and peak memory: `python -m benchmarks.readers`.

The files hold eight sensors at 250 Hz, audio at 48 kHz (16 kHz in MVIEW) or ten phones a second.
"""

import tempfile
import time
import timeit
import tracemalloc
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from analysis.corpus.formats.registry import read_file
from tests.corpus import writers

RATE, AUDIO_RATE = 250, 48_000
SHORT_SECONDS, LONG_SECONDS = 3, 300


def files(seconds: int) -> Iterator[tuple[str, bytes]]:
    rng = np.random.default_rng(0)
    xyz = rng.normal(0, 20, (seconds * RATE, 8, 3)).round(2)
    audio = rng.normal(0, 0.1, seconds * AUDIO_RATE)
    phones = [(index / 10, (index + 1) / 10, "a") for index in range(10 * seconds)]
    yield "ag501.pos", writers.ag501(xyz, RATE)
    yield "ag500.pos", writers.ag500(xyz)
    yield "carstens.txt", writers.carstens_text(xyz)
    yield "named.csv", writers.named_table(xyz, RATE)
    yield "ndi-a.tsv", writers.ndi_a(xyz, RATE)
    yield "ndi-b.tsv", writers.ndi_b(xyz, RATE)
    yield "binary.ema", writers.est(xyz, RATE)
    yield "text.ema", writers.est(xyz, RATE, text=True)
    yield "xrmb.txy", writers.xrmb(xyz[..., :2])
    yield "positions.ssff", writers.ssff_positions(xyz, RATE)
    yield "mview.mat", writers.mview(xyz, RATE, audio=audio[::3], intervals=phones)
    yield "matrix.mat", writers.matlab({"m": xyz.reshape(len(xyz), -1)})
    yield "sound.wav", writers.sound(audio, AUDIO_RATE)
    yield "sound.flac", writers.sound(audio, AUDIO_RATE, "FLAC")
    yield "mocha.epg", bytes([3, *[0] * 11]) * 200 * seconds
    yield "phones.TextGrid", writers.textgrid({"phones": phones})
    yield "phones.lab", writers.plain_lab(phones)
    yield "emu_annot.json", writers.emu_annotation(phones)


def milliseconds(path: Path) -> float:
    return 1000 * min(timeit.repeat(lambda: read_file(path), timer=time.process_time, number=1))


def peak_bytes(path: Path) -> int:
    tracemalloc.start()
    read_file(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def main() -> None:
    print(f"| File | {SHORT_SECONDS} s: ms | {LONG_SECONDS} s: ms | Its MB | Peak MB |")
    print("|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for (name, short), (_, long) in zip(files(SHORT_SECONDS), files(LONG_SECONDS), strict=True):
            path = Path(folder, name)
            times = []
            for data in (short, long):
                path.write_bytes(data)
                times.append(milliseconds(path))
            sizes = f"{len(long) / 1e6:.1f} | {peak_bytes(path) / 1e6:.0f}"
            print(f"| `{name}` | {times[0]:.1f} | {times[1]:.0f} | {sizes} |")


if __name__ == "__main__":
    main()
