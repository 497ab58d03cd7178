"""Small made-up corpora in MOCHA-TIMIT's formats, in which the sound follows the coils."""

import numpy as np
import soundfile
from scipy.ndimage import gaussian_filter1d

AUDIO_RATE, EMA_RATE, EPG_RATE = 16000, 500, 200
PHONES = ("p", "t", "k", "s", "m", "n", "a", "ii", "uu", "e", "@", "oo")
PHONE_SECONDS, PAUSE_SECONDS = 0.1, 0.2
REST_MM = {
    "ui": (0, 0), "li": (3, -25), "ul": (-12, -2), "ll": (-10, -28), "tt": (18, -10),
    "tb": (35, -3), "td": (50, -5), "v": (62, 8), "****": (0, 0), "bn": (5, 60),
}  # fmt: skip
FIXED = ("ui", "****", "bn")
FORMANTS_HZ = np.array([400, 900, 1500, 2200, 3000, 3900, 4900])  # one for each coil that moves


def write_mocha_speaker(
    corpus, speaker="mtoy0", *, utterances=30, labels=True, epg=True, velum=True, seed=0
):
    """Adds a speaker to the folder `corpus`, and returns that. Utterances last 2.4 s."""
    folder = corpus / speaker
    folder.mkdir(parents=True)
    rng = np.random.default_rng(seed)
    moving = np.array([name not in FIXED for name in REST_MM])
    targets = rng.normal(0, 3, (len(PHONES), len(REST_MM), 2))
    for number in range(1, utterances + 1):
        stem = folder / f"{speaker}_{number:03}"
        phones = rng.integers(len(PHONES), size=20)
        aims = targets[phones] + rng.normal(0, 1, (len(phones), len(REST_MM), 2))
        held = np.repeat(aims, round(PHONE_SECONDS * EMA_RATE), axis=0)
        padded = np.pad(held, [(round(PAUSE_SECONDS * EMA_RATE),) * 2, (0, 0), (0, 0)])
        movement = gaussian_filter1d(padded, 10, axis=0) * moving[:, None]
        positions = movement + list(REST_MM.values()) + rng.normal(0, 0.03, movement.shape)
        positions[:, [name == "****" or (name == "v" and not velum) for name in REST_MM]] = 0
        _write_ema(stem.with_suffix(".ema"), positions)
        audio = _sound(movement[:, moving], rng)
        soundfile.write(stem.with_suffix(".wav"), audio, AUDIO_RATE, "PCM_16", format="NIST")
        if labels:
            _write_labels(stem.with_suffix(".lab"), phones)
        if epg:
            _write_epg(stem.with_suffix(".epg"), movement)
    return corpus


def _sound(movement, rng):
    """Each coil's x tunes one tone, and its y sets that tone's loudness."""
    fine = np.repeat(movement, AUDIO_RATE // EMA_RATE, axis=0)
    phase = 2 * np.pi * np.cumsum(FORMANTS_HZ * (1 + 0.02 * fine[..., 0]), axis=0) / AUDIO_RATE
    audio = 0.02 * (np.exp(0.15 * fine[..., 1]) * np.sin(phase)).sum(axis=1)
    audio += rng.normal(0, 0.003, len(audio))
    pause = round(PAUSE_SECONDS * AUDIO_RATE)
    audio[:pause] = audio[-pause:] = 0
    return audio + rng.normal(0, 1e-4, len(audio))


def _write_ema(path, positions):
    coils = list(REST_MM)
    order = [(c, axis) for half in (range(5), range(5, 10)) for axis in (0, 1) for c in half]
    names = [coils[c] if coils[c] == "****" else f"{coils[c]}_{'xy'[axis]}" for c, axis in order]
    header = [
        "EST_File Track",
        "DataType binary",
        "ByteOrder 01",
        f"NumFrames {len(positions)}",
        f"NumChannels {len(names)}",
        "BreaksPresent true",
        *(f"Channel_{index} {name}" for index, name in enumerate(names)),
        "EST_Header_End\n",
    ]
    times = np.arange(len(positions)) / EMA_RATE
    channels = [100 * positions[:, c, axis] for c, axis in order]
    frames = np.column_stack([times, np.ones_like(times), *channels])
    path.write_bytes("\n".join(header).encode() + frames.astype("<f4").tobytes())


def _write_labels(path, phones):
    names = ["sil", *(PHONES[phone] for phone in phones), "sil"]
    ends = np.cumsum([0, PAUSE_SECONDS, *[PHONE_SECONDS] * len(phones), PAUSE_SECONDS])
    rows = zip(ends, ends[1:], names, strict=False)
    path.write_text("".join(f"{start:.2f} {end:.2f} {name}\n" for start, end, name in rows))


def _write_epg(path, movement):
    """Contact grows inwards from the sides as the tongue rises."""
    tongue = [list(REST_MM).index(name) for name in ("tt",) * 3 + ("tb",) * 3 + ("td",) * 2]
    samples = np.arange(0, len(movement), EMA_RATE / EPG_RATE).astype(int)
    height = movement[samples][:, tongue, 1]
    on = height[..., None] > np.array([-4, -1, 2, 4, 4, 2, -1, -4])
    on[:, 0, [0, 7]] = False
    frames = np.zeros((len(on), 12), np.uint8)
    frames[:, 4:] = np.packbits(on, axis=-1)[..., 0]
    path.write_bytes(frames.tobytes())
