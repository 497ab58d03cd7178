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
    "matching": "How many of the token's frames meet the conditions. The row describes and opens "
    "the one nearest to the token's middle.",
    "second_weight": "The probability of the second heaviest mode.",
    "apart": "The distance between the two heaviest modes.",
    "multimodal_frames": "Frames in which the sound leaves the coil more than one mode.",
    "importance": "How much each coil helps an SVM to tell this phone from all others. The number "
    "is its rank, and the shade its heavier channel's share of the SVM's weight.",
    "residual": "Each point is a token's mean over its middle half. Taking away what the sound "
    "predicts leaves the variation that cannot be heard.",
    "context_share": "Of the tokens with this neighbour, the share that are of this variant.",
    "model_held_out": "This column is the analysis, on utterances that it had not seen.",
    "model_linear": "This column is linear regression, held out in the same way.",
    "model_in_sample": "This column is the analysis, on the frames that it was fitted to.",
    "examined": "The multimodal frames that this check examined.",
    "time_spread": "1 when a frame's modes are all used throughout the session; 0 when each "
    "belongs to its own part of it, as after a coil has moved.",
    "shuffled": "The same spread with the utterances in random order: the most to expect.",
    "any_of_ten": "The share of frames in which every mode has the frame's phone among its ten "
    "nearest recorded tokens.",
    "first_three": "The share of frames in which every mode's three nearest recorded tokens all "
    "have the frame's phone.",
    "voted": "The frames whose phone was put to the vote.",
    "neighbours": "How many acoustically nearest frames vote on each frame's phone.",
    "accuracy": "The share of frames whose phone wins the vote.",
    "chance": "The share that always answering the commonest phone would get right.",
    "nearest_mode": "RMSE in mm in frames with several modes, from the mode nearest to the "
    "measured position instead of from the mean.",
    "merged": "The number of components left where merging them brings the entropy bound lowest.",
    "peaks": "Frames of all coils, by the number of local maxima of their density.",
    "synthetic": "This speaker is synthetic. It shows how the tool works, and nothing about "
    "human speech.",
    "in_sample": "The model was fitted to the very frames shown, as in the 2012 paper, so its "
    "densities are too confident.",
    "default": "Each frame's density comes from a model that never saw its utterance.",
    "paper": "The recipe of Ananthakrishnan, Engwall and Neiberg (2012), fitted in-sample.",
}
