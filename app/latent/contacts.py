"""The GTM's path through the contacts, in the shape in which the viewer takes measured EPG."""

from typing import TYPE_CHECKING

import numpy as np

from analysis.store import CONTACT_CELLS

if TYPE_CHECKING:
    from analysis.inference import HeardModes

TOUCHED = 0.5


def path_payload(modes: "HeardModes") -> dict[str, object]:
    """Nothing is touched in pauses, where `rank` is 0."""
    on, rank = np.zeros((modes.samples, 64), dtype=bool), np.zeros(modes.samples, dtype=int)
    spoken = modes.sample[modes.on_path]
    on[np.ix_(spoken, CONTACT_CELLS)] = modes.values[modes.on_path] > TOUCHED
    rank[spoken] = modes.rank[modes.on_path]
    rows = on.reshape(-1, 8, 8).sum(axis=2).T
    return {"rate": float(modes.rate), "on": on, "rows": rows, "rank": rank, "predicted": True}
