"""A course of two NumPy exercises that has nothing to do with NLP, for quick tests of the tools."""

from helpers import write

FILES = {
    "geometry.py": '''\
import numpy as np


def norm(x):
    """The length of each row."""
    ### BEGIN SOLUTION
    return np.sqrt((x * x).sum(axis=-1, keepdims=True))
    ### END SOLUTION


def unit(x):
    """Each row, scaled to length 1."""
    ### BEGIN SOLUTION
    return x * norm(x) ** -1.0
    ### END SOLUTION
''',
    "solutions/01_vectors/assignment.toml": """\
title = "Vectors"
modules = ["geometry"]

[exercises]
norm = { points = 3, banned = ["numpy.linalg.norm"] }
unit = { points = 1.5 }
""",
    "solutions/01_vectors/handout.md": """\
# Vectors

<!-- exercise: norm -->

<!-- exercise: unit -->
""",
    "solutions/01_vectors/test_public.py": '''\
import pytest


@pytest.mark.exercise("norm")
def test_norm(impl, rand, expect):
    """Each row has its length."""
    expect.call(impl.norm, x=rand(3, 4))


@pytest.mark.exercise("unit")
def test_unit(impl, rand, expect):
    """Each row keeps its direction."""
    expect.call(impl.unit, x=rand(3, 4))
''',
    "solutions/01_vectors/test_hidden.py": '''\
import pytest


@pytest.mark.exercise("norm")
def test_norm_of_a_batch(impl, rand, expect):
    """There may be more axes."""
    expect.call(impl.norm, x=rand(2, 3, 5))
''',
    "solutions/01_vectors/mistakes.py": """\
from autograder.mistakes import Equivalent, Mistake, Variant

MISTAKES = [Mistake("norm", "np.sqrt", "", "the root is missing")]
VARIANTS = [Variant("norm", "x * x", "x**2")]
EQUIVALENT = []
""",
}
RIGHT = FILES["geometry.py"]
QUESTION = '[questions.why]\npoints = 2\nprompt = "Why a root?"\nanswer = "Pythagoras says so."\n'
WITH_QUESTION = (
    ("assignment.toml", "[exercises]", f"{QUESTION}[exercises]"),
    ("handout.md", "<!-- exercise: unit -->", "<!-- exercise: unit -->\n\n<!-- question: why -->"),
)


def write_course(folder, *changes):
    """Each change is (the end of a file's name, old text, new text)."""
    files = dict(FILES)
    for ending, old, new in changes:
        (name,) = (name for name in files if name.endswith(ending))
        assert old in files[name]
        files[name] = files[name].replace(old, new)
    write(folder, files)
    return folder
