"""Serving audio and views, through rebuilds and damage."""

import gzip
import json
import shutil

import pytest

from analysis.store import MANIFEST, open_results
from app.server import context
from tests.support.site import audio_path, linked_files, open_page, page_version, republish


def test_audio_is_the_stored_file_and_can_be_sought(client, toy_results):
    stored = open_results(toy_results).speakers["mtoy0"].audio_path(1).read_bytes()
    asker = client()
    path = audio_path(asker.get("/"))
    assert asker.get(path).data == stored
    part = asker.get(path, headers={"Range": "bytes=1000-1999", "Accept-Encoding": "gzip"})
    assert (part.status_code, part.data) == (206, stored[1000:2000])
    assert part.headers["Content-Range"] == f"bytes 1000-1999/{len(stored)}"
    assert asker.get(path, headers={"Range": f"bytes={len(stored)}-"}).status_code == 416


def test_data_is_kept_by_the_browser_alone_and_failures_by_nobody(client):
    asker = client()
    index = asker.get("/")
    control = asker.get(audio_path(index)).cache_control
    assert control.immutable and control.private and not control.public
    missing = asker.get(audio_path(index) + "9")
    assert missing.status_code == 404
    assert missing.cache_control.no_store and index.cache_control.no_store


def test_scripts_are_compressed_and_kept(client):
    asker = client()
    scripts = [link for link in linked_files(asker.get("/")) if ".js" in link]
    assert any("/assets/" in link for link in scripts)
    for link in scripts:
        packed = asker.get(link, headers={"Accept-Encoding": "gzip"})
        assert gzip.decompress(packed.data) == asker.get(link).data
        assert packed.cache_control.max_age >= 30 * 24 * 3600


def test_plotly_is_downloaded_only_once(client):
    asker, headers = client(), {"Accept-Encoding": "br"}
    path = "/_dash-component-suites/plotly/package_data/plotly.min.js"
    first = asker.get(path, headers=headers)
    assert first.status_code == 200 and not first.cache_control.no_store
    again = asker.get(path, headers=headers | {"If-None-Match": first.headers["ETag"]})
    assert again.status_code == 304


def test_a_rebuild_shows_at_once_and_open_pages_are_told_to_reload(client, own_results):
    asker = client(own_results)
    old = asker.get("/")
    assert open_page(asker, "/phones", page_version(old)).status_code == 200
    republish(own_results, "default")
    new = asker.get("/")
    assert page_version(new) != page_version(old)
    assert asker.get(audio_path(new)).status_code == 200
    assert open_page(asker, "/phones", page_version(new)).status_code == 200
    for refused in asker.get(audio_path(old)), open_page(asker, "/phones", page_version(old)):
        assert refused.status_code == 410
        assert "Reload" in refused.text


def test_a_rebuild_during_a_request_is_not_taken_for_damage(client, own_results):
    def view():
        speaker = context.results().speakers["mtoy0"]
        republish(own_results, "default")
        return repr(speaker.analysis("paper"))

    asker = client(own_results)
    asker.application.add_url_rule("/slow", "slow", view)
    assert asker.get("/slow").status_code == 410


def test_views_are_computed_once_per_version(client, own_results, tmp_path, monkeypatch):
    monkeypatch.setenv("POLYTRACT_CACHE", str(tmp_path / "cache"))
    computed = []

    def analyses():
        computed.append(context.results().speakers["mtoy0"].analyses)
        return computed[-1]

    def ask(worker):
        with worker.application.test_request_context():
            return context.cached(("analyses",), analyses)

    first, second = client(own_results), client(own_results)
    assert ask(first) == ask(second) == ("default", "paper")
    republish(own_results, "default")
    assert ask(first) == ask(second) == ("default",)
    assert len(computed) == 2


def test_damaged_audio_is_refused_until_it_is_mended(client, own_results):
    file = open_results(own_results).speakers["mtoy0"].audio_path(1)
    whole = file.read_bytes()
    file.write_bytes(whole[:-2])
    asker = client(own_results)
    path = audio_path(asker.get("/"))
    response = asker.get(path)
    assert response.status_code == 503
    assert "damaged" in response.text and file.name in response.text
    file.write_bytes(whole)
    assert asker.get(path).data == whole


def test_audio_that_vanishes_after_it_was_played_is_called_damaged(client, own_results):
    asker = client(own_results)
    path = audio_path(asker.get("/"))
    assert asker.get(path).status_code == 200
    open_results(own_results).speakers["mtoy0"].audio_path(1).unlink()
    assert "damaged" in asker.get(path).text


@pytest.mark.parametrize(
    ("manifest", "message"),
    [("{", "damaged"), (json.dumps({"format": 2}), "Upgrade Polytract")],
)
def test_unreadable_results_get_a_message_until_they_are_replaced(
    client, own_results, toy_results, manifest, message
):
    asker = client(own_results)
    (own_results / MANIFEST).write_text(manifest)
    response = asker.get("/")
    assert response.status_code == 503
    assert message in response.text
    shutil.copy(toy_results / MANIFEST, own_results)
    assert asker.get("/").status_code == 200
