"""The files that are generated from an assignment's reference, handout and public tests."""

from pathlib import Path
from typing import Any

import msgspec

from autograder.authoring import handout
from autograder.course.manifest import read_text
from autograder.errors import UserError
from autograder.grading.grader import Grader
from autograder.sandbox import wire
from autograder.suite import snapshot
from autograder.suite.compare import Tolerance, alike
from autograder.suite.snapshot import Snapshot
from autograder.suite.trial import PUBLIC_SEED


def generate(grader: Grader) -> dict[Path, bytes]:
    assignment, spec = grader.job.assignment, grader.spec
    folder = assignment.student_folder
    texts = {
        folder / "README.md": handout.readme(assignment),
        folder / f"{spec.stem}.py": handout.script(assignment),
        folder / f"{spec.stem}.ipynb": handout.notebook(assignment, solved=False),
        folder
        / snapshot.tests_file(spec): f"# {assignment.banner}\n{read_text(assignment.tests[0])}",
        assignment.folder / "solution.ipynb": handout.notebook(assignment, solved=True),
    }
    for path in map(assignment.course.module, assignment.manifest.given):
        texts[folder / path.name] = f"# {assignment.banner}\n{read_text(path)}"
    records = {
        test: record
        for exercise in spec.exercises
        for test, record in grader.key.records(exercise, PUBLIC_SEED).items()
    }
    fingerprints = {e.name: grader.key.fingerprints(e, PUBLIC_SEED) for e in spec.exercises}
    files = {path: text.encode() for path, text in texts.items()}
    return files | {
        folder / snapshot.FILE: wire.encode(Snapshot(spec, wire.pack(records), fingerprints))
    }


def outdated(files: dict[Path, bytes]) -> list[Path]:
    return [path for path, data in files.items() if not (path.exists() and _same(path, data))]


def build(grader: Grader) -> list[Path]:
    """Write what is out of date, and say which files those were."""
    files = generate(grader)
    paths = outdated(files)
    for path in paths:
        if path.stem == grader.spec.stem and path.exists():
            text = read_text(path)
            if text.count("raise NotImplementedError") < text.count("# Exercise `"):
                raise UserError(
                    f"{path} holds answers, which a build would erase. Move it away first."
                )
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(files[path])
    return paths


def _same(path: Path, data: bytes) -> bool:
    if path.name != snapshot.FILE:
        return path.read_bytes() == data
    # Another processor rounds the last digit another way.
    try:
        stored = snapshot.read_snapshot(path.parent)
    except UserError:
        return False
    fresh = msgspec.msgpack.decode(data, type=Snapshot)
    return stored.spec == fresh.spec and alike(_values(fresh), _values(stored), Tolerance(3e-5))


def _values(content: Snapshot) -> Any:
    return content.records, [
        [
            mistake.because,
            [(s.test, s.where, wire.unpack(s.value, lambda _: None)) for s in mistake.symptoms],
        ]
        for mistakes in content.fingerprints.values()
        for mistake in mistakes
    ]
