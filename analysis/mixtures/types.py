"""The type that every model produces and every measure consumes."""

from dataclasses import dataclass

import numpy as np

from analysis.arrays import Floats, Ints


@dataclass(frozen=True)
class Mixtures:
    """A batch of Gaussian mixtures, one per frame, each with its own number of components.

    Mixture i owns the components `offsets[i]:offsets[i + 1]`. Components point into a table of
    covariances, so that many can share one.
    """

    offsets: Ints  # (mixtures + 1,)
    weights: Floats  # (components,)
    means: Floats  # (components, d)
    covariances: Floats  # (shapes, d, d), or (shapes, d) when diagonal
    shape: Ints  # (components,) index into covariances

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def counts(self) -> Ints:
        return np.diff(self.offsets)

    @property
    def diagonal(self) -> bool:
        return self.covariances.ndim == 2

    @property
    def owner(self) -> Ints:
        """(components,) the mixture that each component belongs to."""
        return np.repeat(np.arange(len(self)), self.counts)

    @property
    def planar_covariances(self) -> Floats:
        """(shapes, 3) the xx, xy and yy entries of two-dimensional covariances."""
        if self.means.shape[1] != 2:
            raise ValueError(f"Expected two dimensions, not {self.means.shape[1]}.")
        table = np.asarray(self.covariances, dtype=np.float64)
        if self.diagonal:
            return np.insert(table, 1, 0, axis=1)
        return np.ascontiguousarray(table[:, [0, 0, 1], [0, 1, 1]])

    def take(self, rows: Ints) -> "Mixtures":
        """The mixtures at `rows`, in that order, with only the covariances that they use."""
        counts = self.offsets[rows + 1] - self.offsets[rows]
        offsets = np.concatenate([[0], np.cumsum(counts)])
        kept = np.arange(offsets[-1]) + np.repeat(self.offsets[rows] - offsets[:-1], counts)
        used, shape = np.unique(self.shape[kept], return_inverse=True)
        return Mixtures(
            offsets, self.weights[kept], self.means[kept], self.covariances[used], shape
        )


@dataclass(frozen=True)
class Gaussians:
    """One mixture with full covariances, as EM fits it."""

    weights: Floats  # (K,)
    means: Floats  # (K, d)
    factors: Floats  # (K, d, d) Cholesky factors; unlike covariances, they survive rounding

    @property
    def covariances(self) -> Floats:
        factors = self.factors.astype(np.float64)
        return factors @ factors.mT
