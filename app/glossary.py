"""One sentence for each measure, shown on hover wherever it appears."""

HINTS = {
    "entropy": "How uncertain the coil's position is, given the sound: an upper bound in nats, "
    "with each channel standardised. Lower is more predictable.",
    "modes": "The separate places where the model expects the coil, given the sound.",
    "multimodal": "The share of frames in which the sound leaves the coil more than one mode.",
    "weight": "The probability that the coil is in this mode, given the sound.",
    "region": "The mass of the smallest predicted region that holds the measured position; "
    "near 100% the position is a surprise.",
    "frames": "Speech frames, one every 10 ms.",
    "tokens": "Recorded occurrences of a phone.",
    "nf": "How often this coil is multimodal in this phone, relative to what the coil and the "
    "phone are overall. 1 is as expected.",
    "n_xi": "The coil's entropy in this phone as a z-score, less the phone's mean over all "
    "coils. Below 0 is more predictable than the other coils.",
    "important": "The coil whose position best tells this phone from all others, by an SVM.",
    "cluster": "The K-means cluster in the nf–nΞ plane, numbered from the lowest nΞ.",
    "interval": "A 95% confidence interval, from resampling whole utterances.",
    "rmse": "Root mean squared distance from the predicted mean to the measured position, "
    "in mm per axis.",
    "log_density": "Mean log density of the measured positions, per mm². Higher is better.",
    "inside": "The share of measured positions inside the predicted region. An honest model's "
    "90% region holds 90%.",
    "surrogate": "The same analysis on this audio with coil tracks made to have one mode: "
    "every mode found there is false.",
    "verdict": "Discrete: the tokens fall into distinct variants. Continuous: they vary widely, "
    "without a gap. Absent: the sound predicts the coil as well as it usually does.",
    "q": "The false discovery rate at which this pair counts as having distinct variants, over "
    "all pairs of phone and coil.",
    "spread": "The tokens' widest deviation from what the sound predicts, over that of the "
    "coil's usual phone.",
    "separation": "The distance between the two commonest variants.",
    "synthetic": "This speaker is synthetic. It shows how the tool works, and nothing about "
    "human speech.",
    "in_sample": "The model was fitted to the very frames shown, as in the 2012 paper, so its "
    "densities are too confident. The score is on utterances that it had not seen.",
    "default": "Each frame's density comes from a model that never saw its utterance.",
    "paper": "The recipe of Ananthakrishnan, Engwall and Neiberg (2012), fitted in-sample.",
}
