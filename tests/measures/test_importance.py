from dataclasses import replace

import numpy as np
import pytest
from sklearn.svm import SVC

from analysis.measures.importance import importance, projection_weights
from analysis.work import Work
from tests.measures.synthetic import PHONES, make_frames, moved


def test_weights_are_the_direction_of_the_decision_functions_gradient():
    points = np.random.default_rng(0).normal(size=(80, 3))
    points[:40] += [2, 1, 0]
    svm = SVC(gamma="auto").fit(points, np.repeat([1, 0], 40))
    at, decide = svm.support_vectors_, svm.decision_function
    squared = np.column_stack([decide(at + h) - decide(at - h) for h in 1e-5 * np.eye(3)]) ** 2
    expected = (squared / squared.sum(axis=1, keepdims=True)).mean(axis=0)
    np.testing.assert_allclose(projection_weights(points), expected, atol=1e-3)


def test_planted_gestures_are_ranked_despite_a_dead_coil():
    sequence = np.tile([0, 2, 8, 9], (30, 1))
    sequence[:4, 2] = 6
    frames = make_frames(sequence=sequence, length=5, coils=("V", "LL", "TT", "TD"))
    phone = frames.tokens.phone
    frames = moved(moved(frames, "LL", 6.0 * (phone == 0)), "TT", 6.0 * (phone == 2))
    frames = moved(frames, "TD", 2.0 * (phone == 2))
    positions = frames.positions.copy()
    positions[50:, 0] = positions[::9, 2] = np.nan

    found = importance(replace(frames, positions=positions), 0, Work())
    assert [frames.coils[found.coil[p]] for p in (0, 2)] == ["LL", "TT"]
    assert (found.ranks[2, 2, 1], found.ranks[2, 3, 1]) == (0, 1)
    assert sorted(found.ranks[2].ravel()) == [-1, -1, 0, 1, 2, 3, 4, 5]
    assert np.nansum(found.weights[2]) == pytest.approx(1)
    assert [PHONES[p].label for p in np.flatnonzero(found.coil >= 0)] == ["p", "t", "@"]


@pytest.mark.filterwarnings("error")
def test_repeated_recordings_leave_no_cluster_empty():
    frames = make_frames(sequence=np.tile([0, 2], (20, 1)))
    frames = replace(frames, positions=np.tile(frames.positions[:48], (10, 1, 1)))
    found = importance(moved(frames, "TD", 6.0 * (frames.tokens.phone == 0)), 0, Work())
    assert found.coil[0] == 2


def test_msak0_has_the_articulators_that_phonetics_expects(standin):
    from analysis.corpus.opening import open_corpus
    from analysis.signals.assemble import speaker_frames

    frames = speaker_frames(open_corpus(standin()).speakers[0], Work())
    found = importance(frames, 0, Work())
    coil = {
        phone.label: frames.coils[c] for phone, c in zip(frames.phones, found.coil, strict=True)
    }
    expected = {
        "p b m f v": "UL LL",
        "t d sh zh ch jh": "TT",
        "k g ng": "TD",
        "s z": "LJ",
        "n": "V",
    }
    for phones, coils in expected.items():
        assert {coil[phone] for phone in phones.split()} <= set(coils.split()), phones
