"""Whether coils sit where a mouth could hold them, and which setting would put them there."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, pairwise, product

import numpy as np

from analysis.arrays import Floats
from analysis.corpus.config import MILLIMETRES, ArticulationConfig
from analysis.corpus.types import TONGUE_COILS, Problem

Places = Mapping[str, Floats]  # each coil's usual (x, y)

_BACK, _UP = 0, 1
# The second coil is at least this many mm behind, or above, the first. The margins allow for a
# head that is tilted and for tongue coils that are glued close together.
_ORDER = (
    *((lip, "TT", _BACK, 3) for lip in ("UL", "LL")),
    *((lip, coil, _BACK, 10) for lip in ("UL", "LL") for coil in ("TB", "TD", "TR", "V")),
    *(("LJ", coil, _BACK, 3) for coil in ("TB", "TD", "TR", "V")),
    *((front, back, _BACK, -1) for front, back in combinations(TONGUE_COILS, 2)),
    *((coil, "V", _BACK, 0) for coil in ("TT", "TB")),
    *((coil, "UL", _UP, 5) for coil in ("LL", "LJ")),
    *((coil, "TT", _UP, -3) for coil in ("LL", "LJ")),
)
_CHIN_MM = 12  # a jaw coil this far below the lip is on the chin, and may be in front of it
_USUAL_MOVEMENT_MM = 6.0  # deviation of the liveliest coil
_MOVEMENT_MM = (1.6, 20.0)
_LEAST_SPAN_MM = 12.0
_FARTHEST_NEIGHBOUR_MM = 70.0
_STILL_MM = 0.4
_PALATE_REACH_MM = 30.0
_APART_MM = 8.0  # nearer than this, coils can take each other's place by speaking
_OVERRULE = "If the positions are right as they are, set articulation.check_geometry = false."


def places_and_movement(tracks: Sequence[Floats]) -> tuple[Floats, Floats]:
    """From utterances of (samples, coils, axes): each coil's usual place, and its deviation."""
    places = np.full(tracks[0].shape[1:], np.nan)
    movement = np.full(len(places), np.nan)
    for coil in range(len(places)):
        valid = [xy[~np.isnan(xy[:, coil, 0]), coil] for xy in tracks]
        if valid := [xy for xy in valid if len(xy)]:
            places[coil] = np.median([np.median(xy, axis=0) for xy in valid], axis=0)
            # Quantiles, so that a few wild samples do not pass for movement.
            ranges = [np.ptp(np.quantile(xy, [0.05, 0.95], axis=0), axis=0) for xy in valid]
            movement[coil] = np.median(np.linalg.norm(ranges, axis=1)) / 3.3
    return places, movement


def unit_error(places: Floats, movement: Floats) -> float:
    """The power of ten that would give these coils a mouth's size; 1 if they have it."""
    liveliest = float(movement.max())
    span = float(np.linalg.norm(np.ptp(places, axis=0)))
    least = _MOVEMENT_MM[0] if len(places) > 1 else _MOVEMENT_MM[0] / 2  # a lip alone moves little
    too_small = 0 < liveliest < least and span < _LEAST_SPAN_MM
    if too_small or liveliest > _MOVEMENT_MM[1]:
        return float(10.0 ** round(np.log10(_USUAL_MOVEMENT_MM / liveliest)))
    return 1.0


def unit_setting(millimetres: float) -> str | float:
    names = (name for name, size in MILLIMETRES.items() if np.isclose(size, millimetres))
    return next(names, float(f"{millimetres:.6g}"))


def misplaced(places: Places) -> list[tuple[str, str]]:
    """Each coil that breaks the order of a mouth, with a description."""
    rules = list(_ORDER)
    if {"LL", "LJ"} <= places.keys() and places["LL"][_UP] - places["LJ"][_UP] < _CHIN_MM:
        rules.append(("LL", "LJ", _BACK, -3))
    found = []
    for first, second, axis, least in rules:
        if first in places and second in places:
            distance = places[second][axis] - places[first][axis]
            if distance < least:
                side = (("in front of", "only {} behind"), ("below", "only {} above"))[axis]
                size = f"{abs(distance):.0f} mm"
                where = f"{size} {side[0]}" if distance < 0 else side[1].format(size)
                found.append((second, f"{second} is {where} {first}"))
    return found


def geometry_faults(
    tracks: Sequence[Floats], config: ArticulationConfig, plane: tuple[str, str] | None
) -> list[Problem]:
    """What makes these utterances, each (samples, coils, 2), impossible.

    `plane` is the `back` and `up` that all of the files' axes suggest, if they suggest any.
    """
    centres, movement = places_and_movement(tracks)
    seen = ~np.isnan(movement)
    coils = [coil for coil, present in zip(config.coils, seen, strict=True) if present]
    centres, movement = centres[seen], movement[seen]
    if (factor := unit_error(centres, movement)) != 1:
        setting = unit_setting(config.unit * factor)
        liveliest = float(f"{movement.max():.2g}")
        message = (
            f"The coils move by {liveliest:g} mm, where articulators move by about "
            f"{_USUAL_MOVEMENT_MM:g}, so the unit is wrong. Set articulation.unit = "
            f"{setting!r}. {_OVERRULE}"
        )
        return [Problem("unit", message.replace("'", '"'))]
    places = dict(zip(coils, centres, strict=True))
    sideways = {config.back[1], config.up[1]} - {direction[1] for direction in plane or ()}
    if plane and sideways:
        message = (
            f"The files' {min(sideways)} axis runs from side to side, so this is no midsagittal "
            f'view. Set articulation.back = "{plane[0]}" and articulation.up = "{plane[1]}".'
        )
        return [Problem("axis", f"{message} {_OVERRULE}")]
    moves = dict(zip(coils, movement, strict=True))
    strays = list(_strays(places, moves))
    if strays or not (wrong := misplaced(places)):
        return strays
    found = " and ".join(description for _, description in wrong[:2])
    # Swapped lips look like a flipped height, but the lower lip is the one that moves more.
    lips_swapped = moves.get("UL", 0) > moves.get("LL", np.inf)
    swaps = list(_swap_remedies(places, lips_swapped))
    axes = [] if swaps and lips_swapped else list(_axis_remedies(places, config))
    remedies = [*axes, *swaps] or [
        (
            "geometry",
            "Check articulation.back and articulation.up, which must leave out the sideways "
            "axis, and the channels in articulation.coils",
        )
    ]
    advice = ". Or: ".join(text for _, text in remedies[:2])
    kind = remedies[0][0]
    coil = wrong[0][0] if kind == "swapped" else None
    return [Problem(kind, f"{found}, as in no mouth. {advice}. {_OVERRULE}", coil=coil)]


def _strays(places: Places, movement: Mapping[str, float]) -> Iterator[Problem]:
    for coil, place in places.items():
        others = [np.linalg.norm(place - places[other]) for other in places if other != coil]
        if len(others) > 1 and min(others) > _FARTHEST_NEIGHBOUR_MM:
            finding = f"is {min(others):.0f} mm from the nearest other coil"
        elif coil in TONGUE_COILS and movement[coil] < min(_STILL_MM, max(movement.values()) / 8):
            finding = f"moves by only {movement[coil]:.2f} mm"
        else:
            continue
        message = (
            f"{coil} {finding}, so its channel is probably a reference or a spare sensor. "
            f"Correct or remove {coil} in articulation.coils. {_OVERRULE}"
        )
        yield Problem("geometry", message, coil=coil)


def _axis_remedies(places: Places, config: ArticulationConfig) -> Iterator[tuple[str, str]]:
    now = (config.back, config.up)
    for order, signs in product(([0, 1], [1, 0]), product((1, -1), repeat=2)):
        if not misplaced({coil: place[order] * signs for coil, place in places.items()}):
            directions = (
                now[axis] if sign > 0 else _opposite(now[axis])
                for axis, sign in zip(order, signs, strict=True)
            )
            changes = " and ".join(
                f'articulation.{key} = "{new}"'
                for key, new, old in zip(("back", "up"), directions, now, strict=True)
                if new != old
            )
            cause = "An axis is flipped" if order == [0, 1] else "The axes are exchanged"
            yield "axis", f"{cause}: set {changes}"
            return


def _opposite(direction: str) -> str:
    return ("+" if direction[0] == "-" else "-") + direction[1]


def _swap_remedies(places: Places, lips_swapped: bool) -> Iterator[tuple[str, str]]:
    for one, other in combinations(places, 2):
        if {one, other} == {"UL", "LL"} and not lips_swapped and "LJ" not in places:
            continue
        if not misplaced({**places, one: places[other], other: places[one]}):
            advice = "exchange their channels in articulation.coils"
            yield "swapped", f"{one} and {other} are swapped: {advice}"


def misreading(places: Places, usual: Places) -> str | None:
    """What would bring one utterance's coils to the speaker's usual places, if they are off."""
    coils = [coil for coil in places if np.isfinite([places[coil], usual[coil]]).all()]
    if len(coils) < 2:
        return None
    own, wanted = (np.array([each[coil] for coil in coils]) for each in (places, usual))
    spans = [float(np.linalg.norm(np.ptp(xy, axis=0))) for xy in (own, wanted)]
    changes = {}
    if min(spans) > 0 and (factor := 10.0 ** round(np.log10(spans[1] / spans[0]))) != 1:
        changes["it is in another unit"] = own * factor
    if misplaced(dict(zip(coils, own, strict=True))):
        changes["its front-back axis is flipped"] = own * [-1, 1]
        changes["its vertical axis is flipped"] = own * [1, -1]
        changes["both its axes are flipped"] = -own
    for cause, changed in changes.items():
        if np.linalg.norm(changed - wanted) < np.linalg.norm(own - wanted) / 3:
            return cause
    for one, other in combinations(range(len(coils)), 2):
        apart = np.linalg.norm(wanted[one] - wanted[other])
        crossed = np.linalg.norm(own[[one, other]] - wanted[[other, one]], axis=1).max()
        if apart > _APART_MM and crossed < apart / 2:
            return f"{coils[one]} and {coils[other]} are swapped"
    return None


def likeliest_axes(places: Places, axes: str) -> tuple[str, str] | None:
    """`back` and `up` for coils placed in a file's own axes, if their order leaves no doubt."""
    tongue = [places[coil] for coil in TONGUE_COILS if coil in places]
    lips = [places[coil] for coil in ("UL", "LL") if coil in places]
    lower = [places[coil] for coil in ("LL", "LJ") if coil in places]
    upper = [places["UL"]] if "UL" in places else tongue[:1]
    chain = [*([np.mean(lips, axis=0)] if lips else []), *tongue]
    if len(chain) < 2 or not lower or not upper:
        return None
    backwards = np.sum([second - first for first, second in pairwise(chain)], axis=0)
    upwards = upper[0] - np.mean(lower, axis=0)
    back = int(np.argmax(abs(backwards)))
    upwards[back] = 0
    up = int(np.argmax(abs(upwards)))
    signs = np.sign([backwards[back], upwards[up]])
    if back == up or misplaced({coil: at[[back, up]] * signs for coil, at in places.items()}):
        return None
    return "+-"[int(signs[0] < 0)] + axes[back], "+-"[int(signs[1] < 0)] + axes[up]


def palate_misfit(palate: Floats, tracks: Sequence[Floats], coils: Sequence[str]) -> str | None:
    """Why this trace cannot be the roof over these tongue coils."""
    places, _ = places_and_movement(tracks)
    tongue = places[[coil in TONGUE_COILS for coil in coils] & ~np.isnan(places[:, 0])]
    if not len(tongue):
        return None
    length = float(np.linalg.norm(np.ptp(palate, axis=0)))
    offsets = palate - tongue[:, None]
    distances = np.linalg.norm(offsets, axis=2)
    if not _LEAST_SPAN_MM < length < 200:
        return f"is {length:.3g} mm long"
    if distances.min() > _PALATE_REACH_MM:
        return f"is {distances.min():.0f} mm from the tongue"
    if offsets[..., _UP].max(axis=1).mean() < 0:
        return "lies below the tongue"
    return None
