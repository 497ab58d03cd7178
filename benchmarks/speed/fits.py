"""One library's EM from a given start. Prints its seconds and the mean log-likelihood reached.

The peers may live in another environment, so each function imports what it needs. Each sets its
library up, and returns what to time and how to score the result.
"""

import json
import sys
import time

import numpy as np


def polytract(points, weights, means, factors, floor, iterations):
    from scipy import special, stats

    from analysis.mixtures import em
    from analysis.mixtures.types import Gaussians

    def score(fit):
        # Not the fit's own figure, which leaves out the distances that it did not measure.
        parts = zip(*vars(fit.gaussians).values(), strict=True)
        scores = [
            np.log(weight)
            + stats.multivariate_normal.logpdf(points, mean, stats.Covariance.from_cholesky(factor))
            for weight, mean, factor in parts
        ]
        return special.logsumexp(scores, axis=0).mean()

    start = Gaussians(weights, means, factors)
    return lambda: em.fit(points, start, iterations=iterations, floor=floor), score


def scikit_learn(points, weights, means, factors, floor, iterations):
    from sklearn.mixture import GaussianMixture

    inverses = np.linalg.inv(factors)
    model = GaussianMixture(
        len(weights),
        tol=0,
        max_iter=iterations,
        reg_covar=floor,
        weights_init=_single(weights),
        means_init=_single(means),
        precisions_init=_single(inverses.mT @ inverses),
    )
    return lambda: model.fit(points), lambda fitted: fitted.score(points)


def gmmx(points, weights, means, factors, floor, iterations):
    import jax
    from gmmx import EMFitter, GaussianMixtureModelJax

    covariances = _single(factors @ factors.mT)
    start = GaussianMixtureModelJax.from_squeezed(_single(means), covariances, _single(weights))
    fitter = EMFitter(max_iter=iterations, tol=0, reg_covar=floor)
    return (
        lambda: jax.block_until_ready(fitter.fit(points, start)),
        lambda result: fitter.e_step(points, result.gmm)[0],
    )


def pomegranate(points, weights, means, factors, floor, iterations):
    import torch
    from pomegranate.distributions import Normal
    from pomegranate.gmm import GeneralMixtureModel

    parts = list(map(Normal, _single(means), _single(factors @ factors.mT)))
    model = GeneralMixtureModel(parts, priors=_single(weights), max_iter=iterations, tol=-np.inf)
    data = torch.from_numpy(points)
    return lambda: model.fit(data), lambda fitted: fitted.log_probability(data).mean()


def _single(values):
    return values.astype(np.float32)


LIBRARIES = {
    "polytract": polytract,
    "scikit-learn": scikit_learn,
    "gmmx": gmmx,
    "pomegranate": pomegranate,
}


def main():
    library, path, iterations = sys.argv[1:]
    with np.load(path) as saved:
        problem = {**saved, "floor": float(saved["floor"]), "iterations": int(iterations)}
    run, score = LIBRARIES[library](**problem)
    began = time.perf_counter()
    result = run()
    print(json.dumps([time.perf_counter() - began, float(score(result))]))


if __name__ == "__main__":
    main()
