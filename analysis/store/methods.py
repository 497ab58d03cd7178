"""A methods paragraph for one speaker's analysis, with its references."""

from analysis.measures.latent_types import ACOUSTIC_VARIABLES, CONTACT_CELLS, SPLITS
from analysis.measures.phone_types import CLUSTER_COUNTS, CONFIDENCE, RESAMPLES
from analysis.measures.types import MIN_MODE_MASS
from analysis.models.default.types import SHOWN
from analysis.models.folds import utterance_folds
from analysis.models.paper_model import PaperModel
from analysis.settings import PaperSettings
from analysis.signals.types import FRAME_RATE
from analysis.store.layout import RECORDINGS
from analysis.store.results import Results, SpeakerResults
from analysis.store.types import CoilAnalysis

CLEANING = {
    "full": "Drop-outs, spikes and implausible positions were repaired or masked, and drift, "
    "re-attached coils and head movement between utterances were corrected where found.",
    "drift": "Drift was removed by subtracting the utterances' mean positions, smoothed over "
    "recording order.",
}
REFERENCES = {
    "Ananthakrishnan et al., 2012": (
        "Ananthakrishnan, G., Engwall, O., & Neiberg, D. (2012). Exploring the predictability of "
        "non-unique acoustic-to-articulatory mappings. IEEE Transactions on Audio, Speech, and "
        "Language Processing, 20(10), 2672–2682. doi:10.1109/TASL.2012.2210876"
    ),
    "Carreira-Perpiñán & Renals, 1999": (
        "Carreira-Perpiñán, M. Á., & Renals, S. (1999). A latent variable modelling approach to "
        "the acoustic-to-articulatory mapping problem. In Proc. 14th International Congress of "
        "Phonetic Sciences, San Francisco."
    ),
    "Huber et al., 2008": (
        "Huber, M. F., Bailey, T., Durrant-Whyte, H., & Hanebeck, U. D. (2008). On entropy "
        "approximation for Gaussian mixture random vectors. In Proc. Multisensor Fusion and "
        "Integration for Intelligent Systems, Seoul, 181–188."
    ),
    "Runnalls, 2007": (
        "Runnalls, A. (2007). Kullback-Leibler approach to Gaussian mixture reduction. IEEE "
        "Transactions on Aerospace and Electronic Systems, 43(3), 989–999."
    ),
    "Youn, 2002": (
        "Youn, E. S. (2002). Feature selection in support vector machines. M.S. thesis, "
        "University of Florida, Gainesville."
    ),
}


def methods_text(results: Results, speaker_name: str, analysis_name: str) -> str:
    """Plain text: the paragraph, then one reference per line."""
    speaker = results.speakers[speaker_name]
    provenance = speaker.provenance(analysis_name)
    opening = (
        f"We used the analysis “{analysis_name}” of Polytract {provenance.packages['polytract']}, "
        f"with seed {provenance.settings['seed']}."
    )
    if analysis_name == "latent":
        return _with_references(f"{opening} {_latent_models(speaker)}")
    analysis = speaker.analysis(analysis_name)
    settings = analysis.settings
    paragraph = " ".join(
        [
            opening,
            _data(speaker),
            _paper_model(speaker, settings)
            if isinstance(settings, PaperSettings)
            else _default_model(speaker, settings.seed),
            *_measures(analysis),
        ]
    )
    return _with_references(paragraph)


def _with_references(paragraph: str) -> str:
    cited = [reference for citation, reference in REFERENCES.items() if citation in paragraph]
    return "\n".join([paragraph, "", "References", *cited, ""])


def _recordings(speaker: SpeakerResults) -> str:
    kind = "synthetic utterances (not real speech)" if speaker.synthetic else "utterances"
    return (
        f"The data were {len(speaker.frames.takes):,} {kind} of speaker {speaker.name} in the "
        f"corpus {speaker.corpus}"
    )


def _data(speaker: SpeakerResults) -> str:
    frames = speaker.frames
    rows = len(frames.speech_frames)
    pauses = "according to the phone labels" if frames.phones else "by their energy"
    return (
        f"{_recordings(speaker)}, with the midsagittal positions of the coils "
        f"{', '.join(frames.coils)}. "
        f"Pauses were excluded {pauses}, leaving {rows:,} frames at {FRAME_RATE} Hz "
        f"({rows / FRAME_RATE / 60:.1f} min). Coil tracks were low-pass filtered at 20 Hz. "
        + CLEANING[speaker.provenance(RECORDINGS).settings["cleaning"]]
    )


def _default_model(speaker: SpeakerResults, seed: int) -> str:
    folds = utterance_folds(speaker.frames, seed).max() + 1
    sounds, raised = "acoustic classes", ""
    if speaker.frames.phones:
        sounds = f"phones and {sounds}"
        raised = (
            ", whose odds for a phone were raised until its variants were peaks wherever its "
            f"probability exceeded {SHOWN:.0%}"
        )
    return (
        "For each frame and coil, the density of the position given the audio alone was a "
        "Gaussian mixture. Its centre came from ridge regression on up to 24 mel-frequency "
        "cepstral coefficients (25 ms windows) sampled up to 200 ms to either side, on the frame's "
        "mel spectrum, and on random nonlinear functions of the cepstra. "
        "Its spread came from small neural networks fitted to "
        f"held-out residuals. Further modes were allowed only for {sounds} whose tokens' residuals "
        "fell into distinct variants, at a false discovery rate of 5%, and were weighted by an "
        f"acoustic classifier{raised}. Densities were cross-validated in {folds} folds, so that no "
        "frame's model saw any take of its text. A mode was a peak of the density with at least "
        f"{MIN_MODE_MASS:.0%} of its mass. Entropy was the lowest upper bound (Huber et al., 2008) "
        "reached while merging components in pairs (Runnalls, 2007), as proposed for this purpose "
        "(Ananthakrishnan et al., 2012), in nats with each channel standardised."
    )


def _paper_model(speaker: SpeakerResults, settings: PaperSettings) -> str:
    components = speaker.record(settings.name, "model", PaperModel).projection.axes.shape[1]
    starts = "one start" if settings.restarts == 1 else f"the best of {settings.restarts} starts"
    stop = "just before its first rise" if settings.first_rise else "at its lowest value"
    return (
        "Following the published recipe (Ananthakrishnan et al., 2012), 18 mel-frequency cepstral "
        f"coefficients (25 ms windows) of {settings.context_frames} consecutive frames were "
        f"reduced to the {components} principal components that held 98% of their variance. For "
        f"each coil, a mixture of {settings.components} full-covariance Gaussians was fitted to "
        f"these and the position by expectation-maximisation ({starts}, at most "
        f"{settings.iterations} iterations). It was conditioned on the frames it was fitted to, so "
        "the densities are in-sample. Each frame's components were merged in pairs (Runnalls, "
        f"2007), and an upper bound on the entropy (Huber et al., 2008) was taken {stop}, in nats "
        "with each channel standardised. The number of components there was the number of modes."
    )


def _latent_models(speaker: SpeakerResults) -> str:
    found, settings = speaker.latent, speaker.provenance("latent").settings
    samples, grid = found.samples, settings["grid"]
    articulation = (
        f"{len(CONTACT_CELLS)} EPG contacts"
        if samples.articulation == "epg"
        else f"the positions of the coils {', '.join(speaker.frames.coils)}"
    )
    chosen = ", both chosen by cross-validation" if found.choices else ""
    return (
        f"{_recordings(speaker)}. Each of {samples.speech.sum():,} speech samples, at "
        f"{samples.rate:g} Hz, joined {ACOUSTIC_VARIABLES - 1} perceptual linear prediction "
        f"cepstra and log energy with {articulation}. We fitted factor analysis with "
        f"{found.fa.loadings.shape[1]} factors and probabilistic PCA with "
        f"{found.pca.loadings.shape[1]}{chosen}, and a generative topographic mapping with a "
        f"{grid}×{grid} grid and {settings['noise']} noise (Carreira-Perpiñán & Renals, "
        "1999). Acoustics and articulation were each "
        f"reconstructed from the other's conditional density in {found.tested:,} samples. "
        f"{SPLITS[found.split]}"
    )


def _measures(analysis: CoilAnalysis) -> list[str]:
    sentences = []
    if analysis.phones is not None:
        sentences.append(
            "The frequency of multimodal frames (nf) and the mean entropy (nΞ) were normalised "
            f"across phones and coils, with {CONFIDENCE:.0%} percentile intervals from "
            f"{RESAMPLES:,} resamples of the utterances, and clustered by K-means (K = "
            f"{CLUSTER_COUNTS[0]} to {CLUSTER_COUNTS[-1]}). A phone's most important coil was that "
            "of the channel with the highest projection weight (Youn, 2002) in an RBF support "
            "vector machine that separated it from all other phones, each class reduced to at "
            "most 200 K-means centroids."
        )
    if analysis.tokens is not None:
        sentences.append(
            "Each phone and coil with at least 25 tokens was tested for distinct variants in the "
            "residuals of its tokens, at a false discovery rate of 5% over all pairs."
        )
    rates = analysis.checks.surrogate
    if rates.surrogate[-1] >= 0:
        sentences.append(
            f"The analysis called {rates.real[-1]:.2%} of the frames multimodal, averaged over "
            f"coils, and {rates.surrogate[-1]:.2%} in a surrogate of the corpus with one mode."
        )
    return sentences
