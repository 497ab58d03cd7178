import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from analysis.settings import LatentSettings
from analysis.store import open_results
from tests.support.processes import serving


def shows(page, pattern):
    """The figure's text alternative lists its cards."""
    figure = page.locator("#completion .cards canvas")
    expect(figure).to_have_attribute("aria-label", re.compile(pattern))
    expect(page.locator("#completion")).to_have_attribute("aria-busy", "false")
    return figure.get_attribute("aria-label")


def choose(page, group, option):
    page.get_by_role("group", name=group).get_by_role("button", name=option, exact=True).click()


@pytest.fixture
def latent(page, demo_site):
    page.goto(f"{demo_site}/latent/demo/demo_001?t=0.9")
    shows(page, "62 contacts hidden.*Truth.*Mean.*Mode 1")
    return page


def test_contacts_are_hidden_by_preset_and_click_and_the_address_keeps_them(latent):
    choose(latent, "Unknown", "left")
    shows(latent, "31 contacts hidden")
    latent.get_by_role("button", name="Row 3, column 8 is unknown").click()
    with_sound = shows(latent, "32 contacts hidden")
    choose(latent, "Acoustics", "off")
    expect(latent).to_have_url(re.compile("sound=0"))
    without = shows(latent, "32 contacts hidden")
    assert without != with_sound

    latent.reload()
    assert shows(latent, "32 contacts hidden") == without
    choose(latent, "Unknown", "none")
    assert "Mode" not in shows(latent, "0 contacts hidden")


def test_the_path_is_marked_only_when_the_sound_alone_is_given(latent):
    shows(latent, "path")
    choose(latent, "Unknown", "left")
    assert "path" not in shows(latent, "31 contacts hidden")


def test_every_mode_can_be_reached(latent):
    choose(latent, "Acoustics", "off")
    expect(latent).to_have_url(re.compile("sound=0"))
    ranks = re.findall(r"Mode (\d+)", shows(latent, "other modes"))
    latent.get_by_role("button", name="Next modes").click()
    shows(latent, rf"Mean, error [\d.]+\. Mode {len(ranks) + 1} ")


def test_a_gaussian_model_has_one_mode_at_its_mean(latent):
    choose(latent, "Model", "Factor analysis")
    expect(latent).to_have_url(re.compile("model=fa"))
    shows(latent, r"Mean, error ([\d.]+)\. Mode 1 · 100%, error \1,")


def test_the_frame_moves_by_key_and_click_and_the_map_follows(latent, demo_results):
    latent.keyboard.press("ArrowRight")
    expect(latent).to_have_url(re.compile(r"t=0\.91"))
    place = open_results(demo_results).speakers["demo"].latent.places[91].tolist()
    latent.wait_for_function(
        """([x, y]) => {
          const cursor = document.querySelector(".js-plotly-plot")?.data?.at(-1);
          return cursor && Math.hypot(cursor.x.at(-1) - x, cursor.y.at(-1) - y) < 0.002;
        }""",
        arg=place,
    )
    latent.locator("#completion .strip").click(position={"x": 5, "y": 5})
    expect(latent.locator("#completion .note")).to_contain_text("a pause")
    choose(latent, "Unknown", "front")
    latent.keyboard.press("ArrowDown")
    expect(latent).to_have_url(re.compile(r"demo_002\?.*unknown=front"))
    shows(latent, "30 contacts hidden")


def test_the_error_table_and_the_downloads(latent):
    with latent.expect_download() as saved:
        latent.get_by_role("link", name="CSV").click()
    errors = pd.read_csv(saved.value.path()).set_index(["model", "direction", "estimator"])
    cells = latent.get_by_role("row", name="GTM path").get_by_role("cell").all_inner_texts()
    expected = errors.loc["gtm", "acoustics-to-epg", "path"][["squared", "max"]].tolist()
    assert list(map(float, cells[2:4])) == pytest.approx(expected, abs=0.001)

    with latent.expect_download() as saved:
        latent.get_by_role("button", name="Save as svg").first.click()
    drawing = saved.value.path().read_text()
    assert "Mode 1" in drawing and "Synthetic speaker" in drawing


def test_coils_stand_in_for_contacts_without_epg(page, built, sparse_corpus):
    with serving(built("sparse-latent", sparse_corpus, [LatentSettings(grid=8)])) as server:
        page.goto(f"{server.url}/latent")
        shows(page, "6 coils hidden.*mm²")
        choose(page, "Unknown", "tongue")
        choose(page, "Unknown", "TD")
        shows(page, "2 coils hidden")
        expect(page).to_have_url(re.compile("unknown=TT,TB"))


def test_without_the_analysis_the_page_says_how_to_add_it(page, toy_site):
    page.goto(f"{toy_site}/latent")
    expect(page.locator("#page")).to_contain_text("--analysis latent")
