"""The conclusion of a check or a test, ready to show."""

from dataclasses import dataclass
from typing import Literal

Outcome = Literal["pass", "caution", "fail", "untested"]


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    text: str  # plain text, a sentence or two, with the figures that decided it
