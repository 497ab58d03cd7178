import numpy as np
import pandas as pd
import pytest
import soundfile
from playwright.sync_api import expect

from app.locations import DEMO_CORPUS
from app.pages.upload import MAX_BYTES
from tests.latent.epg_only import epg_only_results
from tests.support.processes import serving

OWN = DEMO_CORPUS / "recordings" / "demo_001.ogg"


@pytest.fixture
def upload(page, demo_site):
    page.goto(f"{demo_site}/upload")
    page.wait_for_selector("html[data-state=ready]")

    def choose(path):
        with page.expect_file_chooser() as chooser:
            page.get_by_role("button", name="Choose a recording").click()
        chooser.value.set_files(path)

    return choose


def test_a_recording_is_shown_exported_and_gone_after_a_reload(page, upload):
    expect(page.locator("#upload")).to_contain_text("up to 120 s and 50 MB")
    upload(OWN)
    expect(page.locator("#upload-status")).to_contain_text("resembles demo's")
    expect(page.locator(".pv-head")).to_contain_text("demo_001")
    expect(page.locator(".pv-main")).to_contain_text("TT")

    page.locator(".pv-export summary").click()
    with page.expect_download() as saved:
        page.get_by_role("link", name="Modes as CSV").click()
    assert set(pd.read_csv(saved.value.path()).utterance) == {"demo_001"}

    with page.expect_request("**/inversion/view?*analysis=paper*"):
        page.locator("#filters").get_by_role("link", name="paper").click()
    expect(page.locator(".pv-head")).to_contain_text("demo_001")

    page.reload()
    expect(page.locator("#upload")).to_have_attribute("data-upload", "empty")
    expect(page.locator(".pv-head")).to_have_count(0)


def test_another_voice_is_called_unlike_and_its_name_stays_text(page, upload, tmp_path):
    path = tmp_path / "<b>child & co.wav"
    soundfile.write(path, soundfile.read(OWN)[0], 21000)
    upload(path)
    expect(page.locator("#upload-status")).to_contain_text("This audio is unlike demo's")
    expect(page.locator(".pv-head")).to_contain_text("<b>child & co")


def test_a_speaker_with_epg_alone_gives_a_path_through_the_contacts(page, built, made_once):
    with serving(epg_only_results(built, made_once)) as server:
        page.goto(f"{server.url}/upload")
        expect(page.locator("#upload")).to_contain_text("through the EPG contacts")
        page.locator("input[type=file]").set_input_files(OWN)
        expect(page.get_by_role("img", name="Palatogram")).to_be_visible()
        page.locator(".pv-export summary").click()
        with page.expect_download() as saved:
            page.get_by_role("link", name="Modes as CSV").click()
        assert pd.read_csv(saved.value.path()).filter(like="contact_").shape[1] == 62


def test_refusals_name_the_file_and_leave_the_page_usable(page, upload, faults, tmp_path):
    status, posts = page.locator("#upload-status"), []
    page.on("request", lambda request: posts.append("/inversion/" in request.url))
    with (tmp_path / "huge.wav").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    upload(tmp_path / "huge.wav")
    expect(status).to_contain_text("huge.wav: it is larger than the limit")
    assert not any(posts)

    soundfile.write(tmp_path / "silence.wav", np.zeros(16000), 16000)
    upload(tmp_path / "silence.wav")
    expect(status).to_contain_text("silence.wav: no speech")
    assert ["400" in fault for fault in faults] == [True]
    faults.clear()

    upload(OWN)
    expect(status).to_contain_text("resembles")
