"""Downloads MOCHA-TIMIT and unpacks it."""

import gzip
import shutil
import tarfile
import tempfile
import zlib
from collections.abc import Callable
from pathlib import Path, PurePosixPath

import requests

from analysis.errors import CorpusError

MOCHA_URL = "https://data.cstr.ed.ac.uk/mocha/"
MOCHA_ARCHIVES = {
    "fsew0": "fsew0_v1.1.tar.gz",
    "msak0": "msak0_v1.1.tar.gz",
    "maps0": "maps0.tar.gz",
}
MAX_ARCHIVE_BYTES = 4 * 2**30  # packed or unpacked
MAX_ARCHIVE_FILES = 50_000

Progress = Callable[[int, int | None], None]  # bytes received, and bytes in all if known

_CHUNK_BYTES = 2**16
_TIMEOUT_SECONDS = 30


def fetch_speaker(speaker: str, folder: Path, base_url: str, progress: Progress) -> None:
    """Makes `folder/speaker`, whole or not at all."""
    url = f"{base_url.rstrip('/')}/{MOCHA_ARCHIVES[speaker]}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".fetch-", dir=folder) as scratch:
            archive, unpacked = Path(scratch, "archive"), Path(scratch, speaker)
            _download(url, archive, progress)
            _unpack(archive, unpacked)
            unpacked.rename(folder / speaker)
    except requests.RequestException as error:
        raise CorpusError(
            f"{url} could not be downloaded ({error}). Try again, or download it in a browser "
            f"and unpack it into {folder / speaker}."
        ) from error
    except (tarfile.TarError, EOFError, zlib.error, gzip.BadGzipFile, ValueError) as error:
        raise CorpusError(f"{url} is not a sound archive ({error}). Try again later.") from error
    except OSError as error:
        raise CorpusError(
            f"{url} could not be unpacked into {folder} ({error.strerror or error}). "
            "Check the folder's rights and free space, and try again."
        ) from error


def _download(url: str, path: Path, progress: Progress) -> None:
    with (
        requests.get(url, stream=True, timeout=_TIMEOUT_SECONDS) as response,
        path.open("wb") as out,
    ):
        response.raise_for_status()
        total = int(response.headers.get("Content-Length", 0))
        for chunk in response.iter_content(_CHUNK_BYTES):
            out.write(chunk)
            if max(total, out.tell()) > MAX_ARCHIVE_BYTES:
                raise ValueError(f"it is over {MAX_ARCHIVE_BYTES >> 30} GB")
            progress(out.tell(), total or None)


def _unpack(archive: Path, folder: Path) -> None:
    """Only the contents of regular files are taken, each under its own last name."""
    folder.mkdir()
    size = 0
    with tarfile.open(archive) as members:
        for count, member in enumerate(members, 1):
            size += member.size
            if size > MAX_ARCHIVE_BYTES or count > MAX_ARCHIVE_FILES:
                raise ValueError("it unpacks to more than any speaker of MOCHA")
            path = PurePosixPath(member.name.replace("\\", "/"))
            if path.is_absolute() or ".." in path.parts or ":" in path.name:
                raise ValueError(f"{member.name!r} points outside its folder")
            if member.isfile() and (source := members.extractfile(member)):
                with (folder / path.name).open("wb") as target:
                    shutil.copyfileobj(source, target)
        # The checksum stands at the end of the compressed stream, past the last file.
        while members.fileobj and members.fileobj.read(_CHUNK_BYTES):
            pass
    if not any(folder.glob("*.ema")):
        raise ValueError("it holds no .ema files")
