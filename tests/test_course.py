"""The course's own standard, beyond what `autograder verify` asks of every course."""

import nbformat
import pytest
from nbclient import NotebookClient

from autograder.course.assignment import Course

each_assignment = pytest.mark.parametrize(
    "assignment", Course.at(None).assignments(), ids=lambda assignment: assignment.name
)


@each_assignment
def test_it_has_eight_exercises_worth_100_points_and_a_written_question(assignment):
    assert len(assignment.spec.exercises) >= 8
    assert assignment.spec.points == 100
    assert len(assignment.manifest.questions) in (1, 2)


@each_assignment
def test_each_exercise_has_two_named_mistakes_a_variant_and_an_example(assignment):
    for name in assignment.manifest.exercises:
        named = {m.because for m in assignment.mistakes if m.exercise == name and m.because}
        assert len(named) >= 2, name
        assert any(variant.exercise == name for variant in assignment.variants), name
        assert ">>> " in assignment.source.definition(name).text, name


@each_assignment
def test_the_solution_notebook_runs_in_a_kernel_and_draws_a_picture(assignment, monkeypatch):
    monkeypatch.setenv("DL4NLP_DATA", "generated")
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebook = nbformat.read(assignment.folder / "solution.ipynb", as_version=4)
    resources = {"metadata": {"path": assignment.student_folder}}
    NotebookClient(notebook, timeout=300, resources=resources).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)
