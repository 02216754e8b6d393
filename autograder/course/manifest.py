"""The format of `assignment.toml`."""

import tomllib
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta, Struct

from autograder.errors import UserError
from autograder.spec import Limits, Seconds

FILE = "assignment.toml"
Points = Annotated[int, Meta(gt=0)] | Annotated[float, Meta(gt=0)]
Ban = Annotated[str, Meta(pattern=r"^(\w+(\.\w+)*|torch\.[\w*]+)$")]
T = TypeVar("T")


class ExerciseEntry(Struct, frozen=True, forbid_unknown_fields=True):
    points: Points
    banned: tuple[Ban, ...] = ()
    needs: tuple[str, ...] = ()  # beyond those that the reference calls
    seconds: Seconds | None = None


class Question(Struct, frozen=True, forbid_unknown_fields=True):
    points: Points
    prompt: str
    answer: str


class Manifest(Struct, frozen=True, forbid_unknown_fields=True):
    title: str
    modules: Annotated[tuple[str, ...], Meta(min_length=1)]
    exercises: Annotated[dict[str, ExerciseEntry], Meta(min_length=1)]
    questions: dict[str, Question] = {}
    banned: tuple[Ban, ...] = ()
    given: tuple[str, ...] = ()  # modules that students get as they are
    requires: tuple[str, ...] = ()  # what students install for the handout's experiments
    preload: tuple[str, ...] = ()
    limits: Limits = Limits()


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def read_manifest(folder: Path) -> Manifest:
    path = folder / FILE
    try:
        table = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path} is not valid TOML: {error}.") from None
    # msgspec leaves a dict's keys out of its messages, so those entries are checked one by one.
    for section, kind in (("exercises", ExerciseEntry), ("questions", Question)):
        if isinstance(entries := table.get(section), dict):
            for name, entry in entries.items():
                _convert(entry, kind, f"{path}, [{section}.{name}]")
    return _convert(table, Manifest, str(path))


def _convert(table: object, kind: type[T], where: str) -> T:
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        keys = ", ".join(field.name for field in msgspec.structs.fields(kind))  # type: ignore[arg-type]
        raise UserError(
            f"{where}: {str(error).replace('`$.', '`')}. The keys here are: {keys}."
        ) from None
