"""The same checks under plain pytest, nbgrader and Otter.

The peers have it easy. The reference's results are stored beforehand, the notebooks have no
experiments, and nothing is confined, tried again or diagnosed.
"""

import json
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import nbformat
from nbgrader.api import Gradebook

from autograder.authoring import handout
from autograder.course.assignment import Assignment
from autograder.engine.kit import Kit
from autograder.suite.runner import Suite

from classes import AUTOGRADER, Answers, timed

Passed = list[set[str]]  # for each student, the exercises that earn their points
PASSES = """\
from contextlib import closing
from pathlib import Path
from autograder.engine.kit import Kit
from autograder.loading.program import Program
from autograder.sandbox.process import ThisProcess
from autograder.suite.runner import Suite, run_tests

kit = Kit(Path({folder!r}))
suite, program = Suite(kit.spec, *kit.tests), Program(kit.spec, "", (), {{}})

def passes(name, live):
    exercise = kit.spec.exercise(name)
    with closing(ThisProcess(kit.spec, live)) as process:
        session = process.session()
        session.load(program, exercise.banned_packages)
        session.open(exercise, exercise.seconds)
        records = kit.records(exercise, "public")
        return not run_tests(session, program, suite.tests[name], "public", records).failures
"""
OTTER_TEST = """\
from otter.test_files import test_case

OK_FORMAT = False
name = {name!r}

@test_case(points=1)
def test(env):
    from peer import passes
    assert passes({name!r}, env)
"""


class Peers:
    """Each method grades `students`, and returns the seconds that it took and what passed."""

    def __init__(self, assignment: Assignment, students: list[Answers], root: Path, jobs: int):
        self.assignment, self.students, self.root, self.jobs = assignment, students, root, jobs
        self.names = list(assignment.manifest.exercises)
        # A student's folder in which the hidden tests are public too.
        staff = shutil.copytree(assignment.folder, root / "solutions" / assignment.name)
        public, hidden = (path.read_text(encoding="utf-8") for path in assignment.tests)
        merged = public + re.sub(r"from test_public import (\([^)]*\)|.*)", "", hidden)
        (staff / "test_public.py").write_text(merged, encoding="utf-8")
        (staff / "test_hidden.py").unlink()
        timed(*AUTOGRADER, "build", "--course", root)
        self.folder = root / "assignments" / assignment.name
        (self.folder / "peer.py").write_text(
            PASSES.format(folder=str(self.folder)), encoding="utf-8"
        )

    def pytest(self) -> tuple[float, Passed]:
        kit = Kit(self.folder)
        tests = Suite(kit.spec, *kit.tests).tests

        def one(number: int) -> set[str]:
            script = self.root / f"pytest {number}" / "work.py"
            script.parent.mkdir()
            script.write_text(self.assignment.source.text(self.students[number]), "utf-8")
            report = script.with_suffix(".xml")
            options = ["-q", "--tb=no", "--disable-plugin-autoload", "-p", "autograder.plugin"]
            options += ["-p", "no:cacheprovider", f"--submission={script}", f"--junitxml={report}"]
            command = [sys.executable, "-m", "pytest", *options]
            subprocess.run(command, cwd=self.folder, capture_output=True)
            cases = ElementTree.parse(report).iter("testcase")
            good = {case.get("name") for case in cases if not len(case)}
            return {name for name in tests if all(test.name in good for test in tests[name])}

        return self._each(one, range(len(self.students)), self.jobs)

    def nbgrader(self, copies: int = 1) -> tuple[float, Passed]:
        """It has no parallel mode. `copies` of the course, each with a share of the class, do."""
        everybody = range(len(self.students))
        courses = [self.root / f"nbgrader {copy} of {copies}" for copy in range(copies)]
        for copy, course in enumerate(courses):
            self._write(course / "source/hw", self._notebook({}, with_tests=True))
            timed(sys.executable, "-m", "nbgrader", "generate_assignment", "hw", cwd=course)
            for number in everybody[copy::copies]:
                notebook = self._notebook(self.students[number], with_tests=True)
                self._write(course / f"submitted/{number}/hw", notebook)
        command = sys.executable, "-m", "nbgrader", "autograde", "hw"
        seconds, _ = self._each(lambda course: timed(*command, cwd=course), courses, copies)
        passed = []
        for number in everybody:
            with Gradebook(f"sqlite:///{courses[number % copies]}/gradebook.db") as book:
                grades = book.find_submission_notebook("work", "hw", str(number)).grades
                passed.append({grade.name for grade in grades if grade.score})
        return seconds, passed

    def otter(self) -> tuple[float, Passed]:
        folder = self.root / "otter"
        self._write(folder, self._notebook({}))
        (folder / "tests").mkdir()
        for name in self.names:
            (folder / f"tests/{name}.py").write_text(OTTER_TEST.format(name=name), "utf-8")
        otter = sys.executable, "-m", "otter"
        timed(*otter, "generate", "peer.py", cwd=folder)

        def one(number: int) -> set[str]:
            own = folder / str(number)
            self._write(own, self._notebook(self.students[number]))
            timed(*otter, "run", "-a", folder / "autograder.zip", "work.ipynb", cwd=own)
            tests = json.loads((own / "results.json").read_bytes())["tests"]
            return {test["name"] for test in tests if test.get("score")}

        return self._each(one, range(len(self.students)), self.jobs)

    def _notebook(self, answers: Answers, with_tests: bool = False) -> str:
        nodes = []
        for cell in handout.cells(self.assignment, solved=True):
            node = cell.node()
            if cell.role == "exercise":
                node.source = answers.get(cell.name, cell.source)
            if cell.role == "check":
                node.source = f"from peer import passes\nassert passes({cell.name!r}, globals())"
                flags = {"schema_version": 3, "grade": True, "solution": False, "locked": True}
                node.metadata.nbgrader = flags | {"grade_id": cell.name, "points": 1}
            if cell.role not in ("setup", "run") and (with_tests or cell.role != "check"):
                nodes.append(nbformat.from_dict(node))
        return handout.as_notebook(nodes)

    def _write(self, folder: Path, notebook: str) -> None:
        folder.mkdir(parents=True)
        (folder / "work.ipynb").write_text(notebook, encoding="utf-8")
        shutil.copy(self.folder / "peer.py", folder)

    @staticmethod
    def _each(function: Callable, items: Sequence, jobs: int) -> tuple[float, list]:
        started = time.perf_counter()
        with ThreadPoolExecutor(jobs) as pool:
            results = list(pool.map(function, items))
        return time.perf_counter() - started, results
