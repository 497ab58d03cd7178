"""Teaches VocalTractLab's German speaker the vowels and approximants of English."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import vocaltractlab_cython as vtl
from scipy.optimize import least_squares
from scipy.signal import argrelmax

from analysis.arrays import Floats

PARAMETERS = [parameter["name"] for parameter in vtl.get_param_info("tract")]

# The speaker's own shape to start from, and the first three formants to reach, in Hz.
TARGETS = {
    "IY": ("i", (275, 2230, 2900)),
    "IH": ("I", (400, 1900, 2600)),
    "EY": ("E:", (450, 1950, 2600)),
    "EH": ("E", (560, 1720, 2480)),
    "AE": ("E", (680, 1640, 2420)),
    "AA": ("a", (700, 1130, 2480)),
    "AY": ("a", (700, 1270, 2450)),
    "AO": ("O", (590, 900, 2500)),
    "OW": ("O", (510, 1000, 2400)),
    "UH": ("U", (440, 1080, 2350)),
    "UW": ("u", (310, 1020, 2280)),
    "AH": ("6", (610, 1250, 2450)),
    "AX": ("@", (470, 1430, 2480)),
    "ER": ("tt-postalveolar-fricative(a)", (450, 1300, 1650)),
    "R": ("tt-postalveolar-fricative(a)", (350, 1100, 1480)),
    "W": ("u", (280, 660, 2300)),
    "Y": ("i", (240, 2200, 3000)),
    "L": ("O", (450, 880, 2600)),  # the tongue body of a dark l
}
# Where a rhotic starts from: tip raised behind the ridge, root retracted, lips rounded.
RHOTIC = {
    "JA": -3.5, "LP": 0.5, "LD": 0.6, "TCX": -0.2, "TCY": -1.7, "TTX": 2.9, "TTY": 0.8,
    "TBX": 1.8, "TBY": 0.2, "TS3": 0.0,
}  # fmt: skip
ADJUSTED = [PARAMETERS.index(name) for name in RHOTIC if name != "TS3"]
SPECTRUM_SIZE = 1024
NARROWEST = 0.25  # cm²: any tighter, and a vowel hisses


def formants(shape: Floats) -> Floats:
    spectrum = vtl.tract_state_to_transfer_function(shape, SPECTRUM_SIZE)["magnitude_spectrum"]
    level = np.log(spectrum[1:])
    peaks = argrelmax(level)[0][:3]
    left, top, right = level[peaks - 1], level[peaks], level[peaks + 1]
    bins = 1 + peaks + (left - right) / (2 * (left - 2 * top + right))
    return np.asarray(bins * vtl.get_constants()["sr_audio"] / SPECTRUM_SIZE)


def english_shape(phone: str) -> Floats:
    """The least change to the starting shape that gives the phone's formants."""
    nearest, wanted = TARGETS[phone]
    start: Floats = vtl.get_shape(nearest, "tract")
    if phone in ("R", "ER"):
        start[[PARAMETERS.index(name) for name in RHOTIC]] = list(RHOTIC.values())

    def moved(change: Floats) -> Floats:
        shape = start.copy()
        shape[ADJUSTED] += change - 1
        return shape

    def misfit(change: Floats) -> Floats:
        shape = moved(change)
        narrowest = vtl.tract_state_to_tube_state(shape)["tube_area"][4:].min()
        off = np.log(formants(shape) / wanted) * [1, 1.5, 1]
        return np.concatenate([off, 0.05 * (change - 1), [max(NARROWEST - narrowest, 0)]])

    # Changes are counted from 1, since the solver's difference step is relative.
    ones = np.ones(len(ADJUSTED))
    fit = least_squares(misfit, ones, diff_step=0.03 * ones, x_scale=0.2, max_nfev=15)
    return moved(fit.x)


def write_english_speaker(path: Path) -> None:
    speaker = ElementTree.parse(vtl.speaker_path())
    [shapes] = speaker.findall("vocal_tract_model/shapes")
    for phone in TARGETS:
        shape = ElementTree.SubElement(shapes, "shape", name=f"en-{phone}")
        for name, value in zip(PARAMETERS, english_shape(phone), strict=True):
            ElementTree.SubElement(shape, "param", name=name, value=f"{value:.4f}")
    speaker.write(path)
