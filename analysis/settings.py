"""Everything that a user can choose about an analysis. Stored with its results."""

from dataclasses import dataclass
from typing import Literal

CleaningMethod = Literal["full", "drift"]


@dataclass(frozen=True)
class DefaultSettings:
    name: Literal["default"] = "default"
    seed: int = 0


@dataclass(frozen=True)
class PaperSettings:
    name: Literal["paper"] = "paper"
    seed: int = 0
    restarts: int = 1
    components: int = 128
    iterations: int = 100
    context_frames: int = 11
    first_rise: bool = False  # stop merging at the bound's first rise, as the paper does
    surrogate: bool = False  # also fit a unimodal surrogate, to see how many modes are invented


@dataclass(frozen=True)
class LatentSettings:
    name: Literal["latent"] = "latent"
    seed: int = 0
    factors: int | None = 9  # None chooses by cross-validation
    grid: int = 20
    noise: Literal["isotropic", "diagonal"] = "isotropic"
    random_split: bool = False  # the paper's 80/20 split of frames, which is optimistic


CoilSettings = DefaultSettings | PaperSettings
Settings = DefaultSettings | PaperSettings | LatentSettings
SETTINGS: dict[str, type[Settings]] = {
    kind.name: kind for kind in (DefaultSettings, PaperSettings, LatentSettings)
}
