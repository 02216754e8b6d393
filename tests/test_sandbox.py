"""The parts of the sandbox that the scenarios do not reach."""

import sys
import sysconfig
from contextlib import closing
from pathlib import Path

import pytest

from autograder.course.assignment import Course
from autograder.engine.answer_key import run_reference
from autograder.engine.start import open_grader, sandbox_for
from autograder.loading.load import load_text
from autograder.sandbox.canary import prove_confinement
from autograder.sandbox.faults import Stopped
from autograder.sandbox.launcher import NoConfinementError, Sandbox, Settings, open_sandbox
from autograder.sandbox.process import ChildProcess
from autograder.sandbox.proxy import Impl

from helpers import linux_only
from tiny_course import RIGHT, write_course

OBJECTS = """
class Box:
    def __init__(self, value): self.value = value
    def __sub__(self, other): return Box(self.value - other)
    def __rsub__(self, other): return Box(other - self.value)
    def __getitem__(self, index): return self.value[index]
    def __eq__(self, other): return True
def norm(x): return Box(x)
def unit(f, times): return [f(Box(i)) for i in range(times)]
"""


@pytest.fixture(scope="module")
def assignment(tmp_path_factory):
    return Course.at(write_course(tmp_path_factory.mktemp("course"))).assignment("1")


@pytest.fixture
def impl(assignment):
    spec = assignment.spec
    with sandbox_for(assignment, None) as sandbox, closing(ChildProcess(sandbox, spec)) as process:
        session = process.session()
        run_reference(session, load_text(spec, OBJECTS))
        session.open(spec.exercises[0], seconds=30)
        yield Impl(session)


def test_an_object_keeps_its_state_behind_a_proxy(impl):
    box = impl.norm(5)
    assert (10 - (box - 1)).value == 6
    box.value = ["a", "b"]
    assert box[1] == "b"


def test_the_submission_has_no_say_in_equality_or_truth(impl):
    assert impl.norm(5) != 5
    with pytest.raises(TypeError):
        bool(impl.norm(5))


def test_a_callback_can_use_the_objects_that_it_is_given(impl):
    assert impl.unit(lambda box: box.value * 2, 3) == [0, 2, 4]


def test_callbacks_have_a_budget(impl):
    with pytest.raises(Stopped, match="more than 20000 calls"):
        impl.unit(lambda box: None, 10**9)


def test_spawned_processes_give_the_same_verdicts(assignment):
    """This is how a system without a safe fork grades."""
    crashing = RIGHT.replace("return np.sqrt", "import os; os._exit(3); ")
    sandbox = Sandbox(Settings(confined=False), control=None)
    with open_grader(assignment, sandbox, "a seed") as grader:
        result = grader.grade({"a.py": crashing.encode()})
    assert [exercise.status for exercise in result.exercises] == ["crashed", "passed"]


@linux_only
def test_the_canary_notices_an_open_sandbox():
    refusal = pytest.raises(NoConfinementError, match="able to read")
    with open_sandbox(Settings(confined=False)) as sandbox, refusal:
        prove_confinement(sandbox, [Path(__file__)])


@linux_only
def test_a_package_can_be_hidden_among_the_installed_ones():
    packages = Path(sysconfig.get_path("purelib")).resolve()
    with open_sandbox(Settings(hidden=(str(packages / "click"),))) as sandbox:
        prove_confinement(sandbox, [packages / "click/core.py"])
        with pytest.raises(NoConfinementError, match="rich"):
            prove_confinement(sandbox, [packages / "rich/text.py"])


def test_another_system_refuses_to_pretend(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(NoConfinementError, match="not Linux"), open_sandbox(Settings()):
        pass
