"""The numbers behind each verdict of the Checks page."""

from collections.abc import Callable

import numpy as np

from analysis.store import Floats, Ints, Score
from app import widgets as w
from app.glossary import HINTS
from app.table import Column, Table
from app.view import View

_COUNTS = {"1": "1", "2": "2", "3up": "3 or more"}


class ByCoil:
    """Columns with a row for each chosen coil and, with `total`, one for all coils."""

    def __init__(self, view: View, *, total: bool = False) -> None:
        self.view = view
        self.names = [*view.coils, *([w.ALL_COILS] if total else [])]
        self.indices = [*map(view.frames.coils.index, view.coils), *([-1] if total else [])]
        self.coils = w.coil_column(self.names, view.frames.coils)

    def links(self, **search: str) -> Callable[[int], str]:
        def link(row: int) -> str:
            coils = [self.names[row]] if self.indices[row] >= 0 else None
            return self.view.frames_link(coils=coils, phones=None, **search)

        return link

    def column(
        self, name: str, heading: str, values: Floats | Ints, spec: str, hint: str, **search: str
    ) -> Column:
        return Column(name, heading, values[self.indices], spec, HINTS[hint], self.links(**search))


def scores(view: View) -> Table:
    found, rows = view.analysed.scores, ByCoil(view)
    models = {"held_out": (found.held_out, ""), "linear": (found.linear, "linear")}
    if found.in_sample:
        models["in_sample"] = (found.in_sample, "in-sample")
    # Frames show the in-sample densities where there are any, so only those scores lead to them.
    shown = "in_sample" if found.in_sample else "held_out"

    def columns(field: str, heading: str, spec: str, hint: str, **search: str) -> list[Column]:
        def values(by_coil: dict[str, Score]) -> list[float]:
            return [getattr(by_coil[coil], field) for coil in view.coils]

        return [
            Column(
                f"{model}_{field}",
                qualifier or heading,
                values(by_coil),
                spec,
                f"{HINTS[hint]} {HINTS[f'model_{model}']}",
                rows.links(**search) if model == shown else None,
            )
            for model, (by_coil, qualifier) in models.items()
        ]

    return [
        rows.coils,
        *columns("rmse", "RMSE (mm)", ".2f", "rmse"),
        *columns("log_density", "Log density (nats)", ".2f", "log_density"),
        *columns("inside_50", "In 50% region", ".1%", "inside", sort="region"),
        *columns("inside_90", "In 90% region", ".1%", "inside", position="inside"),
    ]


def calibration(view: View) -> Table:
    check, rows = view.analysed.checks.calibration, ByCoil(view)
    return [
        Column("coil", None, [coil for coil in view.coils for _ in check.nominal]),
        Column("region_mass", None, np.tile(check.nominal, len(view.coils))),
        Column("inside", None, check.observed[rows.indices].ravel()),
    ]


def surrogate(view: View) -> Table:
    check, rows = view.analysed.checks.surrogate, ByCoil(view, total=True)
    return [
        rows.coils,
        rows.column("recorded", "Recorded", check.real, ".2%", "multimodal", modes="several"),
        Column("surrogate", "Surrogate", check.surrogate[rows.indices], ".2%", HINTS["surrogate"]),
    ]


def time_spread(view: View) -> Table:
    check, rows = view.analysed.checks.time_spread, ByCoil(view)
    return [
        rows.coils,
        Column("frames", "Examined", check.frames[rows.indices], ",", HINTS["examined"]),
        rows.column(
            "time_spread", "Spread (0–1)", check.entropy, ".2f", "time_spread", modes="several"
        ),
        Column("shuffled", "Shuffled", check.chance[rows.indices], ".2f", HINTS["shuffled"]),
    ]


def shared_phone(view: View) -> Table:
    check, rows = view.analysed.checks.shared_phone, ByCoil(view)
    return [
        rows.coils,
        Column("frames", "Examined", check.frames[rows.indices], ",", HINTS["examined"]),
        rows.column(
            "any_of_ten", "Any of 10", check.any_of_ten, ".0%", "any_of_ten", modes="several"
        ),
        rows.column(
            "first_three", "Nearest 3", check.first_three, ".0%", "first_three", modes="several"
        ),
    ]


def phone_accuracy(view: View) -> Table:
    check = view.analysed.checks.phone_accuracy
    return [
        Column("frames", "Frames", [check.frames], ",", HINTS["voted"]),
        Column("neighbours", "Neighbours", [check.neighbours], ",", HINTS["neighbours"]),
        Column("accuracy", "Correct", [check.accuracy], ".1%", HINTS["accuracy"]),
        Column("chance", "Chance", [check.chance], ".1%", HINTS["chance"]),
    ]


def unique_error(view: View) -> Table:
    check, rows = view.analysed.checks.unique_error, ByCoil(view, total=True)
    return [
        rows.coils,
        rows.column("all_frames", "All (mm)", check.all_frames, ".2f", "rmse"),
        rows.column("one_mode", "One mode", check.unique, ".2f", "rmse", modes="1"),
        rows.column("several_modes", "Several", check.multimodal, ".2f", "rmse", modes="several"),
        rows.column(
            "nearest_mode", "Nearest", check.nearest_mode, ".2f", "nearest_mode", modes="several"
        ),
    ]


def count_agreement(view: View) -> Table:
    counts, keys = view.analysed.checks.count_agreement.table, list(_COUNTS)

    def column(index: int, peaks: str) -> Column:
        def link(row: int) -> str:
            return view.frames_link(coils=None, phones=None, merged=keys[row], peaks=peaks)

        heading = f"{_COUNTS[peaks]} peak{'s' if index else ''}"
        return Column(f"peaks_{peaks}", heading, counts[:, index], ",", HINTS["peaks"], link)

    merged = Column("merge_count", "Merge count", list(_COUNTS.values()), hint=HINTS["merged"])
    return [merged, *(column(index, peaks) for index, peaks in enumerate(keys))]


TABLES: dict[str, Callable[[View], Table]] = {
    build.__name__: build
    for build in (
        scores,
        calibration,
        surrogate,
        time_spread,
        shared_phone,
        phone_accuracy,
        unique_error,
        count_agreement,
    )
}
