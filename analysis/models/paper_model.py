"""The fitted `paper` model, as it is stored."""

from dataclasses import dataclass

from analysis.mixtures.types import Gaussians
from analysis.signals.types import Projection


@dataclass(frozen=True)
class PaperModel:
    projection: Projection
    joints: dict[str, Gaussians]  # by coil, over the projected acoustics and then x and y in mm
