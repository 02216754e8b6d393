"""Find out whose work the paths on the command line hold."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path, PurePosixPath

from autograder.errors import UnreadableError, UserError
from autograder.intake import files
from autograder.intake.files import Member
from autograder.spec import MB, Spec

CLASS_ARCHIVE_BYTES = 4096 * MB
CLASS_ARCHIVE_FILES = 100_000
Listing = Callable[[], Iterable[Member]]


@dataclass(frozen=True)
class Submission:
    student: str
    listings: tuple[Listing, ...]

    def read(self, spec: Spec) -> dict[str, bytes]:
        return files.read_code(chain.from_iterable(f() for f in self.listings), spec.limits)


@dataclass(frozen=True)
class _Entry:
    """A file or folder at the top of a class's folder or archive."""

    name: str
    is_folder: bool
    listing: Listing

    @property
    def student(self) -> str:
        return _student(self.name, self.is_folder)


def discover(spec: Spec, paths: Iterable[Path], out: Path, stack: ExitStack) -> list[Submission]:
    """Every student under `paths`. Archives stay open until `stack` closes."""
    found: dict[str, tuple[Submission, Path]] = {}
    for path in paths:
        for submission in _at(spec, path, out.resolve(), stack):
            if submission.student in found:
                raise UserError(
                    f"Both {found[submission.student][1]} and {path} hold work of "
                    f"{submission.student}. Give only the one to grade, or rename one."
                )
            found[submission.student] = submission, path
    return [found[student][0] for student in sorted(found)]


def single(path: Path) -> Submission:
    """`path` as one student's work, whatever it holds."""
    if not path.exists():
        raise UserError(f"{path} does not exist.")
    path = path.resolve()
    return Submission(_student(path.name, path.is_dir()), (partial(files.on_disk, path),))


def _at(spec: Spec, path: Path, out: Path, stack: ExitStack) -> Iterator[Submission]:
    whole = single(path)
    if path.is_dir():
        try:
            children = sorted(path.resolve().iterdir())
        except OSError as error:
            raise UserError(f"{path} cannot be read: {error.strerror}.") from None
        entries = [
            _Entry(child.name, child.is_dir(), partial(files.on_disk, child))
            for child in children
            if not files.is_litter(child.name) and child != out
        ]
        if not entries:
            raise UserError(f"{path} is empty. It should hold a file or a folder for each student.")
        own = [e for e in entries if not e.is_folder and e.student.lower() == spec.stem.lower()]
        is_one = bool(own) and not any(_has_work(spec, e, 1) for e in entries if e not in own)
    else:
        entries = _archive_entries(path, stack) if files.is_archive(path.name) else []
        copy = re.compile(rf"(copy of )?{re.escape(spec.stem)}([ _-]*(\(\d+\)|\d|copy\d*))*", re.I)
        others = [e for e in entries if e.is_folder or not copy.fullmatch(e.student)]
        # A helper file may hold a few answers. Two files with most of them mean two students.
        most = len(spec.exercises) / 2
        is_one = len(others) < 2 or sum(_has_work(spec, entry, most) for entry in others) < 2
        if is_one and copy.fullmatch(whole.student):
            folder = os.path.basename(os.path.dirname(os.path.abspath(path)))
            whole = replace(whole, student=_student(folder or path.name, is_folder=True))
    if is_one:
        yield whole
        return
    students: dict[str, list[Listing]] = {}
    for entry in entries:
        students.setdefault(entry.student, []).append(entry.listing)
    yield from (Submission(student, tuple(listings)) for student, listings in students.items())


def _student(name: str, is_folder: bool) -> str:
    name = unicodedata.normalize("NFC", files.printable(name))
    if is_folder:
        return name
    known = (s for s in (*files.ARCHIVES, *files.CODE) if name.lower().endswith(s))
    suffix = max(known, key=len, default=PurePosixPath(name).suffix)
    return name[: len(name) - len(suffix)] or name


def _archive_entries(path: Path, stack: ExitStack) -> list[_Entry]:
    try:
        stream = stack.enter_context(path.open("rb"))
        members = list(
            files.in_archive(path.name, stream, CLASS_ARCHIVE_BYTES, CLASS_ARCHIVE_FILES)
        )
    except files.READ_ERRORS:
        return []  # as one student's submission it gets an `unreadable` that names the cause
    # Zipping a folder wraps everything in that folder.
    while len({m.path.parts[0] for m in members}) == 1 and all(
        len(m.path.parts) > 1 for m in members
    ):
        members = [replace(m, path=PurePosixPath(*m.path.parts[1:])) for m in members]
    groups: dict[str, list[Member]] = {}
    for member in members:
        groups.setdefault(member.path.parts[0], []).append(member)
    return [
        _Entry(name, len(group[0].path.parts) > 1, group.copy) for name, group in groups.items()
    ]


def _has_work(spec: Spec, entry: _Entry, exercises: float) -> bool:
    """Whether a file of the entry defines at least that many exercises."""
    names = "|".join(exercise.name for exercise in spec.exercises)
    definition = re.compile(rf"(?:def|class) +({names})\b".encode())
    with suppress(UnreadableError):
        for data in files.read_code(entry.listing(), spec.limits).values():
            if len(set(definition.findall(data))) >= exercises:
                return True
    return False
