"""The demo's planted cases are found as what they are."""

import json

import numpy as np
import pandas as pd
import pytest

from analysis.store import open_results
from app.locations import DEMO_CORPUS

TRUTH = json.loads((DEMO_CORPUS / "truth.json").read_text())
TWO_WAY = [case for case in TRUTH["articulations"] if case["kind"] == "discrete"]
each_two_way = pytest.mark.parametrize("case", TWO_WAY, ids=lambda case: case["phone"])


@pytest.fixture(scope="module")
def speaker(demo_results):
    return open_results(demo_results).speakers["demo"]


@pytest.fixture(scope="module")
def pairs(speaker):
    labels = [phone.label for phone in speaker.frames.phones]
    return {(labels[p.phone], p.coil): p for p in speaker.analysis("default").tokens.pairs}


def multimodal_share(speaker, phone, coil):
    frames = speaker.frames
    own = frames.row_phone == [each.label for each in frames.phones].index(phone)
    return np.mean(speaker.analysis("default").coils[coil].n_modes[own] > 1)


def test_the_corpus_is_small_whole_and_marked_synthetic(speaker):
    assert sum(file.stat().st_size for file in DEMO_CORPUS.rglob("*") if file.is_file()) < 10**7
    frames = speaker.frames
    assert speaker.synthetic
    assert frames.coils == ("LJ", "UL", "LL", "TT", "TB", "TD", "V")
    assert 7.5 < sum(take.duration for take in frames.takes) / 60 < 8.5
    assert all(take.text for take in frames.takes)
    assert all(phone.kind != "unknown" for phone in frames.phones)


def test_the_tongue_stays_below_the_palate(speaker):
    frames = speaker.frames
    tongue = frames.row_positions[:, 3:6]
    # Cleaning may move an utterance by a fraction of a millimetre.
    assert np.nanmax(tongue[..., 1] - np.interp(tongue[..., 0], *frames.palate.T)) < 0.5


def test_the_only_fault_is_the_reattached_coil(speaker):
    found = [
        (problem.kind, problem.utterance, problem.coil)
        for problem in speaker.frames.cleaning.problems
    ]
    assert found == [("step", TRUTH["reattached"]["utterance"], TRUTH["reattached"]["coil"])]


def test_each_case_gets_its_verdict(pairs):
    for case in TRUTH["articulations"]:
        assert pairs[case["phone"], case["coil"]].verdict == case["kind"]


def test_no_other_pair_is_discrete(pairs):
    discrete = {key for key, pair in pairs.items() if pair.verdict == "discrete"}
    assert discrete == {(case["phone"], case["coil"]) for case in TWO_WAY}


@each_two_way
def test_tokens_are_sorted_into_their_planted_variants(speaker, pairs, case):
    frames, pair = speaker.frames, pairs[case["phone"], case["coil"]]
    truth = pd.read_csv(DEMO_CORPUS / "truth.csv")
    moved = truth.multiple[truth.phone == case["phone"]].to_numpy()
    variants = speaker.analysis("default").tokens.variant
    found = variants[frames.tokens.phone == pair.phone, frames.coils.index(case["coil"])]
    assert np.mean(found == moved) > 0.95
    assert pair.separation_mm == pytest.approx(np.hypot(*case["shift"]), rel=0.25)


@each_two_way
def test_two_way_frames_are_multimodal(speaker, case):
    assert multimodal_share(speaker, case["phone"], case["coil"]) > 0.7


def test_the_wide_case_and_the_reattached_coil_are_not_multimodal(speaker):
    assert multimodal_share(speaker, "n", "TD") < 0.05
    assert np.mean(speaker.analysis("default").coils["LL"].n_modes > 1) < 0.01


def test_the_low_tongue_body_of_s_goes_with_a_following_t(speaker, pairs):
    phones = speaker.frames.phones
    contexts = [(c.side, phones[c.phone].label, c.variant) for c in pairs["s", "TB"].contexts]
    assert ("after", "t", 1) in contexts
