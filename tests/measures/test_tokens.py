"""Verdicts on phones' tokens, with the truth planted."""

import numpy as np
import pytest

from analysis.measures.tokens import token_evidence
from tests.measures.synthetic import PHONES, make_frames, moved

P, B, T, D, K = range(5)


@pytest.fixture(scope="module")
def plain():
    frames = make_frames(200)
    rng = np.random.default_rng(1)
    for coil in frames.coils:
        frames = moved(frames, coil, rng.normal(0, 0.4, len(frames.tokens.phone)))
    return frames


def evidence(frames, expected=None):
    found = token_evidence(frames, 0 * frames.row_positions if expected is None else expected)
    return found, {(pair.phone, pair.coil): pair for pair in found.pairs}


def test_discrete_continuous_and_absent_are_told_apart(plain):
    rng, phone = np.random.default_rng(2), plain.tokens.phone
    raised = (phone == T) & (rng.random(len(phone)) < 0.3)
    frames = moved(plain, "TT", 5.0 * raised)
    frames = moved(frames, "TD", (phone == K) * rng.normal(0, 1.5, len(phone)))
    found, pairs = evidence(frames)
    notable = {key: pair.verdict for key, pair in pairs.items() if pair.verdict != "absent"}
    assert notable == {(T, "TT"): "discrete", (K, "TD"): "continuous"}
    assert len(pairs) == (len(PHONES) - 1) * len(frames.coils)
    two_way = pairs[T, "TT"]
    assert two_way.separation_mm == pytest.approx(5, abs=0.3)
    assert two_way.shares[1] == pytest.approx(raised.sum() / 200)
    assert two_way.contexts == ()
    np.testing.assert_array_equal(found.variant[phone == T, 1], raised[phone == T])


def test_variants_that_the_sound_explains_are_not_non_uniqueness(plain):
    phone = plain.tokens.phone
    frames = moved(plain, "TT", 5.0 * ((phone == T) & (np.arange(len(phone)) % 3 == 0)))
    assert evidence(frames)[1][T, "TT"].verdict == "discrete"
    heard = frames.row_positions - plain.row_positions
    assert evidence(frames, heard)[1][T, "TT"].verdict == "absent"


def test_the_contexts_of_a_variant_are_listed(plain):
    phone, utterance = plain.tokens.phone, plain.tokens.utterance
    before_labial = np.isin(np.roll(phone, -1), [P, B]) & (np.roll(utterance, -1) == utterance)
    pair = evidence(moved(plain, "LL", 6.0 * ((phone == D) & before_labial)))[1][D, "LL"]
    listed = {(each.side, each.phone, each.share) for each in pair.contexts if each.variant == 1}
    assert listed == {("after", P, 1), ("after", B, 1)}


def test_too_few_tokens_are_untested_and_pauses_have_no_variant():
    frames = make_frames(10)
    found, pairs = evidence(frames)
    assert {(pair.verdict, pair.tokens) for pair in pairs.values()} == {("untested", 10)}
    assert (found.variant[frames.tokens.phone == len(PHONES) - 1] == -1).all()
