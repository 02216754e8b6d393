"""Stand-ins' answers are remembered from student to student, and that changes no result."""

import numpy as np
import pytest

from autograder.course.assignment import Course
from autograder.grading.start import open_grader, sandbox_for
from autograder.intake.load import load_text
from autograder.sandbox import memo
from autograder.values import wire

from tiny_course import RIGHT, write_course

WITHOUT_NORM = RIGHT.replace("return np.sqrt((x * x).sum(axis=-1, keepdims=True))", "pass")


@pytest.fixture
def grader(tmp_path):
    write_course(tmp_path, ("geometry.py", "def norm(x)", "def norm(x, other=None)"))
    (assignment,) = Course.at(tmp_path).assignments()
    with sandbox_for(assignment, None) as sandbox, open_grader(assignment, sandbox, "") as grader:
        unit(grader)  # the first to use a stand-in has it fresh, and needs no memo
        yield grader


def unit(grader, body="x * norm(x) ** -1.0"):
    source = WITHOUT_NORM.replace("x * norm(x) ** -1.0", body)
    result = grader.grade_program(load_text(grader.spec, source))[1]
    return result.status, result.stand_ins


def test_the_same_call_is_not_answered_twice(grader, monkeypatch):
    unit(grader)
    monkeypatch.setattr(grader, "_answer", lambda *call: 1 / 0)
    assert unit(grader, "x / norm(x)") == ("passed", ("norm",))


def test_other_arguments_get_their_own_answer(grader):
    unit(grader)
    assert unit(grader, "x / norm(2 * x)") == ("failed", ("norm",))


def test_each_call_in_a_test_has_its_own_answer_as_a_random_function_needs(grader):
    unit(grader, "2 * x / (norm(x) + norm(x))")
    assert len(grader.memo.replies) == 2


def test_a_call_that_passes_an_object_is_not_remembered(grader):
    assert unit(grader, "x / norm(x, print)") == ("passed", ("norm",))
    assert not grader.memo.replies


def test_a_wrong_answer_in_the_memo_costs_nobody_a_point(grader):
    unit(grader)
    (call,) = grader.memo.replies
    grader.memo.keep(call, wire.pack(np.ones((3, 1))))
    assert unit(grader) == ("passed", ("norm",))


def test_the_memo_stays_within_its_room():
    kept = memo.Memo()
    for number in range(40):
        kept.keep(kept.key(number), bytes(2**20))
        assert 0 < sum(map(len, kept.replies.values())) <= memo.ROOM
