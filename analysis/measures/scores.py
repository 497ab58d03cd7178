"""How well densities describe the measured positions."""

from collections.abc import Mapping

import numpy as np

from analysis.arrays import Floats, Ints
from analysis.errors import TooLittleDataError
from analysis.measures.types import CoilDensities, Score
from analysis.signals.types import Frames


def score(densities: CoilDensities, measured: Floats) -> Score:
    """Over the rows of `measured`, (rows, 2) in mm, that are not NaN."""
    known = np.isfinite(measured).all(axis=1)
    errors = densities.mean[known] - measured[known]
    region = densities.region[known]
    return Score(
        frames=int(known.sum()),
        rmse=float(np.sqrt(np.mean(errors**2, dtype=np.float64))),
        log_density=float(np.mean(densities.log_density[known], dtype=np.float64)),
        inside_50=float(np.mean(region <= 0.5)),
        inside_90=float(np.mean(region <= 0.9)),
        multimodal=float(np.mean(densities.n_modes[known] > 1)),
    )


def score_coils(
    frames: Frames, densities: Mapping[str, CoilDensities], rows: Ints | None = None
) -> dict[str, Score]:
    """`score` for each coil. The densities cover `rows`, by default every row."""
    positions = frames.row_positions if rows is None else frames.row_positions[rows]
    scores = {}
    for coil, described in densities.items():
        measured = positions[:, frames.coils.index(coil)]
        if not np.isfinite(measured).all(axis=1).any():
            raise TooLittleDataError(
                f"Coil {coil} of {frames.speaker} was not measured in any of the frames that the "
                "model is scored on. Leave the coil out in corpus.toml, or try another --seed."
            )
        scores[coil] = score(described, measured)
    return scores
