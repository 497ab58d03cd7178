import io
import json
import tempfile

import numpy as np
import pytest

from analysis.store import open_results
from app.pages.upload import MAX_BYTES, MAX_SECONDS
from app.server.config import ServerConfig
from app.server.factory import create_app
from app.server.source import version_of


@pytest.fixture(scope="module")
def client(demo_results):
    return create_app(ServerConfig(results=demo_results)).test_client()


def unpack(data):
    length = int.from_bytes(data[:4], "little")

    def array(fields):
        if "$array" not in fields:
            return fields
        kind, offset, size = fields["$array"]
        return np.frombuffer(data, kind, size, 4 + length + offset)

    return json.loads(data[4 : 4 + length], object_hook=array)


def test_an_upload_leaves_nothing_behind(client, speech, save, tmp_path, monkeypatch):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    answer = client.post("/inversion/view?name=mine.wav", data=save(speech).read_bytes())
    refusal = client.post("/inversion/view?name=notes.txt", data=b"no audio")
    assert unpack(unpack(answer.data)["recording"].tobytes())["name"] == "mine"
    assert answer.headers["Cache-Control"] == "no-store"
    assert (refusal.status_code, refusal.text.split(":")[0]) == (400, "notes.txt")
    assert not list(scratch.iterdir())


def test_a_large_upload_is_refused_unread(client):
    body = io.BytesIO(b"RIFF")
    length = {"CONTENT_LENGTH": str(MAX_BYTES + 1)}
    answer = client.post("/inversion/view", input_stream=body, environ_overrides=length)
    assert (answer.status_code, body.tell()) == (413, 0)
    assert "50 MB" in answer.text


def test_a_long_upload_is_refused(client, save):
    path = save(np.zeros(8000 * (MAX_SECONDS + 1)), 8000, "long.flac")
    answer = client.post("/inversion/table", data=path.read_bytes())
    assert answer.status_code == 400
    assert f"{MAX_SECONDS} s" in answer.text


@pytest.fixture(scope="module")
def complete(client, demo_results):
    route = f"/data/{version_of(open_results(demo_results))}/completion/demo/demo_001"
    return lambda **query: client.get(route, query_string=query)


@pytest.mark.parametrize(
    ("unknown", "cells"),
    [
        ("left", np.s_[:, :4]),
        ("right", np.s_[:, 4:]),
        ("front", np.s_[:4]),
        ("back", np.s_[4:]),
        ("35", np.s_[2, 4]),
    ],
)
def test_a_completion_hides_the_named_contacts_of_that_frame(complete, speaker, unknown, cells):
    answer = unpack(complete(t=0.9, unknown=unknown).data)
    hidden = np.zeros((8, 8), bool)
    hidden[cells] = True
    known = np.delete(~hidden, [0, 7])
    assert (answer["known"] == known).all()
    assert (answer["truth"] == np.delete(speaker.frames.palatograms.on[90], [0, 7])).all()
    assert sum(mode["probability"] for mode in answer["modes"]) == pytest.approx(1)
    for mode in answer["modes"]:
        assert (mode["values"][known] == answer["truth"][known]).all()
        assert (mode["bars"][~known] > 0).all()


def test_the_path_takes_one_of_each_frames_modes(client, complete, demo_results, speaker):
    route = f"/data/{version_of(open_results(demo_results))}/contact-path/demo"
    path, samples = unpack(client.get(f"{route}/demo_001").data), speaker.latent.samples
    speech, on = samples.speech[: samples.starts[1]], path["on"].reshape(-1, 64)
    assert ((path["rank"] > 0) == speech).all()
    assert not on[~speech].any()
    for sample in np.flatnonzero(path["rank"] > 1)[::20]:
        mode = unpack(complete(t=sample / samples.rate).data)["modes"][path["rank"][sample] - 1]
        assert ((mode["values"] > 0.5) == np.delete(on[sample], [0, 7])).all()
    assert path["rank"].max() > 1
    assert client.get(f"{route}/nobody").status_code == 400


def test_with_nothing_given_every_frame_has_the_same_answer(complete):
    def mean(**query):
        return unpack(complete(model="fa", **query).data)["mean"]

    assert mean(t=0.4, sound=0) == pytest.approx(mean(t=0.9, sound=0))
    assert np.abs(mean(t=0.4) - mean(t=0.9)).max() > 0.2


@pytest.mark.parametrize("query", [{"t": 99}, {"unknown": "11"}, {"model": "hmm"}])
def test_an_impossible_question_is_refused(complete, query):
    assert complete(**query).status_code == 400
