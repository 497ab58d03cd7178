"""The utterance page on the demo: what it shows is what the store holds."""

import numpy as np
import pytest
from playwright.sync_api import expect

from analysis.store import FRAME_RATE
from tests.support.viewer import (
    Moment,
    click_time,
    expect_at,
    expect_params,
    numbers,
    open_viewer,
    params,
    two_way_moment,
    wait_for_sound,
)
from tests.support.workbench import choose, csv_rows, saved


@pytest.fixture(scope="module")
def moment(speaker):
    return two_way_moment(speaker)


def check_panel(viewer, moment, analysis="default"):
    expect_at(viewer, moment.name, moment.frame)
    frames = moment.speaker.frames
    expect(viewer.locator(".pv-side > header .phone")).to_have_text(
        frames.phones[frames.row_phone[moment.row]].ipa
    )
    for index, (coil, densities) in enumerate(moment.speaker.analysis(analysis).coils.items()):
        row, modes = viewer.locator(f"tr[data-coil={coil}]"), moment.modes(coil, analysis)
        shown = numbers(row.locator(".pv-entropy, .pv-value"))
        assert shown[0] == pytest.approx(densities.entropy[moment.row], abs=0.0051)
        expected = [*frames.row_positions[moment.row, index], *modes.means.ravel()]
        assert shown[1:] == pytest.approx(expected, abs=0.051)
        assert numbers(row.locator(".pv-weight")) == pytest.approx(100 * modes.weights, abs=0.51)


def test_step_or_click_to_a_frames_modes_without_asking_the_server(
    page, demo_site, speaker, moment
):
    viewer = open_viewer(page, demo_site + Moment(speaker, moment.row - 1).path())
    page.wait_for_load_state("networkidle")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.keyboard.press("ArrowRight")
    check_panel(viewer, moment)
    page.keyboard.press("Shift+ArrowRight")
    click_time(viewer, moment.time / speaker.frames.takes[moment.utterance].duration)
    check_panel(viewer, moment)
    assert requests == []

    analysis = speaker.analysis("default")
    first = analysis.coils["TT"].modes.offsets[moment.row]
    same = analysis.checks.shared_phone.by_mode["TT"].same[first : first + 2]
    notes = viewer.locator("tr[data-coil=TT] .pv-neighbours")
    expect(notes).to_contain_text([f"{count} of 10 neighbours" for count in same])

    choose(page, "Analysis", "paper")
    expect(page.locator("#filters .badge")).to_contain_text("In-sample")
    paper = speaker.analysis("paper").coils["TT"].entropy[moment.row]
    expect(viewer.locator("tr[data-coil=TT] .pv-entropy")).to_have_text(
        f"{paper:.2f}".replace("-", "−")
    )
    check_panel(viewer, moment, "paper")


def test_the_picture_follows_the_sound(page, demo_site, speaker, moment):
    viewer = open_viewer(page, f"{demo_site}{moment.path()}&speed=0.5")
    page.keyboard.press("f")
    assert wait_for_sound(page) == pytest.approx(speaker.frames.takes[moment.utterance].duration)
    page.wait_for_function("() => document.querySelector('.pv-viewer').dataset.frame > 20")
    page.keyboard.press("Space")
    expect(page.locator(".pv-play")).to_have_text("▶ Play")
    heard = page.locator(".pv-audio").evaluate("(audio) => audio.currentTime")
    assert int(viewer.get_attribute("data-frame")) == pytest.approx(heard * FRAME_RATE, abs=1.5)


def test_filter_the_list_and_jump_between_multimodal_stretches(page, demo_site, speaker):
    frames = speaker.frames
    is_r = frames.row_phone == [phone.label for phone in frames.phones].index("r")
    wanted = is_r & (speaker.analysis("default").coils["TT"].n_modes > 1)
    rows = np.flatnonzero(wanted)
    stretches = np.split(rows, np.flatnonzero(np.diff(frames.speech_frames[rows]) > 1) + 1)
    stops = [Moment(speaker, int(stretch[len(stretch) // 2])) for stretch in stretches]
    in_next_utterance = next(i for i, stop in enumerate(stops) if stop.name != stops[0].name)

    viewer = open_viewer(page, f"{demo_site}/utterance?coils=TT&phones=r")
    expect_at(viewer, stops[0].name, stops[0].frame)
    for stop in stops[1 : in_next_utterance + 1]:
        page.keyboard.press("m")
        expect_at(viewer, stop.name, stop.frame)
    page.keyboard.press("Shift+M")
    expect_at(viewer, stops[in_next_utterance - 1].name, stops[in_next_utterance - 1].frame)

    word = frames.takes[stops[-1].utterance].text.split()[1]
    listed = [
        index
        for index in np.unique(frames.row_utterance[is_r])
        if word.lower() in frames.takes[index].text.lower()
    ][:12]
    page.keyboard.press("/")
    page.keyboard.insert_text(word.upper())
    for place, index in enumerate(listed):
        row = page.locator(".pv-rows a").nth(place)
        expect(row.locator(".pv-text")).to_have_text(frames.takes[index].text)
        count = np.count_nonzero(wanted & (frames.row_utterance == index))
        expect(row.locator(".pv-count")).to_have_text(str(count or ""))
    page.keyboard.press("Enter")
    expect(viewer).to_have_attribute("data-utterance", frames.takes[listed[0]].name)


def test_is_this_mode_real(page, demo_site, speaker, moment):
    viewer = open_viewer(page, demo_site + moment.path())
    viewer.locator("tr[data-coil=TT] [data-rank='2']").click()
    expect(viewer.locator(".pv-tokens")).to_contain_text("lie in this mode")
    similar = csv_rows(saved(page, viewer.locator(".pv-tokens").get_by_text("CSV"))[1])
    tokens = [token for token in similar if token["mode"] == "2"]
    assert len(tokens) >= 3
    expect(viewer.locator(".pv-tokens li a")).to_have_text([t["utterance"] for t in tokens])

    frames, modes = speaker.frames, moment.modes("TT")
    names = [take.name for take in frames.takes]
    for token in tokens:
        assert token["utterance"] != moment.name
        frame = frames.starts[names.index(token["utterance"])] + round(100 * float(token["time"]))
        offset = frames.positions[frame, frames.coils.index("TT")] - modes.means[1]
        assert offset @ np.linalg.solve(modes.covariances[modes.shape[1]], offset) <= 4.61
    own = frames.phones[frames.row_phone[moment.row]].label
    assert np.mean([token["label"] == own for token in tokens]) > 0.5

    first, token = viewer.locator(".pv-tokens li").first, tokens[0]
    first.get_by_label("Play").click()
    length = float(token["end"]) - float(token["start"])
    page.wait_for_function(
        "(heard) => Math.abs(document.querySelector('.pv-audio')?.duration - heard) < 0.001",
        arg=length + 0.2,
    )
    first.get_by_text("Overlay").click()
    expect_params(page, overlay=token["utterance"])
    assert float(params(page)["shift"]) == pytest.approx(float(token["time"]) - moment.time)


def test_a_click_on_a_mode_in_the_picture_lists_its_tokens(page, demo_site, moment):
    viewer = open_viewer(page, f"{demo_site}{moment.path()}&coils=TT&closeup=1")
    canvas = viewer.locator(".pv-midsagittal canvas")
    clickable = canvas.evaluate(
        """(canvas) => {
          const box = canvas.getBoundingClientRect();
          const found = [];
          for (let y = 0; y < box.height; y += 8) for (let x = 0; x < box.width; x += 8) {
            const at = { clientX: box.x + x, clientY: box.y + y };
            canvas.dispatchEvent(new PointerEvent("pointermove", at));
            if (canvas.style.cursor) found.push({ x, y });
          }
          return found;
        }"""
    )
    highest_first = np.argsort(-moment.modes("TT").means[:, 1]) + 1
    for place, rank in zip((clickable[0], clickable[-1]), highest_first, strict=True):
        canvas.click(position=place)
        expect(viewer.locator(".pv-tokens h3")).to_have_text(f"Tokens in TT mode {rank}")


def test_keys_wait_for_the_utterance_that_a_link_names(page, demo_site, speaker):
    first, second = (take.name for take in speaker.frames.takes[:2])
    viewer = open_viewer(page, f"{demo_site}/utterance/demo/{first}?t=0.5")
    held = []
    page.route(f"**/viewer/utterance/demo/{second}*", lambda route: held.append(route))
    page.evaluate(f"Polytract.go('/utterance/demo/{second}?t=0.7')")
    expect(page.locator("html[data-state=ready] .pv-page[aria-busy]")).to_have_count(1)
    page.keyboard.press("Space")
    expect(page.locator(".pv-audio")).to_have_count(0)
    while not held:
        page.wait_for_timeout(20)
    held[0].continue_()
    expect_at(viewer, second, 70)


def test_what_happens_in_this_closure(page, demo_site, speaker, moment):
    viewer = open_viewer(page, f"{demo_site}{moment.path()}&coils=TT")
    start, end = moment.span
    for key in ("Enter", "e", "l", "r", "r", "x"):
        page.keyboard.press(key)
    page.get_by_role("group", name="Lanes").get_by_text("speed").click()
    expect_params(page, lanes="entropy,speed", loop="1", speed="0.25", trails="1")
    zoom = [float(time) for time in params(page)["zoom"].split(",")]
    margin = max((end - start) / 4, 0.05)
    assert zoom == pytest.approx([start - margin, end + margin], abs=1e-4)

    page.keyboard.press("Space")
    assert wait_for_sound(page) == pytest.approx(end - start, abs=1e-3)
    audio = page.locator(".pv-audio").evaluate("(a) => [a.loop, a.playbackRate, a.preservesPitch]")
    assert audio == [True, 0.25, True]
    assert start - 0.01 <= int(viewer.get_attribute("data-frame")) / FRAME_RATE <= end + 0.01
    page.keyboard.press("Space")

    # The right edge of the lanes is the end of the zoomed part; a drag selects up to it.
    box = viewer.locator(".pv-cursor").bounding_box()
    page.mouse.move(box["x"] + box["width"] - 200, box["y"] + 50)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] - 2, box["y"] + 50, steps=3)
    page.mouse.up()
    page.keyboard.press("q")
    expect_params(page, zoom=None)
    assert float(params(page)["sel"].split(",")[1]) == pytest.approx(zoom[1], abs=1e-4)


def test_a_copied_link_restores_the_view_and_history_works(page, demo_site, speaker, moment):
    viewer = open_viewer(page, demo_site + moment.path())
    viewer.locator("tr[data-coil=TT] [data-rank='1']").click()
    viewer.locator(".pv-tokens li").first.get_by_text("Overlay").click()
    page.get_by_role("group", name="Lanes").get_by_text("y", exact=True).click()
    for key in ("Enter", "w", "w", "d", "x", "z"):
        page.keyboard.press(key)
    expect_params(page, closeup="1")
    link = page.evaluate("location.href")

    def picture():
        page.wait_for_load_state("networkidle")
        expect(viewer.locator(".pv-tokens [aria-pressed=true]")).to_have_count(1)
        return viewer.locator("canvas").evaluate_all(
            """async (canvases) => {
              for (let i = 0; i < 3; i++) await new Promise(requestAnimationFrame);
              return canvases.map((canvas) => canvas.toDataURL());
            }"""
        )

    before = picture()
    open_viewer(page, link)
    assert picture() == before

    step = -1 if moment.utterance else 1
    other = speaker.frames.takes[moment.utterance + step].name
    page.keyboard.press("ArrowUp" if step < 0 else "ArrowDown")
    expect(viewer).to_have_attribute("data-utterance", other)
    page.go_back()
    expect_at(viewer, moment.name, moment.frame)
    assert picture() == before
    page.go_forward()
    expect(viewer).to_have_attribute("data-utterance", other)


def test_leaving_while_it_plays_stops_the_sound_and_spares_the_next_address(
    page, demo_site, moment
):
    open_viewer(page, f"{demo_site}{moment.path()}&loop=1")
    page.keyboard.press("Space")
    wait_for_sound(page)
    page.locator("#top nav").get_by_role("link", name="Export").click()
    expect(page.locator(".pv-page")).to_have_count(0)
    assert page.locator(".pv-audio").evaluate("(audio) => audio.paused")
    assert params(page) == {}


@pytest.mark.parametrize("size", [(1440, 900), (1280, 720)])
def test_it_fits_the_window(page, demo_site, moment, size):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    open_viewer(page, f"{demo_site}{moment.path()}&coil=TT&analysis=paper")
    overflow = "(nodes) => nodes.map((n) => n.scrollHeight - n.clientHeight + n.scrollWidth - n.clientWidth)"  # noqa: E501
    assert page.locator("html, #page, .pv-timeline").evaluate_all(overflow) == [0, 0, 0]
    assert page.locator(".pv-midsagittal").bounding_box()["height"] > 280
