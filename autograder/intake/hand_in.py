"""A student's work where it lies: reading it as the grader will, and packing it to hand in."""

import io
import re
import zipfile
from collections.abc import Collection, Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

import msgspec

from autograder.errors import UserError
from autograder.intake import files
from autograder.intake.discover import single
from autograder.intake.work import Receipt, Work, read_work
from autograder.intake.written import written_answers
from autograder.loading.cells import is_code, read_cells
from autograder.spec import Spec

FOLDER = "hand-in"
STRING = re.compile(r"""["']([^"'\n]{1,200})["']""")


def read_own(spec: Spec, path: Path, ignored: Collection[str] = ()) -> Work:
    """A folder or an archive, or a file together with those beside it that it names."""
    members, chosen = list(single(path).members()) if not path.is_dir() else [], None
    if path.is_dir() or is_code(path.name):
        folder = path if path.is_dir() else path.resolve().parent
        entries = [
            entry
            for entry in sorted(folder.iterdir())
            if entry.name not in (*ignored, FOLDER) and entry.suffix != ".whl"
            if not files.is_litter(entry.name)
        ]
        if not path.is_dir():
            chosen, entries = str(members[0].path), _named_by(path.resolve(), entries)
        members = [member for entry in entries for member in files.on_disk(entry)]
    found = files.gather(members, spec.limits)
    if path.is_dir() or chosen:  # an archive with code here is an older copy
        found = {n: data for n, data in found.items() if not files.holds_code(n, data, spec.limits)}
        if not any(map(is_code, found)):
            raise UserError(f"{path} holds neither {spec.stem}.py nor {spec.stem}.ipynb.")
    return read_work(spec, found, chosen)


def selections(work: Work) -> Iterator[dict[str, bytes]]:
    """What could be handed in: the files that seem needed, and then with all data and scripts."""
    yield (needed := _needed_files(work))
    answers = tuple(f"def {exercise.name}".encode() for exercise in work.program.spec.exercises)
    beside = work.program.files.items()
    others = {
        n: data for n, data in beside if n in work.files and not any(a in data for a in answers)
    }
    if others.keys() - needed.keys():
        yield needed | others


def _needed_files(work: Work) -> dict[str, bytes]:
    """The graded file, the files that it imports or names, and those with written answers."""
    program, spec = work.program, work.program.spec
    texts = (s.text for s in program.by_place.values() if s not in program.not_needed)
    patterns = _patterns(texts)
    kept = {name: work.files[name] for name in (program.file, *work.helpers) if name in work.files}
    for name, data in work.files.items():
        if name not in kept and _is_named(PurePosixPath(name), patterns, is_code(name)):
            kept[name] = data
        elif b"Written question" in data and is_code(name):
            before = written_answers(spec, kept, program.file)
            if written_answers(spec, kept | {name: data}, program.file) != before:
                kept[name] = data
    return kept


def as_zip(contents: dict[str, bytes], receipt: Receipt) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.comment = msgspec.json.encode(receipt)
        for name, data in contents.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def _patterns(texts: Iterable[str]) -> set[str]:
    """The last part of each string that could be a path, with wildcards for what is filled in."""
    strings = {string for text in texts for string in STRING.findall(text)}
    parts = {re.split(r"[/\\]", string.rstrip("/\\"))[-1] for string in strings}
    patterns = {re.sub(r"\{.*?\}|%[sd]|^(?=\.\w)", "*", part) for part in parts}
    return {pattern for pattern in patterns if re.search(r"\w", pattern)}


def _is_named(path: PurePosixPath, patterns: set[str], exactly: bool = False) -> bool:
    """Code is named only by its full name: a string such as "attention" may mean anything."""
    if exactly:
        return path.name in patterns
    wild = [pattern for pattern in patterns if "*" in pattern]
    return any(part in patterns or any(fnmatchcase(part, w) for w in wild) for part in path.parts)


def _named_by(file: Path, beside: list[Path]) -> list[Path]:
    """`file`, and those beside it that it names, directly or not. Others may be anybody's."""
    found = [file]
    for entry in found:
        for member in files.on_disk(entry):
            if is_code(member.path.name) and member.open:
                with member.open() as stream:
                    texts = [cell.text for cell in read_cells(member.path.name, stream.read())]
                imports = " ".join(re.findall(r"(?:from|import|%run) +(.*)", "\n".join(texts)))
                names = {*re.findall(r"\w+", imports), *re.findall(r"\w+", " ".join(_paths(texts)))}
                patterns = _patterns(texts)
                found += (
                    other
                    for other in beside
                    if other not in found
                    if (other.stem in names and (other.is_dir() or is_code(other.name)))
                    or _is_named(PurePosixPath(other.name), patterns, is_code(other.name))
                )
    return found


def _paths(texts: list[str]) -> list[str]:
    return [string for text in texts for string in STRING.findall(text) if "/" in string]
