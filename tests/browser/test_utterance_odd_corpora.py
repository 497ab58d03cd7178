"""The viewer with awkward names, without labels or EPG, and with EPG alone."""

import shutil
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
import soundfile
from playwright.sync_api import expect

from analysis.store import open_results
from analysis.store.layout import RECORDINGS, SpeakerEntry
from analysis.store.publishing import publishing
from tests.support.processes import serving
from tests.support.viewer import Moment, expect_at, exported, open_viewer, wait_for_sound
from tests.support.workbench import HOSTILE_SPEAKERS, MARKUP, build_hostile

ODD_NAME = "ä #1?&<b>%41"


@pytest.fixture(scope="module")
def odd_results(made_once, built, toy_results, tmp_path_factory):
    """The speakers with awkward labels, and `epg`, who has no coils and awkward file names."""
    folder = shutil.copytree(build_hostile(made_once, built), tmp_path_factory.mktemp("odd") / "r")
    toy = open_results(toy_results).speakers["mtoy0"]
    takes = [replace(t, name=f"{ODD_NAME}{i}", text=MARKUP) for i, t in enumerate(toy.frames.takes)]
    frames = replace(
        toy.frames,
        speaker="epg",
        takes=tuple(takes),
        coils=(),
        positions=toy.frames.positions[:, :0],
        palate=None,
    )
    with publishing(folder) as publisher:
        with publisher.drafting(toy.provenance(RECORDINGS)) as draft:
            draft.write("frames", frames)
            for index, take in enumerate(takes):
                draft.write_audio(take.name, *soundfile.read(toy.audio_path(index)))
            draft.number_audio([take.name for take in takes])
        publisher.publish("epg", SpeakerEntry("Toy", False, {RECORDINGS: draft.part.id}))
    return folder


@pytest.fixture(scope="module")
def odd_site(odd_results):
    with serving(odd_results, POLYTRACT_PREFIX="/lab/") as server:
        yield server.url
        assert "Traceback" not in server.log, server.log


def control_names(page):
    return set(page.locator(".pv-main :is(button, a):visible").all_text_contents())


def test_labels_stay_text(page, odd_site, odd_results):
    speaker = open_results(odd_results).speakers[HOSTILE_SPEAKERS[0]]
    frames = speaker.frames
    phone = [phone.label for phone in frames.phones].index(MARKUP)
    moment = Moment(speaker, int(np.flatnonzero(frames.row_phone == phone)[4]))
    viewer = open_viewer(page, f"{odd_site}{moment.path()}&coil=TT&mode=1")
    expect(viewer.locator(".pv-side > header .phone")).to_have_text(MARKUP)
    expect(viewer.locator(".pv-tokens ol")).to_contain_text(MARKUP)
    assert page.locator(".pv-page :is(img, b)").count() == 0
    name, svg = exported(page, "Midsagittal view as SVG")
    assert not set(name) & set("<>#")
    assert MARKUP in "".join(ElementTree.fromstring(svg).itertext())

    page.locator(".pv-head").get_by_text("Compare").click()
    expect(page.locator(".pv-viewer[data-frame]")).to_have_count(2)
    expect_at(page.locator(".pv-viewer").first, moment.name, moment.frame)


def test_epg_alone(page, odd_site, odd_results):
    viewer = open_viewer(page, f"{odd_site}/utterance/epg")
    page.locator(".pv-rows a").nth(2).click()
    expect(page.locator(".pv-head h1")).to_have_text(f"{ODD_NAME}2{MARKUP}")
    page.reload()
    expect(viewer).to_have_attribute("data-utterance", f"{ODD_NAME}2")
    expect(viewer.locator(".pv-midsagittal")).to_be_hidden()
    assert not control_names(page) & {"entropy", "speed", "trails", "path", "›"}

    epg = open_results(odd_results).speakers["epg"].frames.palatograms
    sample = epg.starts[2] + round(int(viewer.get_attribute("data-frame")) / 100 * epg.rate)
    assert f"{epg.on[sample].sum()} of 62" in exported(page, "Palatogram as SVG")[1].decode()
    page.keyboard.press("Escape")
    page.keyboard.press("f")
    assert wait_for_sound(page) == pytest.approx(2.4)


def test_without_labels_or_epg(page, sparse_site):
    viewer = open_viewer(page, f"{sparse_site}/utterance/fone0/fone0_002?t=1")
    expect(viewer.locator("tbody tr")).to_have_count(6)
    expect(viewer.locator(".pv-palatogram")).to_be_hidden()
    for key in ("p", "Enter", "Shift+ArrowRight"):
        page.keyboard.press(key)
    viewer.locator("tr[data-coil=TT] [data-rank='1']").click()
    expect(viewer.locator(".pv-tokens")).to_contain_text("of the 40 tokens")
    expect_at(viewer, "fone0_002", 100)
    assert page.locator(".pv-export").get_by_label("Palatogram").count() == 0


def test_without_multimodal_frames_nothing_offers_to_find_them(page, sparse_site, sparse_results):
    coils = open_results(sparse_results).speakers["fone0"].analysis("default").coils
    coil = next(name for name, densities in coils.items() if densities.n_modes.max() == 1)
    open_viewer(page, f"{sparse_site}/utterance/fone0?coils={coil}")
    expect(page.locator(".pv-head")).to_contain_text("No multimodal frames")
    expect(page.get_by_label("Next multimodal stretch")).to_have_count(0)
    expect(page.get_by_role("checkbox")).to_have_count(0)


@pytest.mark.parametrize(
    ("address", "reason"),
    [
        ("fone0/gone", "has no utterance “gone”"),
        ("fone0/fone0_002?t=99", "lasts 2.40 s"),
        ("fone0/fone0_002?zoom=2,1", "not a start and a later end"),
        ("fone0/fone0_002?overlay=gone", "has no utterance “gone”"),
    ],
)
def test_a_stale_link_says_why_and_leads_on(page, sparse_site, address, reason):
    page.goto(f"{sparse_site}/utterance/{address}")
    expect(page.locator(".empty")).to_contain_text(reason)
    page.locator(".empty a").first.click()
    expect(page.locator(".pv-viewer[data-frame]")).to_be_visible()
