"""Grade one generated class with `autograder grade`, and with one pytest process a submission.

    python benchmarks/throughput.py 09 --size 200 --sample 20

Both sides run the same checks on the same cores, from a cold start. The pytest side has it easy:
its reference results are stored beforehand, and it confines, retries and diagnoses nothing.
"""

import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import click
import nbformat

from autograder.authoring import handout
from autograder.authoring.demo import sample
from autograder.course.assignment import Assignment, Course
from autograder.grading.pool import cores
from autograder.sandbox.lanes import ONE_THREAD

AUTOGRADER = (sys.executable, "-P", "-m", "autograder")


def answers(assignment: Assignment, rng: random.Random) -> dict[str, str]:
    """40% are right, 45% have one to three mistakes and 15% stop early. No two share an answer."""
    source, names = assignment.source, list(assignment.manifest.exercises)
    kind = rng.random()
    edits = sample(rng, assignment.variants, len(names) // 2)
    edits += sample(rng, assignment.mistakes, rng.randint(1, 3) if 0.4 < kind < 0.85 else 0)
    texts = {name: source.definition(name).solved for name in names}
    texts |= {edit.exercise: source.definition(edit.exercise).edited(edit) for edit in edits}
    texts = {name: f"{text}\n    _ = {rng.random()}" for name, text in texts.items()}
    unfinished = names[rng.randrange(len(names)) :] if kind >= 0.85 else []
    return texts | {name: assignment.stubbed(name) for name in unfinished}


def write_class(assignment: Assignment, size: int, form: str, folder: Path) -> list[Path]:
    rng = random.Random(0)
    folder.mkdir()
    template = handout.notebook(assignment, solved=False)
    for number in range(size):
        texts = answers(assignment, rng)
        path = folder / f"s{number:04}.py"
        if form == "py":
            path.write_text(assignment.source.text(texts), encoding="utf-8")
            continue
        notebook = nbformat.from_dict(json.loads(template))
        by_stub = {assignment.stubbed(name): text for name, text in texts.items()}
        for cell in notebook.cells:
            cell.source = by_stub.get("".join(cell.source), cell.source)
        path.with_suffix(".ipynb").write_text(json.dumps(notebook), encoding="utf-8")
    return sorted(folder.iterdir())


def folder_with_all_tests(assignment: Assignment, root: Path) -> Path:
    """A student's folder in which the hidden tests are public too."""
    staff = shutil.copytree(assignment.folder, root / "solutions" / assignment.name)
    public, hidden = (path.read_text(encoding="utf-8") for path in assignment.tests)
    merged = public + re.sub(r"from test_public import (\([^)]*\)|.*)", "", hidden)
    (staff / "test_public.py").write_text(merged, encoding="utf-8")
    (staff / "test_hidden.py").write_text("")
    subprocess.run([*AUTOGRADER, "build", "--course", root], check=True, capture_output=True)
    return root / "assignments" / assignment.name


def all_pass_under_pytest(folder: Path, submission: Path) -> bool:
    report = submission.with_suffix(".xml")
    options = ["-q", "--tb=no", "--disable-plugin-autoload", "-p", "autograder.plugin"]
    options += ["-p", "no:cacheprovider", f"--submission={submission}", f"--junitxml={report}"]
    command = [sys.executable, "-m", "pytest", *options]
    done = subprocess.run(command, cwd=folder, capture_output=True, env=ONE_THREAD)
    assert int(ElementTree.parse(report).getroot()[0].attrib["tests"]), done.stdout
    return done.returncode == 0


def timed(*command: object, cwd: Path | None = None) -> float:
    started = time.perf_counter()
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return time.perf_counter() - started


@click.command(help=__doc__)
@click.argument("names", nargs=-1)
@click.option("--size", default=200, help="Submissions in the class.")
@click.option("--sample", "peer_size", default=200, help="How many of them pytest gets.")
@click.option("--form", type=click.Choice(["py", "ipynb", "zip"]), default="py")
@click.option("--jobs", default=cores())
def main(names: tuple[str, ...], size: int, peer_size: int, form: str, jobs: int) -> None:
    click.echo(f"autograder --help: {min(timed(*AUTOGRADER, '--help') for _ in range(5)):.3f} s")
    for assignment in Course.at(None).assignments(names):
        with tempfile.TemporaryDirectory() as temporary:
            root = Path(temporary)
            given = root / "class"
            files = write_class(assignment, size, form, given)
            if form == "zip":
                given = root / "class.zip"
                with zipfile.ZipFile(given, "w", zipfile.ZIP_DEFLATED) as archive:
                    for file in files:
                        archive.write(file, f"{file.stem}/{assignment.spec.stem}.ipynb")
            options = "--json", "run.json", "--jobs", jobs
            ours = timed(*AUTOGRADER, "grade", assignment.name, given, *options, cwd=root)
            results = json.loads((root / "run.json").read_bytes())["submissions"]
            assert all(result["status"] == "graded" for result in results)
            line = f"{assignment.name}: {size} {form} in {ours:.1f} s"
            line += f", {1000 * ours / size:.0f} ms each"
            if peers := files[:peer_size]:
                folder = folder_with_all_tests(assignment, root / "peer")
                started = time.perf_counter()
                with ThreadPoolExecutor(jobs) as pool:
                    passed = list(pool.map(all_pass_under_pytest, [folder] * len(peers), peers))
                each = (time.perf_counter() - started) / len(peers)
                assert passed == [r["score"] == r["max_score"] for r in results[: len(peers)]]
                line += f"; pytest {1000 * each:.0f} ms each; {each * size / ours:.1f} times faster"
            click.echo(line)


if __name__ == "__main__":
    main()
