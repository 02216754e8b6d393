"""An assignment as staff have it: manifest, reference, tests and known mistakes."""

import importlib.util
import re
import runpy
import sys
import textwrap
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from autograder.course import manifest as manifests
from autograder.course.manifest import Manifest, read_manifest, read_text
from autograder.course.source import Source, join, with_markers
from autograder.errors import UserError
from autograder.intake.files import is_litter
from autograder.loading.cells import Cell
from autograder.loading.dependencies import Dependencies
from autograder.loading.statements import read_statements
from autograder.mistakes import Edit, Equivalent, Mistake, Variant
from autograder.spec import Exercise, Question, Spec, describe_ban, find_assignment, stem_of

PACKAGE = Path(__file__).resolve().parent.parent
EXPERIMENT = r"(?ms:^<!-- run -->\n+```python\n(.*?)\n```$)"  # in a handout


@dataclass(frozen=True)
class Course:
    """A folder with `solutions/`, and the reference that its manifests name."""

    root: Path

    @staticmethod
    def at(root: Path | None) -> "Course":
        """The course in `root` or, by default, the one that came with this package."""
        if root is None:
            root = PACKAGE / "_course" if (PACKAGE / "_course").is_dir() else PACKAGE.parent
        course = Course(root.resolve())
        if not course.names():
            raise UserError(f"{root} is not a course: it has no solutions/*/{manifests.FILE}.")
        return course

    def names(self) -> list[str]:
        return sorted(path.parent.name for path in self.root.glob(f"solutions/*/{manifests.FILE}"))

    def assignment(self, wanted: str) -> "Assignment":
        return Assignment(self, find_assignment(wanted, self.names()))

    def assignments(self, wanted: tuple[str, ...] = ()) -> list["Assignment"]:
        return [self.assignment(name) for name in wanted or self.names()]

    def module(self, name: str) -> Path:
        top, *rest = name.split(".")
        return self.package(top).joinpath(*rest).with_suffix(".py")

    def package(self, name: str) -> Path:
        """A top-level package or module of the reference. It is located, never imported."""
        for path in (self.root / name, self.root / f"{name}.py"):
            if path.exists():
                return path
        spec = importlib.util.find_spec(name)
        if spec is None or spec.origin is None:
            return self.root / name
        return Path(spec.origin).parent if spec.submodule_search_locations else Path(spec.origin)


@dataclass(frozen=True)
class Assignment:
    """An assignment as staff have it: its whole folder and its reference."""

    course: Course
    name: str

    @property
    def folder(self) -> Path:
        return self.course.root / "solutions" / self.name

    @property
    def student_folder(self) -> Path:
        return self.course.root / "assignments" / self.name

    @property
    def tests(self) -> tuple[Path, ...]:
        """The public ones, and the hidden ones if there are any."""
        hidden = self.folder / "test_hidden.py"
        return self.folder / "test_public.py", *([hidden] if hidden.exists() else [])

    def fault(self, message: str) -> UserError:
        return UserError(f"{self.folder / manifests.FILE}: {message}")

    @cached_property
    def manifest(self) -> Manifest:
        return read_manifest(self.folder)

    @property
    def packages(self) -> list[str]:
        return sorted({module.partition(".")[0] for module in self.manifest.modules})

    @property
    def module_files(self) -> dict[str, Path]:
        return self._locate("modules", self.manifest.modules)

    @property
    def given_files(self) -> dict[str, Path]:
        return self._locate("given", self.manifest.given)

    @property
    def given_at_hand(self) -> dict[str, Path]:
        """Grading can do without them, and a stored bundle may lack them."""
        paths = {module: self.course.module(module) for module in self.manifest.given}
        return {module: path for module, path in paths.items() if path.is_file()}

    def _locate(self, key: str, modules: tuple[str, ...]) -> dict[str, Path]:
        paths = {module: self.course.module(module) for module in modules}
        for module, path in paths.items():
            if not path.is_file():
                raise self.fault(
                    f"`{key}` names {module!r}, but there is no {path}. "
                    "Name a module as you would import it from the course's folder, without `.py`."
                )
        return paths

    @cached_property
    def source(self) -> Source:
        texts = {module: read_text(path) for module, path in self.module_files.items()}
        source = join({m: with_markers(text, self.manifest.exercises) for m, text in texts.items()})
        solved = [definition.name for definition in source.definitions if definition.regions]
        if solved != list(self.manifest.exercises):
            raise self.fault(
                "[exercises] must list, in this order, the definitions that hold a solution: "
                f"{', '.join(map(str, solved)) or 'there are none'}. A name must be that of a "
                "top-level function, or of a class with solution markers."
            )
        return source

    @property
    def banner(self) -> str:
        return f"Generated by `autograder build` for {self.name}."

    @property
    def solution(self) -> str:
        return f"# {self.banner} The worked solution.\n\n{self.source.text()}"

    def heading(self, name: str) -> str:
        entry = self.manifest.exercises[name]
        bans = ", ".join(map(describe_ban, entry.banned + self.manifest.banned))
        return f"Exercise `{name}`, {entry.points:g} points." + (
            f" Do without {bans}." if bans else ""
        )

    def stubbed(self, name: str) -> str:
        """An exercise as students get it."""
        return f"{comment(self.heading(name))}\n{self.source.definition(name).stubbed}"

    @cached_property
    def spec(self) -> Spec:
        manifest = self.manifest
        stub = self.source.text({name: self.stubbed(name) for name in manifest.exercises})
        dependencies = Dependencies(read_statements([Cell(self.name, self.source.text())]))
        exercises: dict[str, Exercise] = {}
        for name, entry in manifest.exercises.items():
            used = dependencies.uses([name])
            direct = (used & manifest.exercises.keys()).union(entry.needs) - {name}
            if late := direct - exercises.keys():
                raise self.fault(
                    f"`{name}` needs `{min(late)}`, which must be an exercise that comes before "
                    "it. Change `needs`, or the order of the definitions."
                )
            needs = direct.union(*(exercises[other].needs for other in direct))
            exercises[name] = Exercise(
                name,
                entry.points,
                entry.seconds or manifest.limits.seconds,
                (
                    *(ban.removeprefix("builtins.") for ban in entry.banned + manifest.banned),
                    *(p for p in self.packages if p != stem_of(self.name)),
                ),
                tuple(other for other in exercises if other in needs),
                self.source.definition(name).methods,
            )
        for library in manifest.preload:
            if not importlib.util.find_spec(library.partition(".")[0]):
                raise self.fault(f"`preload` names {library!r}. Install it, or correct the name.")
        libraries = (*self.source.libraries, *manifest.preload)
        questions = tuple(
            Question(name, entry.points, " ".join(entry.prompt.split()))
            for name, entry in manifest.questions.items()
        )
        handout = self.folder / "handout.md"
        text = read_text(handout) if handout.exists() else ""
        openings = tuple(re.findall(r"(?m)^<!-- question: \w+ -->\s*^(?!<!--)(.+)", text))
        cells = [Cell("", code) for code in re.findall(EXPERIMENT, text)]
        experiments = tuple(sorted({statement.digest for statement in read_statements(cells)}))
        described = self.name, manifest.title, tuple(exercises.values()), stub
        return Spec(*described, libraries, manifest.limits, questions, openings, experiments)

    @cached_property
    def _entries(self) -> list[Edit | Equivalent]:
        path = self.folder / "mistakes.py"
        if not path.exists():
            return []
        try:
            values = runpy.run_path(str(path))
            entries = [
                e for name in ("MISTAKES", "VARIANTS", "EQUIVALENT") for e in values.get(name, ())
            ]
            for entry in entries:
                if entry.exercise not in self.manifest.exercises:
                    raise ValueError(f"there is no exercise `{entry.exercise}`")
                if isinstance(entry, Edit):
                    self.source.definition(entry.exercise).edited(entry)
        except UserError:
            raise
        except Exception as error:
            raise UserError(f"{path}: {error}.") from None
        return entries

    @property
    def mistakes(self) -> list[Mistake]:
        return [entry for entry in self._entries if isinstance(entry, Mistake)]

    def mistakes_of(self, exercise: Exercise) -> list[Mistake]:
        return [mistake for mistake in self.mistakes if mistake.exercise == exercise.name]

    @property
    def variants(self) -> list[Variant]:
        return [entry for entry in self._entries if isinstance(entry, Variant)]

    @property
    def equivalents(self) -> list[Equivalent]:
        return [entry for entry in self._entries if isinstance(entry, Equivalent)]

    def edited(self, *edits: Edit) -> str:
        """The solution with these edits, at most one for each exercise."""
        return self.source.text(
            {e.exercise: self.source.definition(e.exercise).edited(e) for e in edits}
        )

    def files(self) -> dict[str, bytes]:
        """The bundle: the whole folder and the reference, laid out as a course of its own."""
        own = (path.relative_to(self.folder) for path in sorted(self.folder.rglob("*")))
        paths = {
            f"solutions/{self.name}/{path.as_posix()}": self.folder / path
            for path in own
            if not any(map(is_litter, path.parts))
        }
        modules = self.module_files | self.given_at_hand
        paths |= {f"{module.replace('.', '/')}.py": path for module, path in modules.items()}
        return {name: path.read_bytes() for name, path in paths.items() if path.is_file()}

    def secrets(self) -> list[Path]:
        """What no submission may read: this course, and the one that came with the package."""
        paths = {self.course.root / "solutions", *map(self.course.package, self.packages)}
        for course in {self.course, Course(PACKAGE / "_course"), Course(PACKAGE.parent)}:
            for name in course.names():
                other = Assignment(course, name)
                try:
                    paths |= {course.root / "solutions", *map(course.package, other.packages)}
                except UserError:
                    continue  # a broken manifest elsewhere is no reason to stop grading
        # An older copy may be installed behind the one in use.
        copies = [f"{PACKAGE.name}/_course", *self.packages]
        installed = [Path(entry) for entry in sys.path if entry.endswith("-packages")]
        paths |= {folder / copy for folder in installed for copy in copies}
        return sorted(path.resolve() for path in paths if path.exists())


def comment(text: str) -> str:
    return textwrap.fill(
        text, 100, initial_indent="# ", subsequent_indent="# ", break_on_hyphens=False
    )
