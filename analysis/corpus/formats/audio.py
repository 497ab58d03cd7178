"""Whatever libsndfile reads: WAV, NIST SPHERE, FLAC, Ogg, AIFF, MP3 and more."""

import re
from pathlib import Path

import numpy as np
import soundfile

from analysis.corpus.contents import Audio, Contents, Format
from analysis.corpus.limits import MAX_AUDIO_RATE, MAX_FILE_BYTES, require_duration, require_held
from analysis.errors import CorpusError

_BLOCK_VALUES = 2**22
_UNWRITTEN_BYTES = 8192  # NDI Wave counts its last buffer, but does not write it
_OPEN_ENDED = 0x7FFF0000  # from here up, a length means that the recorder did not know it


def read(path: Path) -> Contents:
    try:
        with soundfile.SoundFile(path) as sound:
            _require_whole(path, sound)
            # In blocks, so that memory follows what the file holds and not what it claims.
            blocks, size = [], max(_BLOCK_VALUES, path.stat().st_size) // sound.channels
            while len(block := sound.read(size, dtype="float32", always_2d=True)):
                blocks.append(block)
            if sound.format == "FLAC":
                require_held(sound.frames, sum(map(len, blocks)), "samples")
            rate = sound.samplerate
    except soundfile.LibsndfileError as error:
        raise CorpusError(
            f"it cannot be read as audio ({error.error_string.rstrip('.')}). "
            "Copy it again, or convert it to WAV or FLAC."
        ) from error
    if not blocks:
        raise CorpusError("it holds no sound. Copy or export it again.")
    samples = blocks[0] if len(blocks) == 1 else np.concatenate(blocks)
    peak = max(samples.max(), -samples.min())
    if not np.isfinite(peak):
        raise CorpusError("some samples are not numbers. Export the audio again.")
    return Contents(audio=Audio(rate, samples / peak if peak > 1 else samples))


def _require_whole(path: Path, sound: soundfile.SoundFile) -> None:
    """libsndfile shortens a cut file without a word."""
    if sound.samplerate > MAX_AUDIO_RATE:
        raise CorpusError(f"its rate is above the limit of {MAX_AUDIO_RATE} Hz. Resample it.")
    if sound.frames == 2**63 - 1:
        raise CorpusError("its end is missing. It was cut short: copy or export it again.")
    require_duration(sound.frames / sound.samplerate)
    if sound.frames * sound.channels > MAX_FILE_BYTES // 2:
        raise CorpusError("it has too many samples. Keep one channel, or cut it into utterances.")
    cut = re.search(r"^\s*(?:data|SSND) : (\d+) \(should be (\d+)\)", sound.extra_info, re.M)
    claimed, held = map(int, cut.groups()) if cut else (0, 0)
    if claimed < _OPEN_ENDED and claimed - held > min(_UNWRITTEN_BYTES, claimed / 10):
        require_held(claimed, held, "bytes of sound")
    if sound.format == "NIST":
        with path.open("rb") as file:
            count = re.search(rb"sample_count -i (\d{1,18})", file.read(1024))
        if count:
            require_held(int(count[1]), sound.frames, "samples")


FORMAT = Format(
    "audio",
    read,
    signature=rb"RIFF....WAVE|RF64|NIST_1A|fLaC|OggS|FORM....AIF|\.snd",
    suffixes=(".wav", ".flac", ".ogg", ".opus", ".mp3", ".aif", ".aiff", ".sph", ".au", ".caf"),
)
