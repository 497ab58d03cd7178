"""A joblib backend that runs tasks on a Dask cluster.

joblib's own Dask backend waits for ever on a task that has killed its workers, and leaves a
cluster of one thread unused.
"""

import pickle
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from distributed import Client, Future, KilledWorker
from joblib import ParallelBackendBase

from analysis.errors import PolytractError
from analysis.threads import use_one_thread
from analysis.work import code_digest

CONNECT_SECONDS = 10
WORKER_SECONDS = 60
MIN_JOBS = 8  # leaves tasks waiting for workers that join late
GONE = "The Dask scheduler has gone. Start it, and build again."
SAME_VERSIONS = (
    "Install the same versions of Polytract and its packages on the scheduler and every worker."
)


class ClusterError(PolytractError):
    """The cluster cannot do the work."""


def _run_on_worker(code: str, pickled: bytes) -> Any:
    if code != code_digest():
        raise ClusterError(f"A Dask worker runs other code than this machine. {SAME_VERSIONS}")
    task = pickle.loads(pickled)
    use_one_thread()  # for any library that this task has loaded
    return task()


class DaskBackend(ParallelBackendBase):  # type: ignore[misc]
    supports_retrieve_callback = True

    def __init__(self, client: Client) -> None:
        super().__init__(nesting_level=0)
        self._client = client
        self._jobs = max(MIN_JOBS, sum(client.nthreads().values()))

    def effective_n_jobs(self, n_jobs: int) -> int:
        return self._jobs

    def submit(self, task: Callable[[], Any], callback: Callable[[Future[Any]], None]) -> Any:
        if self._client.status != "running":
            raise ClusterError(GONE)
        # Arguments travel with the task, so the scheduler can rerun it when a worker dies.
        future = self._client.submit(_run_on_worker, code_digest(), pickle.dumps(task), pure=False)
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, future: Future[Any]) -> Any:
        try:
            return future.result()
        except KilledWorker as error:
            raise ClusterError(
                "One task ended several Dask workers in turn, most likely for want of memory. "
                "Give the workers more, and build again."
            ) from error
        except CancelledError as error:
            raise ClusterError(GONE) from error


@contextmanager
def dask_backend(address: str) -> Iterator[DaskBackend]:
    warnings.filterwarnings("ignore", "Sending large graph")
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ClusterError(
            f"No Dask scheduler answers at {address}. "
            "Give --scheduler the address that `dask scheduler` prints."
        ) from error
    with client:
        try:
            client.submit(_run_on_worker, code_digest(), pickle.dumps(int)).result(WORKER_SECONDS)
        except TimeoutError as error:
            raise ClusterError(
                f"No worker of {address} is free. Start one with `dask worker {address}`."
            ) from error
        except (ImportError, RuntimeError) as error:
            raise ClusterError(f"The cluster cannot run Polytract. {SAME_VERSIONS}") from error
        yield DaskBackend(client)
