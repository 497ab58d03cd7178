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
from analysis.measures.check_types import MODE_NEIGHBOURS, Checks, ModePhones, Sweep, Sweeps
from analysis.measures.latent_types import (
    ACOUSTIC_VARIABLES,
    CONTACT_CELLS,
    CONTACT_NAMES,
    ESTIMATORS,
    MODEL_NAMES,
    SPLITS,
    LatentAnalysis,
)
from analysis.measures.phone_types import (
    CLUSTER_COUNTS,
    PHONE_CLASS_KINDS,
    PHONE_CLASS_NAMES,
    Clustering,
    Contrast,
    PhoneMeasures,
    Tables,
)
from analysis.measures.published import PUBLISHED_TABLES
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
from analysis.measures.verdict import Verdict
from analysis.mixtures.types import Mixtures
from analysis.signals.types import FRAME_RATE, Frames, Take
from analysis.store.layout import MANIFEST
from analysis.store.results import Results, SpeakerResults, open_results
from analysis.store.types import CoilAnalysis
