"""How far an analysis can be believed. Axes follow `Frames.coils`; NaN is "not measured"."""

from dataclasses import dataclass

from analysis.arrays import Floats, Ints
from analysis.measures.phone_types import Tables
from analysis.measures.verdict import Verdict

MODE_NEIGHBOURS = 10
SWEEP_COMPONENTS = (8, 16, 32, 64, 128)
SWEEP_CONTEXTS_MS = (45, 65, 85, 105, 125)


@dataclass(frozen=True)
class TimeSpread:
    """Are a frame's modes used throughout the session (1), or each in its own part of it (0)?"""

    frames: Ints  # (coils,) multimodal frames examined
    entropy: Floats  # (coils,)
    chance: Floats  # (coils,) the same with the utterances in random order
    verdict: Verdict


@dataclass(frozen=True)
class ModePhones:
    """The phones of the MODE_NEIGHBOURS like-sounding frames nearest to each mode of one coil.

    Arrays follow the components of `CoilDensities.modes`, so row r has the entries
    `modes.offsets[r]:modes.offsets[r + 1]`. Both are -1 in a row with one mode or no label.
    """

    same: Ints  # how many of the neighbours have the frame's phone
    commonest: Ints  # their commonest phone, an index into Frames.phones; -1 if there are none


@dataclass(frozen=True)
class SharedPhone:
    """Are the modes two ways to say one phone, or two phones that sound alike?"""

    by_mode: dict[str, ModePhones]  # by coil; empty without labels
    frames: Ints  # (coils,) multimodal frames examined
    any_of_ten: Floats  # (coils,) share in which every mode has a neighbour of the frame's phone
    first_three: Floats  # (coils,) share in which every mode's nearest three all have it
    verdict: Verdict


@dataclass(frozen=True)
class PhoneAccuracy:
    """How well the acoustics alone tell phones apart, by a vote of the nearest frames."""

    frames: int
    neighbours: int
    accuracy: float | None
    chance: float | None  # of always answering the commonest phone
    verdict: Verdict


@dataclass(frozen=True)
class UniqueError:
    """RMSE of the conditional mean, in mm per axis. Each is (coils + 1,): the last is all coils."""

    all_frames: Floats
    unique: Floats  # frames with one mode
    multimodal: Floats
    nearest_mode: Floats  # multimodal frames again, taking the mode nearest to the measurement
    verdict: Verdict


@dataclass(frozen=True)
class CountAgreement:
    """Mode counts by merging, against the density's peaks."""

    agreement: Floats  # (coils,) share of the frames in which the two are equal
    table: Ints  # (3, 3) frames of all coils by [merge count, peaks], each 1, 2, 3 or more
    verdict: Verdict


@dataclass(frozen=True)
class Calibration:
    nominal: Floats  # (levels,) mass of the region, 0 to 1
    observed: Floats  # (coils, levels) share of the measured positions inside it
    in_sample: bool  # the model was fitted to these very frames
    verdict: Verdict


@dataclass(frozen=True)
class SurrogateRate:
    """Shares of multimodal frames, each (coils + 1,): the last is all coils."""

    real: Floats
    surrogate: Floats  # NaN if the surrogate was not analysed
    verdict: Verdict


@dataclass(frozen=True)
class Checks:
    tables: Tables  # here because Tables 1 and 2 need no labels
    calibration: Calibration
    surrogate: SurrogateRate
    time_spread: TimeSpread
    shared_phone: SharedPhone
    phone_accuracy: PhoneAccuracy
    unique_error: UniqueError
    count_agreement: CountAgreement


@dataclass(frozen=True)
class Sweep:
    """The `paper` analysis at each value of one setting."""

    values: Ints  # (steps,) components, or ms of context
    tables: tuple[Tables, ...]  # one for each value
    rmse: Floats  # (steps,) mm per axis, all coils, in-sample
    verdict: Verdict


@dataclass(frozen=True)
class Sweeps:
    components: Sweep
    context: Sweep
