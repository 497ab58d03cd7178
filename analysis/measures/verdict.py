"""The conclusion of a check or a test, ready to show."""

from dataclasses import dataclass
from typing import Literal

Outcome = Literal["pass", "caution", "fail", "untested"]


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    text: str  # plain text, a sentence or two, with the figures that decided it


def graded(
    score: float,
    *,
    passing: tuple[float, str],
    caution: tuple[float, str],
    failing: str,
    figures: str,
) -> Verdict:
    """The best verdict whose threshold the score reaches, followed by the figures."""
    if score >= passing[0]:
        return Verdict("pass", f"{passing[1]} {figures}")
    if score >= caution[0]:
        return Verdict("caution", f"{caution[1]} {figures}")
    return Verdict("fail", f"{failing} {figures}")
