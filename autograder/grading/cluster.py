"""The coordinator's part in a run on Dask: hand submissions out, and collect their results."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import suppress
from itertools import islice

from distributed import Client, Future, KilledWorker, wait
from distributed.comm.addressing import parse_address
from distributed.comm.registry import get_backend

from autograder.errors import GraderError, UserError
from autograder.grading import dask_worker
from autograder.grading.batch import LOST, SubmittedFiles
from autograder.grading.dask_worker import Refusal, Workload
from autograder.results import Status, SubmissionResult

AHEAD = 3  # submissions in hand for each thread
POLL = 1.0  # seconds between looks at which workers there are


def grade_on_cluster(
    address: str,
    workload: Workload,
    submitted: Iterable[SubmittedFiles],
    points: float,
    tell: Callable[[str], None],
) -> Iterator[SubmissionResult]:
    """The results, as they become known. Dask runs a dead worker's tasks again elsewhere."""
    try:
        get_backend(parse_address(address)[0])  # the client takes long to give up on a wrong one
        client = Client(address, timeout=10)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise UserError(f"No Dask scheduler answers at {address}: {error}") from None
    with client:
        try:
            yield from _Run(client, workload, points, tell).results(iter(submitted))
        except (OSError, CancelledError) as error:
            raise GraderError(
                f"The scheduler is gone. What was graded is kept. Run this again.\n{error}"
            ) from None
        finally:
            with suppress(OSError, RuntimeError):
                client.run(dask_worker.finish, workload.run, on_error="ignore")


class _Run:
    def __init__(
        self, client: Client, workload: Workload, points: float, tell: Callable[[str], None]
    ) -> None:
        self.client, self.points, self.tell = client, points, tell
        # A task and not scattered data, so that it outlives the worker that holds it.
        self.workload = client.submit(lambda: workload, key=f"workload-{workload.run}")
        self.refused: dict[str, str] = {}
        self.again: deque[SubmittedFiles] = deque()
        self.running: dict[Future[object], tuple[SubmittedFiles, list[str] | None]] = {}

    def results(self, waiting: Iterator[SubmittedFiles]) -> Iterator[SubmissionResult]:
        if not self.client.nthreads():
            self.tell("Waiting for a worker to join the scheduler.")
        while True:
            self._hand_out(waiting)
            if not self.running:
                return
            with suppress(TimeoutError):
                wait(list(self.running), POLL, "FIRST_COMPLETED")
            for future in [future for future in self.running if future.done()]:
                if result := self._outcome(future, self.running.pop(future)[0]):
                    yield result

    def _hand_out(self, waiting: Iterator[SubmittedFiles]) -> None:
        present = self.client.nthreads()
        fit = {worker: count for worker, count in present.items() if worker not in self.refused}
        if present and not fit:
            raise UserError(f"No worker may grade. {self.refused[next(iter(present))]}")
        allowed = list(fit) if self.refused and fit else None
        for future, (submitted, workers) in list(self.running.items()):
            if workers and present.keys().isdisjoint(workers):  # it would wait for ever
                self.again.append(submitted)
                del self.running[future]
        room = AHEAD * max(1, sum(fit.values())) - len(self.running) - len(self.again)
        self.again.extend(islice(waiting, max(0, room)))
        while self.again:
            submitted = self.again.popleft()
            future = self.client.submit(
                dask_worker.grade, self.workload, submitted, pure=False, workers=allowed
            )
            self.running[future] = submitted, allowed

    def _outcome(
        self, future: "Future[object]", submitted: SubmittedFiles
    ) -> SubmissionResult | None:
        try:
            result = future.result()
        except KilledWorker:
            return SubmissionResult(
                submitted.student, Status.GRADER_ERROR, None, self.points, problem=LOST
            )
        except ImportError as error:
            raise UserError(f"A worker lacks a package that the coordinator has: {error}") from None
        if isinstance(result, Refusal):
            if result.worker not in self.refused:
                self.tell(f"The worker {result.worker} is refused. {result.cause}")
            self.refused[result.worker] = result.cause
            self.again.append(submitted)
            return None
        assert isinstance(result, SubmissionResult)
        return result
