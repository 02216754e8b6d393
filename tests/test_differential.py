"""The grader against a real IPython kernel, on generated notebooks.

An answer earns its points if the kernel finds it right at its check or at the end, and not
otherwise. `NOTEBOOKS=1000 pytest tests/test_differential.py` tries more of them.
"""

import os
import re

import pytest
from jupyter_client.manager import run_kernel

from autograder import api

from generated_notebooks import BESIDE, COURSE, FACTORS, generate
from helpers import linux_only, notebook, run, write

pytestmark = linux_only

SEEDS = range(int(os.environ.get("NOTEBOOKS", "40")))
SETUP = "from autograder.notebook import check_exercise"
FORGET = """\
%reset -f
import os, sys
for name in [name for name in sys.modules if name.startswith(("m_", "package"))]:
    del sys.modules[name]
sys.path[:] = [entry for entry in sys.path if entry != "lib"]
sys.path_importer_cache.clear()
os.chdir({folder!r})
%reset -f
"""


def is_messy(seed):
    return seed % 3 == 2


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    write(folder, COURSE)
    assert run("build", "--course", folder).returncode == 0
    return folder


@pytest.fixture(scope="module")
def kernel(course):
    with run_kernel(cwd=course / "assignments/01_factors") as client:

        def execute(code):
            """What the cell displays."""
            shown = []
            client.execute_interactive(
                code, timeout=60, stop_on_error=False, output_hook=shown.append
            )
            return "".join(m["content"].get("data", {}).get("text/plain", "") for m in shown)

        execute(SETUP)
        yield execute


@pytest.fixture(scope="module")
def graders(course):
    with (
        api.grader(course / "solutions/01_factors") as staff,
        api.grader(course / "assignments/01_factors") as student,
    ):
        yield staff, student


def right_in_the_kernel(execute, cells, folder):
    def is_right(name):
        return execute(f"bool({name}(7) == {7 * FACTORS[name]})") == "True"

    execute(FORGET.format(folder=str(folder)))
    right = set()
    for cell in cells:
        shown = execute(cell)
        if check := re.fullmatch(r'check_exercise\("(\w+)"\)', cell):
            assert ("passed" in shown) == is_right(check[1]), "the notebook's cell disagrees"
            right |= {check[1]} if "passed" in shown else set()
    return right | set(filter(is_right, FACTORS))


@pytest.mark.parametrize("seed", SEEDS)
def test_the_grader_agrees_with_the_kernel(seed, kernel, graders, tmp_path):
    cells = [SETUP, *generate(seed, is_messy(seed))]
    write(tmp_path, BESIDE)
    right = right_in_the_kernel(kernel, cells, tmp_path)
    files = {name: text.encode() for name, text in (BESIDE | {"a.ipynb": notebook(cells)}).items()}
    graded, checked = (
        {e.name for e in grader.grade(files).exercises if e.status == "passed"}
        for grader in graders
    )
    story = "\n# %%\n".join(cells)
    assert graded == checked, story
    assert right <= graded if is_messy(seed) else right == graded, story
