"""The only code that knows the results format, and the app's door to the analysis."""

from analysis.arrays import Bools, Floats, Ints
from analysis.corpus.types import (
    COIL_NAMES,
    CONSONANT_CLASSES,
    TONGUE_COILS,
    VOWEL_CLASSES,
    Phone,
    PhoneClass,
    Problem,
)
from analysis.errors import PolytractError, ResultsError
from analysis.measures.types import (
    MIN_MODE_MASS,
    REGION_MASSES,
    CoilDensities,
    Context,
    PairEvidence,
    Score,
    Scores,
    TokenEvidence,
)
from analysis.mixtures.types import Mixtures
from analysis.signals.types import FRAME_RATE, Frames, Take
from analysis.store.layout import MANIFEST
from analysis.store.results import Results, SpeakerResults, open_results
from analysis.store.types import CoilAnalysis
