"""`autograder new`, the example in docs/own-course.md, and the messages about a manifest."""

import re
from pathlib import Path

import pytest

from autograder.course.assignment import Course
from autograder.errors import UserError

from helpers import for_the_student, grade, linux_only, run, write
from tiny_course import write_course

GUIDE = (Path(__file__).parents[1] / "docs/own-course.md").read_text(encoding="utf-8")
FILES = dict(re.findall(r"(?s)`(mechanics/\S+)`\n```\w+\n(.*?)```", GUIDE))


def test_a_new_course_and_an_added_assignment_pass_verify_at_once(tmp_path):
    assert run("new", "my course", cwd=tmp_path).returncode == 0
    assert run("new", "second", "--course", "my course", cwd=tmp_path).returncode == 0
    done = run("verify", "--mutate", "--course", "my course", cwd=tmp_path)
    assert re.findall(r"(\w+): sound", done.stdout) == ["01_errors", "02_second"], done.stdout


@pytest.mark.parametrize("name", ["1_other", "vectors/x", "random", "7"])
def test_new_refuses_a_name_that_would_clash(tmp_path, name):
    before = sorted(write_course(tmp_path).rglob("*"))
    assert run("new", name, "--course", tmp_path).returncode == 2
    assert sorted(tmp_path.rglob("*")) == before


@pytest.mark.parametrize("name", ["01_springs", "02_gravity"])
def test_an_exercise_takes_under_ten_lines(name):
    written = "".join(text for path, text in FILES.items() if name in path)
    assert 0 < len(re.findall(".+", written)) < 10


@linux_only
def test_the_guides_course_is_sound_and_grades_gradients(tmp_path):
    springs, gravity = FILES["mechanics/springs.py"], FILES["mechanics/gravity.py"]
    write(tmp_path, FILES | {"a/right.py": springs, "b/right.py": gravity})
    write(tmp_path, {"a/wrong.py": springs.replace("dim=1)", "dim=1).detach()")})
    write(tmp_path, {"b/wrong.py": gravity.replace(", mass *", ", -mass *")})
    for command in ("build", "verify"):
        done = run(command, "--course", "mechanics", cwd=tmp_path)
        assert done.returncode == 0, done.stdout + done.stderr
    assert "lengths" not in (tmp_path / "mechanics/assignments/01_springs/springs.py").read_text()
    a, b = (grade(tmp_path, n, folder, "--course", "mechanics") for n, folder in ("1a", "2b"))
    assert [results[who]["score"] for results in (a, b) for who in results] == [10, 0, 10, 0]
    assert GUIDE.split("```text\n")[1].partition("\n")[0] in for_the_student(a["wrong"])
    assert "the gradient of `position` has the wrong sign" in for_the_student(b["wrong"])


def test_a_wrong_gradient_in_a_numpy_reference_is_a_fault(tmp_path):
    write(tmp_path, {path: text.replace("**3", "**2") for path, text in FILES.items()})
    done = run("build", "gravity", "--course", "mechanics", cwd=tmp_path)
    assert "the reference's gradient is not the slope of its value" in done.stderr


@pytest.mark.parametrize(
    ("old", "new", "key", "fix"),
    [
        ("points = 3", "pionts = 3", "[exercises.norm]", "Did you mean `points`?"),
        ("points = 3", 'points = "3"', "`points`", "for example: points = 10"),
        ("{ points = 1.5 }", "1.5", "[exercises.unit]", "for example: points = 10"),
        ('title = "Vectors"', "", "`title`", 'for example: title = "Losses"'),
        ('["geometry"]', '"geometry"', "`modules`", 'modules = ["reference.losses"]'),
        ('["geometry"]', '["geometry.py"]', "`modules`", "without `.py`"),
        ('["geometry"]', '["elsewhere"]', "`modules`", "as you would import it"),
        ('"numpy.linalg.norm"', '"norm()"', "`banned[0]`", 'banned = ["scipy"'),
        ("[exercises]", "[limits]\nsecond = 1\n[exercises]", "[limits]", "Did you mean `seconds`?"),
        ("[exercises]", 'preload = ["nonesuch"]\n[exercises]', "`preload`", "Install it"),
        ("points = 3", 'points = 3, needs = ["unit"]', "`needs`", "comes before"),
        ("unit =", "units =", "[exercises]", "norm, unit"),
    ],
)
def test_a_manifest_error_names_the_file_the_key_and_the_fix(tmp_path, old, new, key, fix):
    write_course(tmp_path, ("assignment.toml", old, new))
    with pytest.raises(UserError) as caught:
        Course.at(tmp_path).assignment("1").spec  # noqa: B018
    assert all(part in str(caught.value) for part in ("01_vectors/assignment.toml", key, fix))
