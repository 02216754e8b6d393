"""A student's work where it lies: reading it as the grader will, and packing it to hand in."""

import io
import re
import zipfile
from dataclasses import dataclass
from pathlib import Path

from autograder.errors import UserError
from autograder.intake import files
from autograder.intake.discover import single
from autograder.intake.load import Loaded, load
from autograder.intake.written import written_answers
from autograder.spec import Spec


@dataclass(frozen=True)
class OwnWork:
    spec: Spec
    code: dict[str, bytes]
    loaded: Loaded

    @property
    def answers(self) -> dict[str, str]:
        return written_answers(self.spec, self.code, self.loaded.file)

    def packed(self) -> bytes:
        """A zip of the graded file, the files that it imports, and those with written answers."""
        kept = {name: self.code[name] for name in self.loaded.files if name in self.code}
        for name, data in self.code.items():
            before = written_answers(self.spec, kept, self.loaded.file)
            if written_answers(self.spec, kept | {name: data}, self.loaded.file) != before:
                kept[name] = data
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in kept.items():
                archive.writestr(name, data)
        return buffer.getvalue()


def read_work(spec: Spec, path: Path) -> OwnWork:
    """A folder, an archive, or a file together with the scripts that it imports."""
    whole, chosen = single(path), None
    if path.is_dir():
        members = _code_in(path)
    else:
        members = list(whole.members())
        if files.is_code(path.name):
            chosen = str(members[0].path)
            members += _imported(spec, path.resolve(), members)
    code = files.read_code(members, spec.limits)
    code.pop(spec.tests_file, None)
    if not code:
        raise UserError(f"{path} holds neither {spec.stem}.py nor {spec.stem}.ipynb.")
    return OwnWork(spec, code, load(spec, code, chosen))


def _code_in(folder: Path) -> list[files.Member]:
    """Named from inside the folder, so that a debugger finds them. Archives here are copies."""
    entries = (path for path in sorted(folder.iterdir()) if not files.is_litter(path.name))
    return [m for path in entries for m in files.on_disk(path) if files.is_code(m.path.name)]


def _imported(spec: Spec, path: Path, own: list[files.Member]) -> list[files.Member]:
    """The scripts beside a file that it names, directly or not. Others may be anybody's."""
    beside = {other.stem: other for other in path.parent.glob("*.py") if other != path}
    found = list(own)
    for member in found:
        (text,) = files.read_code([member], spec.limits).values()
        for name in re.findall(r"(?:from|import) +(\w+)", text.decode(errors="replace")):
            found += files.on_disk(beside.pop(name)) if name in beside else ()
    return found[len(own) :]
