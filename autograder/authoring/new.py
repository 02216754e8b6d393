"""Start a course, or another assignment of one, from a small example that works."""

import re
import sys
from pathlib import Path
from string import Template

from autograder.course.assignment import Assignment, Course
from autograder.errors import UserError

TEMPLATES = Path(__file__).with_name("scaffold")
# The student's file would be imported in the place of these.
TAKEN = sys.stdlib_module_names | {"autograder", "numpy", "pytest", "reference", "torch"}


def add_assignment(root: Path, wanted: str) -> Assignment:
    """Without a number, `wanted` gets the next one."""
    course = Course(root.resolve())
    match = re.fullmatch(r"(?:(\d+)_)?([A-Za-z]\w*)", wanted, re.ASCII)
    if not match or match[2] in TAKEN:
        raise UserError(
            f"{wanted!r} cannot name an assignment. Use letters, digits and underscores, as in "
            "`springs` or `03_springs`, and not the name of a Python module."
        )
    numbers = [int(found[0]) for name in course.names() if (found := re.match(r"\d+", name))]
    number, stem = int(match[1] or max(numbers, default=0) + 1), match[2]
    if number in numbers:
        raise UserError(f"{root} has an assignment {number} already. Choose another number.")
    assignment = Assignment(course, f"{number:02}_{stem}")
    files = {assignment.folder / path.stem: path for path in TEMPLATES.iterdir()}
    files[course.root / "reference" / f"{stem}.py"] = files.pop(assignment.folder / "reference.py")
    for path in filter(Path.exists, [assignment.folder, assignment.student_folder, *files]):
        raise UserError(f"{path} exists. Choose another name.")
    words = {"name": assignment.name, "stem": stem, "title": stem.replace("_", " ").capitalize()}
    for path, template in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        text = Template(template.read_text(encoding="utf-8")).substitute(words)
        path.write_text(text, encoding="utf-8")
    return assignment
