"""What is stored for one analysis of a speaker's coils."""

from dataclasses import dataclass

from analysis.measures.check_types import Checks
from analysis.measures.phone_types import PhoneMeasures
from analysis.measures.types import CoilDensities, Scores, TokenEvidence
from analysis.settings import CoilSettings


@dataclass(frozen=True)
class CoilAnalysis:
    settings: CoilSettings
    coils: dict[str, CoilDensities]
    scores: Scores
    phones: PhoneMeasures | None  # None without labels
    tokens: TokenEvidence | None
    checks: Checks

    @property
    def name(self) -> str:
        return self.settings.name

    @property
    def in_sample(self) -> bool:
        """Whether its densities come from a model that saw the frames they describe."""
        return self.scores.in_sample is not None
