import re

from analysis.measures.importance import CENTROIDS
from analysis.mixtures import variants
from analysis.models.default import inputs
from analysis.signals import acoustics, features, tracks
from analysis.store import open_results
from analysis.store.methods import methods_text


def test_it_describes_this_speaker_and_cites_what_it_uses(known_results):
    results = open_results(known_results)
    labelled, bare = (methods_text(results, name, "default") for name in ("s1", "s2"))
    assert "30 utterances of speaker s1" in labelled and "3,240 frames" in labelled
    assert "not real speech" in bare and "not real speech" not in labelled
    assert "nΞ" not in bare and "by their energy" in bare
    for text, count in ((labelled, 4), (bare, 3)):
        paragraph, references = text.split("\n\nReferences\n")
        cited = set(re.findall(r"\((\w+)(?: et al\.)?, \d{4}\)", paragraph))
        assert cited == {line.split(",")[0] for line in references.splitlines()}
        assert len(cited) == count and "nan" not in paragraph.split()


def test_its_figures_are_those_of_the_code(toy_results):
    # The app cannot import these modules, so the paragraph repeats their constants.
    results = open_results(toy_results)
    default, paper = (methods_text(results, "mtoy0", name) for name in ("default", "paper"))
    window = f"({1000 * acoustics.WINDOW // acoustics.AUDIO_RATE} ms windows)"
    for phrase in (
        f"filtered at {tracks.CUTOFF_HZ:.0f} Hz",
        f"{inputs.CEPSTRA} mel-frequency cepstral coefficients {window}",
        f"{10 * inputs.FAR_OFFSETS.max()} ms to either side",
        f"false discovery rate of {variants.FALSE_DISCOVERY_RATE:.0%}",
        f"at least {variants.MIN_TOKENS} tokens",
        f"{CENTROIDS} K-means centroids",
    ):
        assert phrase in default
    for phrase in (
        f"{acoustics.CEPSTRA} mel-frequency cepstral coefficients {window} of 11",
        f"{features.KEPT_VARIANCE:.0%} of their variance",
        "8 full-covariance Gaussians",
        "at most 10 iterations",
        "in-sample",
    ):
        assert phrase in paper
