"""Make a program of a script: the graded definitions and the statements that they depend on."""

import ast
import builtins
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import msgspec

from autograder.intake.answers import HANDOUT, has_code_after_raise, is_blank, stub_steps
from autograder.intake.cells import Cell
from autograder.intake.names import DEFINITIONS
from autograder.intake.script import Step, import_step, read_script
from autograder.program import Program, Statement, needed, place
from autograder.spec import Spec

MAX_PLACES = 5
CHECK = "check_exercise"  # what the cell under each exercise calls


def link(
    spec: Spec, steps: list[Step], helpers: dict[str, list[Step]], sources: dict[str, str]
) -> tuple[Program, list[str]]:
    """The program, and notes for the student on how the file was read."""
    notes: list[str] = []
    written = expand_stars(steps, helpers)
    steps = [step for step in written if not step.guarded]
    steps = _protect_definitions(spec, _drop_spare_stubs(spec, steps, notes), helpers, notes)

    # Whatever is bound nowhere else comes from under the main guard, or else from the handout.
    given = stub_steps(spec.stub)
    for fallback in ([step for step in written if step.guarded], given):
        bound = {name for step in steps for name in step.binds}
        steps += [step for step in fallback if step.binds and bound.isdisjoint(step.binds)]

    roots = [name for step in given if step.text for name in step.binds]
    kept = [steps[index] for index in needed([step.statement() for step in steps], roots)]
    kept = _star_imports(steps, kept) + kept
    notes += _redefinitions(spec, kept)
    notes += _left_out(written, kept)

    last = {name: step for step in kept for name in step.binds + step.changes}
    blank = {e.name for e in spec.exercises if is_blank(last[e.name], e, spec.stub)}
    program = Program(
        name=spec.stem,
        statements=tuple(step.compiled() for step in kept),
        helpers={name: _library(script, helpers) for name, script in helpers.items()},
        stubs=_stub_classes(spec.stub),
        sources={HANDOUT: spec.stub, **sources},
        blank=frozenset(blank),
        left_raise=frozenset(
            e.name
            for e in spec.exercises
            if e.name not in blank and has_code_after_raise(last[e.name])
        ),
    )
    return program, notes


def with_definition(program: Program, name: str, text: str) -> Program:
    """`program` with `text` in the place of one definition. Much quicker than loading it anew."""
    file = f"<{name}, edited>"
    new = [step.compiled() for step in read_script([Cell(file, text)], [name])]
    statements = (s for old in program.statements for s in (new if name in old.binds else [old]))
    sources = program.sources | {file: text}
    return msgspec.structs.replace(program, statements=tuple(statements), sources=sources)


def expand_stars(steps: list[Step], helpers: dict[str, list[Step]]) -> list[Step]:
    """Spell out `from helper import *`, so that only what is used of the helper runs."""
    expanded = []
    for step in steps:
        module = _star_module(step)
        if module in helpers:
            names = dict.fromkeys(name for other in helpers[module] for name in other.binds)
            expanded += [import_step(step.file, step.line, module, ast.alias(n)) for n in names]
        else:
            expanded.append(step)
    return expanded


def _library(steps: list[Step], helpers: dict[str, list[Step]]) -> tuple[Statement, ...]:
    steps = [step for step in expand_stars(steps, helpers) if not step.guarded]
    kept = [step for step in steps if step.binds or step.changes or step.always]
    return tuple(step.compiled() for step in _star_imports(steps, kept) + kept)


@lru_cache(maxsize=32)
def _stub_classes(stub: str) -> dict[str, Statement]:
    steps = stub_steps(stub)
    return {s.node.name: s.compiled() for s in steps if isinstance(s.node, ast.ClassDef)}


def _star_module(step: Step) -> str | None:
    match step.node:
        case ast.ImportFrom(module=module, names=[ast.alias(name="*")]):
            return module
    return None


def _star_imports(steps: list[Step], kept: list[Step]) -> list[Step]:
    """A library's star import is needed only if some name has no other origin."""
    stars = [replace(step, always=True) for step in steps if _star_module(step)]
    known = {name for step in kept for name in step.binds} | vars(builtins).keys()
    return stars if any(not known.issuperset(step.reads) for step in kept) else []


def _drop_spare_stubs(spec: Spec, steps: list[Step], notes: list[str]) -> list[Step]:
    """An untouched copy of a stub never hides an answer, wherever it stands."""
    spare: set[Step] = set()
    for exercise in spec.exercises:
        binders = [step for step in steps if exercise.name in step.binds]
        if len(binders) > 1:
            blanks = [step for step in binders if is_blank(step, exercise, spec.stub)]
            # An emptied body is a decision. Only the stub as it was handed out is a leftover.
            blanks = [step for step in blanks if "# YOUR CODE HERE" in step.text]
            if blanks and any(step.defines and step not in blanks for step in binders):
                spare.update(blanks)
                where = place(blanks[-1].file, blanks[-1].line)
                notes.append(f"An untouched copy of `{exercise.name}` was ignored ({where}).")
    return [step for step in steps if step not in spare]


def _protect_definitions(
    spec: Spec, steps: list[Step], helpers: dict[str, list[Step]], notes: list[str]
) -> list[Step]:
    """An experiment that reuses the name of a finished function does not replace the function."""
    exercises = {exercise.name: exercise for exercise in spec.exercises}
    functions = {name for step in steps for name in step.defines}
    finished: set[str] = set()
    result = []
    for step in steps:
        reused = finished.intersection(step.binds).difference(step.defines)
        if reused and not _rebinds_function(step, functions, helpers):
            for name in sorted(reused & exercises.keys()):
                where = place(step.file, step.line)
                notes.append(f"The name `{name}` is reused ({where}). Your definition was graded.")
        else:
            result.append(step)
        finished.update(
            name
            for name in step.defines
            if name not in exercises or not is_blank(step, exercises[name], spec.stub)
        )
    return result


def _rebinds_function(step: Step, functions: set[str], helpers: dict[str, list[Step]]) -> bool:
    match step.node:
        case ast.Assign(targets=[ast.Name()], value=ast.Lambda() | ast.Attribute()):
            return True
        case ast.Assign(targets=[ast.Name()], value=ast.Name(id=name)):
            return name in functions
        case ast.Assign(targets=[ast.Name()], value=ast.Call(args=arguments)):
            return any(isinstance(a, ast.Name) and a.id in functions for a in arguments)
        case ast.ImportFrom(module=module):
            return module in helpers
    return False


def _redefinitions(spec: Spec, kept: list[Step]) -> Iterator[str]:
    for exercise in spec.exercises:
        definitions = [step for step in kept if exercise.name in step.defines]
        if len(definitions) > 1:
            where = place(definitions[-1].file, definitions[-1].line)
            count = len(definitions)
            yield f"`{exercise.name}` is defined {count} times. The last was graded ({where})."


def _left_out(written: list[Step], kept: list[Step]) -> Iterator[str]:
    used = set(kept)
    quiet = (*DEFINITIONS, ast.Import, ast.ImportFrom)
    places = list(
        dict.fromkeys(
            place(step.file, step.line)
            for step in written
            if step not in used and not isinstance(step.node, quiet) and step.reads != (CHECK,)
        )
    )
    if places:
        more = f"; and {len(places) - MAX_PLACES} more" if len(places) > MAX_PLACES else ""
        yield f"Not run, since no answer needs it: {'; '.join(places[:MAX_PLACES])}{more}."
