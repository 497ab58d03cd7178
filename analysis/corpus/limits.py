"""Sizes beyond which input is refused at once. All are far above what a lab records."""

from analysis.errors import CorpusError

MAX_FILE_BYTES = 2**30
MAX_ANNOTATION_BYTES = 2**25  # labels, sentence lists and corpus.toml
MAX_SECONDS = 3600
MAX_AUDIO_RATE = 384_000
MAX_TRACK_RATE = 5000
MAX_COLUMNS = 4096
MAX_FILES = 1_000_000


def require_duration(seconds: float) -> None:
    if not seconds <= MAX_SECONDS:
        raise CorpusError(
            f"it would last {seconds:.0f} s, and the limit is {MAX_SECONDS} s. "
            "Check its rate, or cut it into utterances."
        )


def require_held(claimed: int, held: int, unit: str) -> None:
    if claimed > held:
        raise CorpusError(
            f"the header promises {claimed} {unit}, but the file holds {held}. "
            "It was cut short: copy or export it again."
        )
