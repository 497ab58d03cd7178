"""Keeps BLAS and OpenMP to one thread, because their sums depend on how many share them."""

from threadpoolctl import threadpool_limits


def use_one_thread() -> None:
    """Covers the libraries loaded so far. OpenMP's limit holds in the calling thread only.

    It is never lifted: BLAS has one limit for the whole process, which other threads rely on.
    """
    threadpool_limits(1)
