"""Text files, and errors that name the file."""

import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bs4.dammit import UnicodeDammit

from analysis.corpus.limits import MAX_ANNOTATION_BYTES
from analysis.errors import CorpusError


def decode(data: bytes) -> str:
    """UTF-8, UTF-16 with a mark, or Western European; lines end in a line feed."""
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252", "latin-1"]).unicode_markup
    return unicodedata.normalize("NFC", text or "").replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path) -> str:
    return decode(path.read_bytes())


@contextmanager
def reading(path: Path, max_bytes: int = MAX_ANNOTATION_BYTES) -> Iterator[None]:
    """Refuse an absent, empty or oversized file, and put its name on errors raised inside."""
    with naming(path):
        if path.is_dir():
            raise CorpusError("this is a folder. Name a file inside it.")
        size = path.stat().st_size
        if size == 0:
            raise CorpusError("the file is empty. Copy or export it again.")
        if size > max_bytes:
            raise CorpusError(
                f"the file has {size >> 20} MB, and the limit for its kind is "
                f"{max_bytes >> 20} MB. Cut it into utterances."
            )
        yield


@contextmanager
def naming(path: Path) -> Iterator[None]:
    try:
        yield
    except CorpusError as error:
        raise CorpusError(f"{path}: {error}") from error
    except OSError as error:
        raise CorpusError(f"{path}: {error.strerror}. Check the path and its rights.") from error
