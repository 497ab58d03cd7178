"""What an articulograph and an artificial palate would record of the synthesiser's surfaces."""

import numpy as np
import vocaltractlab_cython as vtl
from scipy.interpolate import PchipInterpolator, make_interp_spline

from analysis.arrays import Bools, Floats
from tools.demo.voice import Speech

COILS = ("LJ", "UL", "LL", "TT", "TB", "TD", "V")
BEHIND_THE_TIP = (0.8, 2.6, 4.4)  # cm along the tongue, for TT, TB and TD
COIL_HEIGHT = 0.15  # cm from the tongue's surface to a coil's centre
INCISOR = np.array([5.3, -0.65])  # the edge of the upper incisors, our origin

# Indices into the synthesiser's outlines and surfaces.
TIP_RIB, MIDLINE = 32, 5
VELUM, UPPER_LIP, LOWER_GUM, LOWER_LIP = 10, 33, 22, 27
PALATE_POINTS = [24, 20, 19, 18, 17, 16, 15, 13]
PALATE_SURFACE, HARD_PALATE_RIBS = 2, slice(14, 23)

# The artificial palate, in cm: each row's place and half width, and each column's share of that.
ROW_X = np.array([4.7, 4.4, 4.05, 3.6, 3.0, 2.3, 1.5, 0.6])
ROW_HALF_WIDTH = np.array([0.8, 0.85, 1.0, 1.15, 1.25, 1.3, 1.3, 1.3])
COLUMNS = np.linspace(-1, 1, 8)
# The gap at which an electrode fires. Unlike a real tongue, the model's does not spread sideways.
REACH = np.array([0.6, 0.32, 0.17, 0.11, 0.11, 0.17, 0.32, 0.6]) + np.array(
    [[0.05], [0], [0], [0], [0], [0], [0.04], [0.2]]
)


def _millimetres(points: Floats) -> Floats:
    return np.asarray((points - INCISOR) * [-10, 10])


def coil_tracks(speech: Speech) -> Floats:
    """(samples, coils, 2) mm, x towards the back, y up."""
    tongue = []
    for line in speech.tongue[:, TIP_RIB::-1, MIDLINE, :2]:
        along = np.append(0, np.cumsum(np.linalg.norm(np.diff(line, axis=0), axis=1)))
        tongue.append([np.interp(BEHIND_THE_TIP, along, axis) for axis in line.T])
    upper, lower = speech.upper, speech.lower
    on_tongue = np.swapaxes(tongue, 1, 2) + np.array([0, COIL_HEIGHT])
    front = np.stack([lower[:, LOWER_GUM], upper[:, UPPER_LIP], lower[:, LOWER_LIP]], axis=1)
    return _millimetres(np.hstack([front, on_tongue, upper[:, [VELUM]]]))


def palate_trace(speeches: list[Speech]) -> Floats:
    """(points, 2) mm, front to back, with the velum raised."""
    outline = _millimetres(np.vstack([speech.upper[:, PALATE_POINTS] for speech in speeches]))
    x, y = np.quantile(outline, 0.8, axis=0).T
    dense = np.linspace(x[0], x[-1], 40)
    return np.column_stack([dense, PchipInterpolator(x, y)(dense)])


def _electrodes() -> Floats:
    """(8, 8, 3) on the synthesiser's hard palate."""
    ribs = vtl.get_surface_vertices(vtl.get_shape("i", "tract"), PALATE_SURFACE)[HARD_PALATE_RIBS]
    electrodes = np.empty((8, 8, 3))
    for row, column in np.ndindex(8, 8):
        z = ROW_HALF_WIDTH[row] * COLUMNS[column]
        heights = [np.interp(-abs(z), rib[:, 2], rib[:, 1]) for rib in ribs]
        electrodes[row, column] = ROW_X[row], np.interp(ROW_X[row], ribs[:, 0, 0], heights), z
    return electrodes


def contacts(speech: Speech, reach: Floats) -> Bools:
    """(samples, 8, 8), front row first. `reach` scales REACH, for each sample and electrode."""
    ribs = speech.tongue[:, 12 : TIP_RIB + 2]
    steps = np.arange(ribs.shape[1])
    surface = make_interp_spline(steps, ribs, k=1, axis=1)(np.arange(0, steps[-1], 0.2))
    on = np.empty((len(ribs), 8, 8), dtype=bool)
    for (row, column), (x, y, z) in zip(
        np.ndindex(8, 8), _electrodes().reshape(-1, 3), strict=True
    ):
        nearest = np.abs(surface[..., 2] - z).argmin(axis=2)
        line = np.take_along_axis(surface, nearest[..., None, None], axis=2)[:, :, 0]
        gap = np.hypot(line[..., 0] - x, np.maximum(y - line[..., 1], 0)).min(axis=1)
        on[:, row, column] = gap < REACH[row, column] * reach[:, row, column]
    on[:, 0, [0, 7]] = False
    return on
