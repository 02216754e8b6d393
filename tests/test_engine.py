"""Verdicts that need a course of their own: bans of built-ins, odd values, and calls forwards."""

import pytest

from autograder import api

import tiny_course
from helpers import grade, linux_only, run, write

pytestmark = linux_only

RIGHT = {
    "order": "def order(items):\n    return [items.pop(items.index(min(items))) for _ in items[:]]\n",
    "double": "def double(x):\n    return 2 * x\n",
    "times": "def times(x, k):\n    return k * x\n",
    "sextuple": "def sextuple(x):\n    return times(double(x), 3)\n",
    "count": "def count(n):\n    return list(range(n))\n",
    "factorial": "def factorial(n):\n    return math.prod(range(1, n + 1))\n",
    "spectrum": "def spectrum(x):\n    return torch.fft.fft(x)\n",
}
IMPORTS = "import math\nimport torch\n"
CHECKS = {
    "order": "expect(impl.order(rand.shuffled(range(9))))",
    "double": "expect.call(impl.double, rand.number())",
    "times": "expect.call(impl.times, rand.number(), rand.number())",
    "sextuple": "expect.call(impl.sextuple, rand.number())",
    "count": "for item in impl.count(3): expect(item)",
    "factorial": "expect(impl.factorial(20)); expect(impl.factorial(25))",
    "spectrum": "expect.with_gradients(impl.spectrum, x=rand(6))",
}
COURSE = {
    "odds.py": IMPORTS + "".join(RIGHT.values()),
    "solutions/01_ends/assignment.toml": 'title = "Odds and ends"\nmodules = ["odds"]\n'
    + 'exercises.order = { points = 1, banned = ["sorted", "list.sort", "set", "torch.*sort*"] }\n'
    + "".join(f"exercises.{name}.points = 1\n" for name in RIGHT if name != "order"),
    "solutions/01_ends/test_public.py": "import pytest\n"
    + "".join(
        f'@pytest.mark.exercise("{name}")\ndef test_{name}(impl, rand, expect):\n'
        f'    "It is right."\n    {check}\n'
        for name, check in CHECKS.items()
    ),
}
IN_A_THREAD = "from concurrent.futures import ThreadPoolExecutor\nPOOL = ThreadPoolExecutor(1)\nPOOL.submit(int)\n"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    write(folder, COURSE)
    return folder


@pytest.fixture(scope="module")
def lost(course):
    """The exercises that do not pass, given these bodies and this code above them."""
    with api.grader(course / "solutions/01_ends") as grader:

        def grade(above="", **bodies):
            texts = [
                f"{text.splitlines()[0]}\n    {bodies[name]}\n" if name in bodies else text
                for name, text in RIGHT.items()
            ]
            result = grader.grade({"a.py": f"{IMPORTS}{above}\n{''.join(texts)}".encode()})
            assert result.status == "graded", result.problem
            return {e.name: e.status for e in result.exercises if e.status != "passed"}

        yield grade


def test_one_call_grades_one_submission(course):
    result = api.grade(course / "solutions/01_ends", {"a.py": COURSE["odds.py"].encode()})
    assert (result.score, result.confined) == (len(RIGHT), True)


@pytest.mark.parametrize(
    ("above", "body"),
    [
        ("", "return sorted(items)"),
        ("", "items.sort(); return items"),
        ("", "list.sort(items); return items"),
        ("class Mine(list): pass", "items = Mine(items); items.sort(); return items"),
        ("tidy = sorted", "return tidy(items)"),
        ("import builtins", "return builtins.sorted(items)"),
        ("", "return next(map(sorted, [items]))"),
        ("", "exec('items.sort()'); return items"),
        ("", "return list(set(items))"),
        (IN_A_THREAD, "return POOL.submit(lambda: items.sort() or items).result()"),
        (IN_A_THREAD, "return POOL.submit(torch.sort, torch.tensor(items)).result()[0]"),
    ],
)
def test_a_ban_holds_for_built_ins_and_in_threads(lost, above, body):
    assert lost(above, order=body) == {"order": "forbidden"}


@pytest.mark.parametrize(
    ("above", "body"),
    [
        ("import heapq", "return heapq.nsmallest(99, items)"),  # which calls `sorted` itself
        ("def sorted(items): return list(range(9))", "return sorted(items)"),
        ("class Mine:\n    def sort(self): return list(range(9))", "return Mine().sort()"),
        ("print(sorted([2, 1]))", "return [i for i in range(9) if not isinstance(i, set)]"),
    ],
)
def test_a_ban_of_a_built_in_spares_libraries_namesakes_and_experiments(lost, above, body):
    assert lost(above, order=body) == {}


def test_a_ban_ends_with_its_exercise(lost):
    assert lost(count="return sorted(set(range(n)))") == {}


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("spectrum", "return torch.fft.fft(x).conj()"),
        ("spectrum", "y = torch.fft.fft(x); return y.real + 1j * y.imag.detach()"),
        ("factorial", "return math.prod(range(1, n + 1)) + (n == 20)"),
        ("factorial", "return math.prod(range(1, n + 1)) + (n == 25)"),
        ("factorial", "return 10**5000"),
        ("count", "return list(range(n + 1))"),
        ("count", "return list(range(n - 1))"),
    ],
)
def test_a_nearly_right_value_fails_its_exercise_alone(lost, name, body):
    assert lost(**{name: body}) == {name: "failed"}


def test_a_bug_in_a_later_exercise_is_charged_there_alone(lost):
    assert lost(double="return times(x, 2)", times="return k + x") == {"times": "failed"}


@pytest.mark.parametrize(
    "bodies",
    [
        {"double": "return times(x, 2)", "times": "raise NotImplementedError"},
        {"double": "return sextuple(x) / 3", "sextuple": "return 0"},
    ],
    ids=["unanswered", "holds the solution"],
)
def test_the_stand_in_of_a_later_exercise_does_nobodys_work(lost, bodies):
    assert lost(**bodies).keys() == bodies.keys()


def test_two_answers_that_call_each_other_do_not_both_pass(lost):
    assert "double" in lost(double="return times(x, 2)", times="return double(x) * k / 2")


def test_the_bundle_is_the_whole_folder_so_new_data_makes_a_regrade_due(tmp_path):
    reading = (
        "expect.call(impl.unit, x=rand(3, int((Path(__file__).parent / 'data/n').read_text())))"
    )
    changes = [
        ("test_public.py", "expect.call(impl.unit, x=rand(3, 4))", reading),
        ("test_public.py", "import pytest", "import pytest\nfrom pathlib import Path"),
    ]
    data = "course/solutions/01_vectors/data/n"
    tiny_course.write_course(tmp_path / "course", *changes)
    write(tmp_path, {data: "4", "a.py": tiny_course.RIGHT.replace("x * norm", "x[:, :4] * norm")})
    assert grade(tmp_path, "1", "a.py", "--course", "course")["a"]["score"] == 4.5
    write(tmp_path, {data: "5"})
    assert grade(tmp_path, "1", "--course", "course")["a"]["score"] == 3
    assert run("show", "1", "a", "--extract", "appeal", cwd=tmp_path).returncode == 0
    for name in (data, "course/solutions/01_vectors/handout.md"):
        assert (tmp_path / "appeal" / name).read_bytes() == (tmp_path / name).read_bytes()
