"""The students' kit: an assignment's folder, and a wheel of the checker without the course."""

import base64
import hashlib
import io
import shutil
import zipfile
from importlib.metadata import requires
from pathlib import Path

from packaging.requirements import Requirement

from autograder import __version__
from autograder.authoring.build import generate
from autograder.course.assignment import PACKAGE
from autograder.errors import UserError
from autograder.grading.grader import Grader

DISTRIBUTION = "dl4nlp-autograder"
KIT = "autograder_kit"
CHECKER_NEEDS = ("click", "cloudpickle", "jinja2", "msgspec", "numpy", "psutil", "pytest", "rich")
ENTRY_POINTS = """\
[console_scripts]
autograder = autograder.cli:main

[pytest11]
autograder = autograder.plugin
"""
SETUP = """\
# Setting up

You need Python 3.11 or later. In this folder, best in a virtual environment:

```sh
pip install -r requirements.txt
autograder check
```

Then read README.md.
"""


def write_kit(grader: Grader, to: Path) -> Path:
    assignment = grader.job.assignment
    folder = to / assignment.name
    if folder.exists():
        raise UserError(f"{folder} exists, and may hold somebody's work. Choose another --to.")
    # Generated anew, so that nothing which has strayed into the students' folder goes along.
    files = {
        p.name: data
        for p, data in generate(grader).items()
        if p.parent == assignment.student_folder
    }
    wheel = f"{KIT}-{__version__}-py3-none-any.whl"
    packages = dict.fromkeys([*grader.spec.libraries, *assignment.manifest.requires])
    lines = [f"./{wheel}", *(name for name in packages if "._" not in name)]
    files |= {wheel: _wheel(), "SETUP.md": SETUP.encode()}
    files["requirements.txt"] = "".join(f"{line}\n" for line in lines).encode()
    folder.mkdir(parents=True)
    for name, data in files.items():
        (folder / name).write_bytes(data)
    shutil.make_archive(str(folder), "zip", to, assignment.name)
    return folder


def _wheel() -> bytes:
    """The framework's own files. A wheel is a zip, so students need no tools to build one."""
    files = {
        path.relative_to(PACKAGE.parent).as_posix(): path.read_bytes()
        for path in sorted(PACKAGE.rglob("*"))
        if path.is_file() and not {"_course", "__pycache__"} & {*path.relative_to(PACKAGE).parts}
    }
    needs = (
        text for text in requires(DISTRIBUTION) or () if Requirement(text).name in CHECKER_NEEDS
    )
    metadata = f"Metadata-Version: 2.1\nName: {KIT}\nVersion: {__version__}\n"
    metadata += "Requires-Python: >=3.11\n" + "".join(f"Requires-Dist: {text}\n" for text in needs)
    info = f"{KIT}-{__version__}.dist-info"
    files[f"{info}/METADATA"] = metadata.encode()
    files[f"{info}/WHEEL"] = b"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    files[f"{info}/entry_points.txt"] = ENTRY_POINTS.encode()
    record = "".join(f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in files.items())
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
