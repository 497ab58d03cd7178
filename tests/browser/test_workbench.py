"""The jobs that a phonetician brings to the corpus-level pages, checked against the results."""

import io
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.image import imread
from playwright.sync_api import expect

from analysis.store import PUBLISHED_TABLES, VOWEL_CLASSES, open_results
from analysis.store.methods import methods_text
from tests.support.viewer import params
from tests.support.workbench import (
    cells,
    choose,
    click_point,
    control,
    csv_rows,
    follow,
    go_to,
    panel,
    saved,
    settle,
    traces,
    visit,
)


def index_of(frames, label):
    return [phone.label for phone in frames.phones].index(label)


def press(page, key):
    page.keyboard.press(key)
    settle(page)


def test_find_every_r_before_a_vowel_whose_tongue_tip_has_two_modes(page, demo_site, speaker):
    frames, tokens = speaker.frames, speaker.frames.tokens
    two = speaker.analysis("default").coils["TT"].n_modes == 2
    matching = np.bincount(frames.row_token[two & (frames.row_phone == index_of(frames, "r"))])
    wanted = [
        t for t in matching.nonzero()[0] if frames.phones[tokens.phone[t + 1]].kind in VOWEL_CLASSES
    ]
    longest = sorted(wanted, key=lambda token: -matching[token])
    names = [frames.takes[tokens.utterance[token]].name for token in longest]

    visit(page, f"{demo_site}/search")
    for label, text in (("Phones", "ɹ"), ("Followed by", "vowel"), ("Coils", "TT"), ("Modes", "2")):
        choose(page, label, text)
    expect(page.locator("#count")).to_have_text(f"{len(wanted)} tokens")
    follow(page, page.locator("#results th a", has_text="Frames"))
    shown = [(row[0], int(row[6])) for row in cells(page.locator("#results"))]
    assert shown == list(zip(names, matching[longest], strict=True))[:25]

    def assert_at(rank):
        expect(page.locator("#walk")).to_contain_text(f"Result {rank + 1} of {len(wanted)}")
        assert page.evaluate("location.pathname") == f"/utterance/demo/{names[rank]}"
        assert tokens.start[longest[rank]] <= float(params(page)["t"]) <= tokens.end[longest[rank]]

    follow(page, page.locator("#results tbody tr").nth(1))
    assert_at(1)
    for key, rank in (("]", 2), ("[", 1), ("[", 0)):
        press(page, key)
        assert_at(rank)
    go_to(page, "Overview")
    assert params(page) == {"coils": "TT", "phones": "r"}


def test_typed_conditions_narrow_the_search(page, demo_site, speaker):
    frames = speaker.frames
    word = max(frames.takes[3].text.split(), key=len).strip(".,?!")
    said = np.array([word.lower() in take.text.lower() for take in frames.takes])
    high = speaker.analysis("default").coils["LL"].entropy >= 0.5
    visit(page, f"{demo_site}/search?unit=frames&coils=LL")
    page.get_by_placeholder("words or file name").fill(word.upper())
    page.get_by_placeholder("from").fill("0.5")
    press(page, "Enter")
    expect(page.locator("#count")).to_have_text(
        f"{(said[frames.row_utterance] & high).sum():,} frames"
    )
    page.go_back()
    expect(page.get_by_placeholder("from")).to_have_value("")

    settle(page)
    page.get_by_placeholder("from").fill("high")
    page.keyboard.press("Enter")
    assert "min" not in params(page)
    page.get_by_placeholder("from").fill("0,5")
    choose(page, "Modes", "1")
    assert params(page) == {"unit": "frames", "coils": "LL", "min": "0,5", "modes": "1"}


def test_see_which_articulators_matter_for_which_sounds(page, demo_site, speaker):
    frames, analysis = speaker.frames, speaker.analysis("default")
    r, tip = frames.row_phone == index_of(frames, "r"), analysis.coils["TT"]
    visit(page, f"{demo_site}/overview")
    for half in (analysis.phones.lower_n_xi, analysis.phones.higher_nf):
        expect(panel(page, "main finding")).to_contain_text(half.verdict.text)
    best = analysis.phones.importance.coil[index_of(frames, "k")]
    assert "k" in cells(panel(page, "Important articulators"))[best][1]

    own, published, _ = cells(page.locator("#table1"))
    assert own[1:8] == [f"{100 * np.mean(c.n_modes > 1):.2f}" for c in analysis.coils.values()]
    assert published[-1] == f"{100 * PUBLISHED_TABLES['msak0'].multimodal[-1]:.2f}"
    expect(page.get_by_text("Polytract has not reproduced them")).to_be_visible()

    heat = panel(page, "blank for none")
    column = heat.locator(".xtick text").all_text_contents().index("ɹ")
    row = frames.coils.index("TT")
    entropy = traces(panel(page, "mean, in nats"))[0]["z"][row][column]
    assert entropy == pytest.approx(tip.entropy[r].mean(), abs=1e-4)
    assert traces(heat)[0]["z"][row][column] == pytest.approx(100 * np.mean(tip.n_modes[r] > 1))
    click_point(page, heat, column, row)
    expect(page.locator("#count")).to_have_text(f"{np.sum(tip.n_modes[r] > 1):,} frames")

    page.go_back()
    follow(page, page.locator("#table3 a").last)
    page.go_back()
    expect(page.locator("#table3 a").last).to_be_in_viewport()


def test_lasso_phones_and_reach_their_frames(page, demo_site, speaker):
    frames, measures = speaker.frames, speaker.analysis("default").phones
    visit(page, f"{demo_site}/phones?coils=TT")
    plot = panel(page, "tongue tip")
    consonants = len(traces(plot)[-1]["x"])
    choose(page, "Show", "with vowels")
    expect(plot.locator(".trace:last-child .point")).not_to_have_count(consonants)
    points = traces(plot)[-1]
    labels = [data[1] for data in points["customdata"]]
    at = [index_of(frames, label) for label in labels], frames.coils.index("TT")
    assert points["y"] == pytest.approx(measures.n_xi[at])

    area = plot.locator(".nsewdrag").bounding_box()
    low, high = plot.locator(".js-plotly-plot").evaluate("(plot) => plot.layout.yaxis.range")
    heights = sorted(points["y"])
    gap = np.argmax(np.diff(heights))
    cut = (heights[gap] + heights[gap + 1]) / 2
    left, right, bottom = area["x"] + 2, area["x"] + area["width"] - 2, area["y"] + area["height"]
    top = bottom - (cut - low) / (high - low) * area["height"]
    page.mouse.move(left + 12, top)
    page.mouse.down()
    for corner in ((right, top), (right, bottom), (left, bottom), (left, top)):
        page.mouse.move(*corner, steps=3)
    page.mouse.up()
    expect(panel(page, "Chosen phones")).to_be_visible()
    below = {label for label, y in zip(labels, points["y"], strict=True) if y < cut}
    assert set(params(page)["phones"].split(",")) == below

    settle(page)
    apart = np.argmax(points["y"])
    click_point(page, plot, points["x"][apart], points["y"][apart])
    expect(page.locator("#count")).to_have_text(f"{measures.frames[at[0][apart]]:,} frames")


def test_see_and_hear_a_phones_variants_in_two_analyses(page, demo_site, speaker):
    frames, phone = speaker.frames, index_of(speaker.frames, "r")
    visit(page, f"{demo_site}/variants?phone=r&coil=TT")
    choose(page, "Beside", "paper")
    for name in ("default", "paper"):
        evidence = speaker.analysis(name).tokens
        at = frames.tokens.phone == phone, frames.coils.index("TT")
        side = panel(page, f"demo · {name}")
        expect(side.locator(".verdict .badge")).to_have_text("discrete")
        for variant, trace in enumerate(traces(side)[:2]):
            expected = evidence.residuals[at][evidence.variant[at] == variant]
            assert np.column_stack([trace["x"], trace["y"]]) == pytest.approx(expected, abs=0.006)

    second = frames.tokens.utterance[at[0]][evidence.variant[at] == 1]
    play = side.locator(".play").nth(1)
    heard = []
    page.on("request", lambda request: "/audio/" in request.url and heard.append(request.url))
    play.click()
    expect(side.locator(".trace:last-child .point")).to_have_count(1)
    while len(heard) < 3:
        page.wait_for_event("request")
    play.click()
    expect(play).not_to_have_attribute("aria-pressed", "true")
    names = [url.rpartition("/")[2] for url in heard]
    assert names == sorted(names)
    assert set(names) <= {frames.takes[utterance].name for utterance in second}

    choose(page, "Colour by", "recording order")
    expect(side.locator(".legendtext").first).to_contain_text("utterances 1–")


def test_read_the_checks_and_the_coil_faults(page, demo_site, speaker):
    analysis = speaker.analysis("default")
    visit(page, f"{demo_site}/checks")
    for name, check in vars(analysis.checks).items():
        if name != "tables":
            expect(page.locator("#page")).to_contain_text(check.verdict.text)
    scores = analysis.scores
    assert [row[1:3] for row in cells(page.locator("#scores"))] == [
        [f"{scores.held_out[coil].rmse:.2f}", f"{scores.linear[coil].rmse:.2f}"]
        for coil in speaker.frames.coils
    ]
    expect(page.get_by_text("polytract sweep")).to_be_visible()

    follow(page, page.get_by_role("link", name="the recordings"))
    step = next(p for p in speaker.frames.cleaning.problems if p.kind == "step")
    assert ["step", step.utterance, step.coil, step.message] in cells(page.locator("#faults"))
    recorded = speaker.frames.cleaning.raw_means[:, speaker.frames.coils.index(step.coil), 0]
    assert traces(panel(page, "mean position"))[1]["y"] == pytest.approx(recorded, abs=0.006)


def test_put_figures_tables_and_methods_in_a_paper(page, demo_site, demo_results, speaker):
    visit(page, f"{demo_site}/phones?coils=TT")
    page.keyboard.press("t")
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    plot = panel(page, "tongue tip")
    name, svg = saved(page, plot.get_by_text("SVG"))
    assert name == "demo-default-phones-TT.svg"
    texts = {element.text: element for element in ElementTree.fromstring(svg).iter()}
    assert {"nΞ of TT (z-score)", "Synthetic speaker"} <= texts.keys()
    assert "fill: rgb(28, 33, 40)" in texts["ɹ"].get("style")
    image = imread(io.BytesIO(saved(page, plot.get_by_text("PNG"))[1]))
    assert image.shape[0] > 1200
    assert (image[0, 0] == 1).all()

    frames = speaker.frames
    visit(page, f"{demo_site}/search?phones=sh&coils=TT&sort=-entropy")
    rows = csv_rows(saved(page, page.get_by_role("link", name="CSV").first)[1])
    assert len(rows) == np.sum(frames.tokens.phone == index_of(frames, "sh"))
    assert {row["phone_ipa"] for row in rows} == {"ʃ"}
    assert [row["utterance"] for row in rows[:25]] == [
        r[0] for r in cells(page.locator("#results"))
    ]

    go_to(page, "Export")
    name, content = saved(
        page, page.locator("#tables tr", has_text="nf and nΞ").get_by_role("link")
    )
    assert name == "demo-default-phones.csv"
    total = sum(int(row["frames"]) for row in csv_rows(content) if row["coil"] == "TT")
    assert total == np.sum(frames.row_phone >= 0)
    methods = methods_text(open_results(demo_results), "demo", "default")
    assert page.locator(".methods").first.text_content() == methods
    assert saved(page, page.get_by_role("link", name="Text file").first)[1].decode() == methods


def test_a_copied_link_restores_the_view_and_history_works(page, demo_site):
    def state(tab):
        chosen = tab.locator(".option[aria-current]").all_text_contents()
        return chosen, traces(tab.locator(".panel").first)

    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    visit(page, f"{demo_site}/phones?coils=TB")
    for label, text in (("Analysis", "paper"), ("95% intervals", "off"), ("Show", "with vowels")):
        choose(page, label, text)
    page.get_by_text("Copy link").click()
    expect(page.locator("#hint")).to_have_text("Copied")
    link = page.evaluate("navigator.clipboard.readText()")
    other = page.context.new_page()
    visit(other, link)
    assert state(other) == state(page)
    other.close()

    page.go_back()
    expect(control(page, "Show").locator("[aria-current]")).to_have_text("consonants")
    page.go_forward()
    expect(control(page, "Show").locator("[aria-current]")).to_have_text("with vowels")

    visit(page, link.replace("TB", "gone"))
    expect(page.locator(".empty")).to_contain_text("This corpus has no coil “gone”")
    follow(page, page.get_by_role("link", name="Open it without"))
    expect(control(page, "Show").locator("[aria-current]")).to_have_text("with vowels")


def test_a_page_that_arrives_before_its_script_still_comes_to_life(page, demo_site):
    held = []
    page.route("**/latent/modules/cards.mjs", lambda route: held.append(route))
    page.goto(f"{demo_site}/latent", wait_until="commit")
    expect(page.locator(".js-plotly-plot")).to_be_visible()
    held[0].continue_()
    expect(page.locator("#completion .cards canvas")).to_be_visible()


def test_the_keyboard_reaches_pages_menus_hints_and_help(page, demo_site):
    visit(page, f"{demo_site}/export")
    press(page, "2")
    expect(page.locator("nav [aria-current]")).to_have_text("Search")
    page.keyboard.press("?")
    expect(page.locator("#help")).to_contain_text("Previous and next page of results")
    expect(page.locator("#help")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator("#help")).to_be_hidden()
    control(page, "Phones").locator("summary").focus()
    for key in ("Enter", "Tab", "Tab", "Enter"):
        press(page, key)
    assert params(page) == {"phones": "[consonant]"}
    expect(page.locator(":focus")).to_have_text("consonant")
    page.keyboard.press("Escape")
    press(page, "ArrowRight")
    expect(panel(page, "pairs")).to_contain_text("26–50")
    control(page, "Modes").locator(".term").focus()
    expect(page.locator("#hint")).to_contain_text("where the model expects the coil")
