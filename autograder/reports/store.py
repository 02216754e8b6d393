"""An assignment's folder under `--out`: the seed, the results and the pages."""

import csv
import io
import os
import secrets
from collections.abc import Sequence
from pathlib import Path

import msgspec

from autograder.errors import UserError
from autograder.reports.pages import class_page, feedback_name, feedback_page
from autograder.results import ClassResult, SubmissionResult
from autograder.spec import Spec

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


class Store:
    def __init__(self, out: Path, spec: Spec) -> None:
        self.spec = spec
        self.folder = out / spec.name
        self.index = self.folder / "index.html"
        (self.folder / "feedback").mkdir(parents=True, exist_ok=True)
        self._earlier()  # damage must show before the grading, not after it

    def seed(self) -> str:
        """The secret behind the hidden inputs. It stays, so that grading again gives the same."""
        path = self.folder / "seed"
        if not path.exists():
            write_atomically(path, secrets.token_hex(16).encode(), mode=0o600)
        seed = path.read_text(encoding="utf-8-sig").strip()
        if len(seed) < 16:
            raise UserError(
                f"{path} holds a seed of under 16 characters. Delete it to get a new one."
            )
        return seed

    def save(self, results: Sequence[SubmissionResult]) -> None:
        """Students who were graded earlier and are not among `results` keep their grades."""
        by_student = {result.student: result for result in (*self._earlier(), *results)}
        everyone = [by_student[student] for student in sorted(by_student)]
        write_atomically(self.folder / "results.json", as_json(self.spec, everyone))
        write_atomically(self.folder / "results.csv", _as_csv(self.spec, everyone))
        write_atomically(self.index, class_page(self.spec, everyone).encode())
        for result in results:
            page = self.folder / "feedback" / feedback_name(result.student)
            page.write_text(feedback_page(self.spec, result), encoding="utf-8")

    def _earlier(self) -> Sequence[SubmissionResult]:
        path = self.folder / "results.json"
        if not path.exists():
            return ()
        try:
            return msgspec.json.decode(path.read_bytes(), type=ClassResult).submissions
        except msgspec.DecodeError as error:
            raise UserError(
                f"{path} is damaged ({error}). Move it away, or choose another --out."
            ) from None


def as_json(spec: Spec, results: Sequence[SubmissionResult]) -> bytes:
    return msgspec.json.encode(ClassResult(spec.name, tuple(results))) + b"\n"


def write_atomically(path: Path, data: bytes, mode: int = 0o666) -> None:
    """A crash or a full disk leaves the old file as it was."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _as_csv(spec: Spec, results: Sequence[SubmissionResult]) -> bytes:
    names = [exercise.name for exercise in spec.exercises]
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["student", "score", "max_score", "status", *names, "remarks"])
    for result in results:
        scores = {exercise.name: exercise.score for exercise in result.exercises}
        remarks = " ".join([result.problem or "", *result.flags]).strip()
        row = [
            result.student,
            result.score,
            result.max_score,
            result.status,
            *map(scores.get, names),
            remarks,
        ]
        writer.writerow(
            f"'{x}" if isinstance(x, str) and x.lstrip(" ").startswith(FORMULA_STARTS) else x
            for x in row
        )
    return text.getvalue().encode()
