"""What the benchmarks share: a generated class, and timing the command on it."""

import json
import random
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

from autograder.authoring import handout
from autograder.authoring.demo import sample
from autograder.course.assignment import Assignment

AUTOGRADER = (sys.executable, "-P", "-m", "autograder")
FORMS = ("py", "ipynb", "zip")
Answers = dict[str, str]  # each exercise's definition


def make_class(assignment: Assignment, size: int, seed: int = 0) -> list[Answers]:
    """40% are right, 45% have one to three mistakes and 15% stop early. No two share an answer."""
    rng = random.Random(seed)
    return [_answers(assignment, rng) for _ in range(size)]


def _answers(assignment: Assignment, rng: random.Random) -> Answers:
    source, names = assignment.source, list(assignment.manifest.exercises)
    kind = rng.random()
    edits = sample(rng, assignment.variants, len(names) // 2)
    edits += sample(rng, assignment.mistakes, rng.randint(1, 3) if 0.4 < kind < 0.85 else 0)
    texts = {name: source.definition(name).solved for name in names}
    texts |= {edit.exercise: source.definition(edit.exercise).edited(edit) for edit in edits}
    texts = {name: f"{text}\n    _ = {rng.random()}" for name, text in texts.items()}
    unfinished = names[rng.randrange(len(names)) :] if kind >= 0.85 else []
    return texts | {name: assignment.stubbed(name) for name in unfinished}


def write_class(assignment: Assignment, students: list[Answers], form: str, folder: Path) -> Path:
    """Scripts, notebooks, or notebooks in a download from Canvas. Returns what to grade."""
    folder.mkdir(parents=True)
    template, stem = handout.notebook(assignment, solved=False), assignment.spec.stem
    for number, texts in enumerate(students):
        if form == "py":
            (folder / f"s{number:04}.py").write_text(assignment.source.text(texts), "utf-8")
            continue
        notebook = json.loads(template)
        by_stub = {assignment.stubbed(name): text for name, text in texts.items()}
        for cell in notebook["cells"]:
            cell["source"] = by_stub.get("".join(cell["source"]), cell["source"])
        name = f"s{number:04}" + (f"_{1000 + number}_{90000 + number}_{stem}" * (form == "zip"))
        (folder / f"{name}.ipynb").write_text(json.dumps(notebook), "utf-8")
    if form != "zip":
        return folder
    with zipfile.ZipFile(folder.with_suffix(".zip"), "w", zipfile.ZIP_DEFLATED) as archive:
        for file in sorted(folder.iterdir()):
            archive.write(file, file.name)
    return folder.with_suffix(".zip")


def timed(*command: object, cwd: Path | None = None) -> float:
    started = time.perf_counter()
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    return time.perf_counter() - started


def grade(assignment: Assignment, given: Path, *options: object) -> tuple[float, list[dict]]:
    """The time and the results, from an empty gradebook."""
    with tempfile.TemporaryDirectory() as out:
        options += "--out", out, "--json", Path(out, "run.json")
        seconds = timed(*AUTOGRADER, "grade", assignment.name, given, *options)
        results = json.loads(Path(out, "run.json").read_bytes())["submissions"]
    assert all(result["status"] == "graded" for result in results)
    return seconds, results
