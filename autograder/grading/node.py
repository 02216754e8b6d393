"""A Dask worker's part in a run: take the assignment from the coordinator, and grade with it."""

import atexit
import os
import tempfile
import threading
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from distributed import get_worker

from autograder.course.assignment import Course
from autograder.errors import GraderError, UserError
from autograder.grading.batch import Handed, grade_handed
from autograder.grading.start import open_grader, sandbox_for, versions
from autograder.results import SubmissionResult

if TYPE_CHECKING:
    from autograder.grading.grader import Grader


@dataclass(frozen=True)
class Order:
    """All that a worker needs, since it may share no file with the coordinator."""

    run: str
    files: dict[str, bytes]
    seed: str
    device: str
    confined: bool | None
    versions: str


@dataclass(frozen=True)
class Refusal:
    worker: str
    cause: str


class _Node:
    """One fork server for the process, and a grader for each of its threads."""

    def __init__(self, order: Order) -> None:
        if versions() != order.versions:
            raise UserError(f"It has {versions()}, and the coordinator has {order.versions}.")
        self.order = order
        self.graders: dict[int, Grader] = {}
        with ExitStack() as stack:
            # Dask clears this folder away after a worker that was killed.
            home = tempfile.TemporaryDirectory(dir=get_worker().local_directory)
            root = Path(stack.enter_context(home))
            for name, data in order.files.items():
                (root / name).parent.mkdir(parents=True, exist_ok=True)
                (root / name).write_bytes(data)
            (self.assignment,) = Course.at(root).assignments()
            self.sandbox = stack.enter_context(
                sandbox_for(self.assignment, order.confined, order.device, [root])
            )
            self.stack = stack.pop_all()

    def grader(self) -> "Grader":
        thread, order = threading.get_ident(), self.order
        if thread not in self.graders:
            opened = open_grader(self.assignment, self.sandbox, order.seed, order.device)
            grader = self.stack.enter_context(opened)
            grader.student.slot = os.getpid() + len(self.graders)
            grader.key.prepare(order.seed)
            self.graders[thread] = grader
        return self.graders[thread]


_nodes: dict[str, _Node] = {}
_refusals: dict[str, Refusal] = {}
_lock = threading.Lock()  # pytest collects in one thread at a time


def grade(order: Order, handed: Handed) -> SubmissionResult | Refusal:
    with _lock:
        if order.run in _refusals:
            return _refusals[order.run]
        try:
            if order.run not in _nodes:
                _nodes[order.run] = _Node(order)
                atexit.register(finish, order.run)
            grader = _nodes[order.run].grader()
        except (UserError, GraderError, ImportError, OSError) as error:
            return _refusals.setdefault(order.run, Refusal(get_worker().address, str(error)))
    return grade_handed(grader, handed)


def finish(run: str) -> None:
    if node := _nodes.pop(run, None):
        node.stack.close()
