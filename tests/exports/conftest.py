from dataclasses import replace

import numpy as np
import pytest

from analysis.corpus.types import Phone
from analysis.measures.checks import validity_checks
from analysis.measures.phone_types import Importance
from analysis.measures.phones import phone_measures
from analysis.measures.scores import score_coils
from analysis.measures.types import PairEvidence, Scores, TokenEvidence
from analysis.settings import DefaultSettings
from analysis.store import CoilAnalysis
from analysis.store.layout import RECORDINGS, Provenance, SpeakerEntry
from analysis.store.publishing import publishing
from analysis.work import Work, package_versions
from tests.measures.synthetic import PHONES, make_densities, make_frames, without_labels


def analyse(frames):
    """The tongue tip has two tilted modes in every second token, the others in every third."""
    token = frames.speech_frames // 12
    coils = {name: make_densities(token % (2 if name == "TT" else 3) == 0) for name in frames.coils}
    tilted = replace(coils["TT"].modes, covariances=np.array([[[4.0, 3], [3, 9]]]))
    coils["TT"] = replace(coils["TT"], modes=tilted, entropy=np.arange(len(token)) / 100)
    phones = tokens = None
    if frames.phones:
        shape = (len(frames.phones), len(frames.coils), 2)
        importance = Importance(np.zeros(shape), np.zeros(shape, int), np.arange(shape[0]) % 3)
        phones = phone_measures(frames, coils, importance, 0)
        positions = frames.positions[6::12]
        pair = PairEvidence(2, "TT", 30, "discrete", 0.001, 2.0, (0.5, 0.5), 8.0, ())
        variant = np.outer(frames.tokens.phone == 2, [0, 1, 0])
        tokens = TokenEvidence(positions, positions - 1, variant, (pair,))
    scores = score_coils(frames, coils)
    checks = validity_checks(frames, coils, surrogate=None, in_sample=False, seed=0, work=Work())
    return CoilAnalysis(
        DefaultSettings(), coils, Scores(scores, scores, None), phones, tokens, checks
    )


@pytest.fixture(scope="session")
def known_results(tmp_path_factory):
    """The speaker `s1`, with awkward labels and a gap, and `s2`, synthetic and without labels."""
    frames = make_frames(30, phones=(Phone('"p', "ˈp", "stop"), *PHONES[1:]))
    frames.positions[frames.speech_frames[0], 0] = np.nan
    folder = tmp_path_factory.mktemp("known")
    with publishing(folder) as publisher:
        for name, each in {"s1": frames, "s2": without_labels(frames)}.items():
            parts = {}
            for part, record, value in (
                (RECORDINGS, "frames", replace(each, speaker=name)),
                ("default", "findings", analyse(each)),
            ):
                settings = {"cleaning": "full", "seed": 0}
                provenance = Provenance(settings, {name: part}, package_versions(), "")
                with publisher.drafting(provenance) as draft:
                    draft.write(record, value)
                parts[part] = draft.part.id
            publisher.publish(name, SpeakerEntry("Known", name == "s2", parts))
    return folder
