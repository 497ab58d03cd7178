"""`fetch mocha`, against archives served on loopback."""

import io
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from typer.testing import CliRunner

from analysis.corpus import download
from analysis.corpus.opening import open_corpus
from analysis.errors import CorpusError
from app.cli import cli
from tests.support.corpora import write_mocha_speaker


@pytest.fixture
def mirror(monkeypatch):
    """`mirror.files` maps an archive's name to its bytes."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            data = server.files.get(self.path[1:])
            self.send_response(404 if data is None else 200)
            self.send_header("Content-Length", len(data or b"") + server.withheld)
            self.end_headers()
            self.wfile.write(data or b"")

        def log_message(self, *_):
            pass

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.withheld = {}, 0
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def fetch(mirror, folder, *options):
    url = f"http://127.0.0.1:{mirror.server_port}"
    words = ["fetch", "mocha", str(folder), "--url", url, *options]
    return CliRunner().invoke(cli, words, catch_exceptions=False).output


def archive(files, links=()):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz", compresslevel=1) as tar:
        for name, target in links:
            link = tarfile.TarInfo(name)
            link.type, link.linkname = tarfile.SYMTYPE, str(target)
            tar.addfile(link)
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    return packed.getvalue()


def test_the_download_opens_and_is_not_repeated(mirror, tmp_path):
    for speaker, name in download.MOCHA_ARCHIVES.items():
        folder = write_mocha_speaker(tmp_path / "source", speaker, utterances=1) / speaker
        files = {path.name: path.read_bytes() for path in folder.iterdir()}
        extras = {"LICENCE.txt": b"For research only.", "./mocha-timit.txt": b"001. One.\n"}
        mirror.files[name] = archive(files | extras)
    assert "For research only." in fetch(mirror, tmp_path / "mocha")
    speakers = open_corpus(tmp_path / "mocha").speakers
    assert [(each.name, each.recordings[0].text) for each in speakers] == [
        (name, "One.") for name in ("fsew0", "maps0", "msak0")
    ]
    mirror.files.clear()
    assert fetch(mirror, tmp_path / "mocha").count("is there already") == 3


SOUND = archive({"a.ema": bytes(range(256)) * 99})


@pytest.mark.parametrize(
    ("data", "withheld", "message"),
    [
        (None, 0, "could not be downloaded.*404"),
        (SOUND, 10, "could not be downloaded"),
        (SOUND[:-30], 0, "not a sound archive"),
        (SOUND[:-8] + bytes(8), 0, "not a sound archive"),
        (b"<html>Moved</html>", 0, "not a sound archive"),
        (archive({"a.ema": b"", "../b.ema": b""}), 0, "points outside"),
        (archive({"README": b""}), 0, "no .ema files"),
        (archive({"a.ema": bytes(2**20)}), 0, "unpacks to more"),
    ],
    ids=["absent", "dropped", "cut", "checksum", "page", "escaping", "other", "huge"],
)
def test_a_failed_download_leaves_nothing(mirror, tmp_path, monkeypatch, data, withheld, message):
    monkeypatch.setattr(download, "MAX_ARCHIVE_BYTES", 2**19)
    mirror.files["maps0.tar.gz"], mirror.withheld = data, withheld
    with pytest.raises(CorpusError, match=message):
        fetch(mirror, tmp_path / "mocha", "--speaker", "maps0")
    assert [path.name for path in tmp_path.rglob("*")] == ["mocha"]


def test_links_are_not_followed(mirror, tmp_path):
    outside = tmp_path / "outside"
    outside.write_text("mine")
    mirror.files["maps0.tar.gz"] = archive({"a.ema": b"new"}, links=[("a.ema", outside)])
    fetch(mirror, tmp_path / "mocha", "--speaker", "maps0")
    assert outside.read_text() == "mine"
    assert (tmp_path / "mocha/maps0/a.ema").read_text() == "new"
