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
from autograder.grading import node
from autograder.grading.batch import LOST, Handed
from autograder.grading.node import Order, Refusal
from autograder.results import SubmissionResult

AHEAD = 3  # submissions in hand for each thread
POLL = 1.0  # seconds between looks at which workers there are


def grade_on_cluster(
    address: str, order: Order, handed: Iterable[Handed], points: float, tell: Callable[[str], None]
) -> Iterator[SubmissionResult]:
    """The results, as they become known. Dask runs a dead worker's tasks again elsewhere."""
    try:
        get_backend(parse_address(address)[0])  # the client takes long to give up on a wrong one
        client = Client(address, timeout=10)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise UserError(f"No Dask scheduler answers at {address}: {error}") from None
    with client:
        try:
            yield from _Run(client, order, points, tell).results(iter(handed))
        except (OSError, CancelledError) as error:
            raise GraderError(
                f"The scheduler is gone. What was graded is kept. Run this again.\n{error}"
            ) from None
        finally:
            with suppress(OSError, RuntimeError):
                client.run(node.finish, order.run, on_error="ignore")


class _Run:
    def __init__(
        self, client: Client, order: Order, points: float, tell: Callable[[str], None]
    ) -> None:
        self.client, self.points, self.tell = client, points, tell
        # A task and not scattered data, so that it outlives the worker that holds it.
        self.order = client.submit(lambda: order, key=f"order-{order.run}")
        self.refused: dict[str, str] = {}
        self.again: deque[Handed] = deque()
        self.running: dict[Future[object], tuple[Handed, list[str] | None]] = {}

    def results(self, waiting: Iterator[Handed]) -> Iterator[SubmissionResult]:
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

    def _hand_out(self, waiting: Iterator[Handed]) -> None:
        present = self.client.nthreads()
        fit = {worker: count for worker, count in present.items() if worker not in self.refused}
        if present and not fit:
            raise UserError(f"No worker may grade. {self.refused[next(iter(present))]}")
        allowed = list(fit) if self.refused and fit else None
        for future, (handed, workers) in list(self.running.items()):
            if workers and present.keys().isdisjoint(workers):  # it would wait for ever
                self.again.append(handed)
                del self.running[future]
        room = AHEAD * max(1, sum(fit.values())) - len(self.running) - len(self.again)
        self.again.extend(islice(waiting, max(0, room)))
        while self.again:
            handed = self.again.popleft()
            future = self.client.submit(node.grade, self.order, handed, pure=False, workers=allowed)
            self.running[future] = handed, allowed

    def _outcome(self, future: "Future[object]", handed: Handed) -> SubmissionResult | None:
        try:
            result = future.result()
        except KilledWorker:
            return SubmissionResult(handed.student, "grader_error", None, self.points, problem=LOST)
        except ImportError as error:
            raise UserError(f"A worker lacks a package that the coordinator has: {error}") from None
        if isinstance(result, Refusal):
            if result.worker not in self.refused:
                self.tell(f"The worker {result.worker} is refused. {result.cause}")
            self.refused[result.worker] = result.cause
            self.again.append(handed)
            return None
        assert isinstance(result, SubmissionResult)
        return result
