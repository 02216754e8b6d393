"""Prove an assignment sound: right code keeps its points, and wrong code is caught and named."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

from autograder.authoring.build import generate, outdated
from autograder.authoring.constant import constant_answer
from autograder.authoring.leaks import find_leaks
from autograder.grading.grader import Grader
from autograder.grading.pool import spread
from autograder.intake.load import load_text
from autograder.mistakes import Edit
from autograder.spec import Exercise
from autograder.suite.diagnose import is_telling, matches
from autograder.suite.runner import Attempt
from autograder.suite.trial import PUBLIC_SEED

# Margins are errors in units of the tolerance.
MISTAKE_MARGIN = 10.0
VARIANT_MARGIN = 0.3


@dataclass
class Findings:
    """What is known of one exercise, or of a whole assignment."""

    faults: list[str] = field(default_factory=list)
    narrowest_mistake: float = math.inf
    closest_variant: float = 0.0

    def add(self, other: "Findings") -> None:
        self.faults += other.faults
        self.narrowest_mistake = min(self.narrowest_mistake, other.narrowest_mistake)
        self.closest_variant = max(self.closest_variant, other.closest_variant)


@dataclass(frozen=True)
class Check:
    exercise: str | None
    run: Callable[[Grader], Findings]


def seed_names(count: int) -> list[str]:
    return [f"verify {number}" for number in range(1, count + 1)]


def verify(grader: Grader, seeds: int, jobs: int) -> dict[str | None, Findings]:
    """Findings by exercise. Those under None are about the assignment as a whole."""
    spec, assignment = grader.spec, grader.job.assignment
    findings: dict[str | None, Findings] = {e.name: Findings() for e in spec.exercises}
    files = generate(grader)
    stale = [f"{path} is out of date. Run `autograder build`." for path in outdated(files)]
    findings[None] = Findings([*stale, *find_leaks(assignment, files), *_solution_and_stub(grader)])
    checks = [Check(e.name, partial(_once, e)) for e in spec.exercises]
    for seed in (PUBLIC_SEED, *seed_names(seeds)):
        checks += [Check(e.name, partial(_edits, e, seed)) for e in spec.exercises]
    for check, found in spread(grader, _run, checks, jobs):
        findings[check.exercise].add(found)
    findings[None].faults += _order_and_jobs(grader, max(2, jobs))
    return findings


def _run(grader: Grader, check: Check) -> Findings:
    return check.run(grader)


def _solution_and_stub(grader: Grader) -> Iterator[str]:
    for result in grader.grade_program(grader.key.program()):
        if result.status != "passed":
            yield f"The solution loses `{result.name}`: {result.failures[0].observation}"
    # Through the key, since the grader would not even run an untouched stub.
    stub = load_text(grader.spec, grader.spec.stub)
    for exercise in grader.spec.exercises:
        if not grader.key.attempt(stub, exercise, grader.job.seed).failures:
            yield f"The stub earns the points of `{exercise.name}`."


def _once(exercise: Exercise, grader: Grader) -> Findings:
    """The checks that need one seed only."""
    assignment, spec, key = grader.job.assignment, grader.spec, grader.key
    source, name = assignment.source, exercise.name
    faults = []
    constant = load_text(spec, source.text({name: constant_answer(source.definition(name))}))
    if not key.attempt(constant, exercise, grader.job.seed).failures:
        faults.append("A constant of the right shape earns the points.")
    dependents = [other for other in spec.exercises if name in other.needs]
    if dependents:
        unfinished = load_text(spec, source.text({name: assignment.stubbed(name)}))
        for result in grader.grade_program(unfinished, [name, *(d.name for d in dependents)])[1:]:
            if result.status != "passed":
                why = f"{result.failures[0].observation} {result.staff_only}".strip()
                faults.append(
                    f"No stand-in works for it in `{result.name}`, which would be charged too: {why}"
                )
    for variant in (variant for variant in assignment.variants if variant.exercise == name):
        for dependent in dependents:
            for failure in key.attempt(key.program(variant), dependent, grader.job.seed).failures[
                :1
            ]:
                faults.append(
                    f"The variant {_label(variant)} breaks `{dependent.name}`: {failure.observation}"
                )
    return Findings(faults)


def _edits(exercise: Exercise, seed: str, grader: Grader) -> Findings:
    assignment, key = grader.job.assignment, grader.key
    found = Findings()
    tests = "The public tests" if seed == PUBLIC_SEED else "The tests"
    on = "" if seed == PUBLIC_SEED else f" [seed: {seed}]"

    for variant in (None, *(v for v in assignment.variants if v.exercise == exercise.name)):
        attempt = key.attempt(key.program(variant) if variant else key.program(), exercise, seed)
        who = f"the variant {_label(variant)}" if variant else "the solution"
        if attempt.failures:
            failure = attempt.failures[0]
            found.faults.append(
                f"{tests} reject {who}. {failure.test}: {failure.observation} {failure.message}".strip()
                + on
            )
            continue
        found.closest_variant = max(found.closest_variant, attempt.margin)
        if attempt.margin > VARIANT_MARGIN:
            closest = max(attempt.outcomes, key=lambda outcome: outcome.margin)
            found.faults.append(f"In {closest.test}, {who} comes close to the tolerance.{on}")

    known = key.fingerprints(exercise, seed)
    for mistake in (m for m in assignment.mistakes if m.exercise == exercise.name):
        attempt = key.attempt(key.program(mistake), exercise, seed)
        if fault := _mistake_fault(attempt, mistake.because, matches(attempt, known)):
            found.faults.append(f"{tests} {fault.format(f'the mistake “{mistake.because}”')}{on}")
        found.narrowest_mistake = min(found.narrowest_mistake, attempt.margin)
    return found


def _mistake_fault(attempt: Attempt, because: str, causes: list[str]) -> str | None:
    if not attempt.failures:
        return "miss {}."
    if attempt.margin < MISTAKE_MARGIN:
        return "catch {} only narrowly."
    if not because:
        return None
    if not is_telling(attempt):
        first = attempt.failures[0]
        seen = f"{first.observation} {first.message}".strip().replace("{", "{{").replace("}", "}}")
        return (
            f"cannot name {{}}. It needs wrong values, or a test that it passes. It ends in: {seen}"
        )
    if other := next((cause for cause in causes if cause != because), None):
        return "cannot tell {} from “" + other.replace("{", "{{").replace("}", "}}") + "”."
    return None if causes else "see {} behave differently from run to run."


def _order_and_jobs(grader: Grader, jobs: int) -> Iterator[str]:
    assignment = grader.job.assignment
    first_mistakes = list({m.exercise: m for m in reversed(assignment.mistakes)}.values())
    first_variants = list({v.exercise: v for v in reversed(assignment.variants)}.values())
    sources = [
        assignment.edited(*edits)
        for edits in (first_mistakes[::2], first_variants, first_mistakes[1::2], [])
    ]
    alone = dict(spread(grader, _verdicts, sources, 1))
    together = dict(spread(grader, _verdicts, sources[::-1], jobs))
    for source in alone:
        for one, other in zip(alone[source], together[source], strict=True):
            if one != other:
                yield f"The verdict on `{one[0]}` depends on the order of submissions or the number of jobs."


def _verdicts(grader: Grader, source: str) -> list[tuple[str, str, str | None]]:
    return [
        (r.name, r.status, r.diagnosis)
        for r in grader.grade_program(load_text(grader.spec, source))
    ]


def _label(edit: Edit) -> str:
    text = " ".join((edit.new if isinstance(edit.new, str) else edit.new[0]).split())
    return f"“{text[:50]}”"
