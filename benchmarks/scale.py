"""How grading scales: with the size of the class, with the jobs, and with code that never ends."""

import random
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import click
import psutil

from autograder.course.assignment import Course
from autograder.grading.pool import cores

from classes import grade, make_class, write_class

LOOPING = 0.05


@contextmanager
def memory_samples() -> Iterator[list[float]]:
    """The MB of all our descendants together. A page that several share counts once."""
    samples, done = [0.0], threading.Event()

    def watch() -> None:
        while not done.wait(0.1):
            total = 0
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    total += process.memory_full_info().pss
            samples.append(total / 2**20)

    threading.Thread(target=watch, daemon=True).start()
    yield samples
    done.set()


@click.command(help=__doc__)
@click.argument("name", default="09")
@click.option("--size", default=500, help="The small class. The large one has ten times as many.")
@click.option("--seed", default=0, help="Another seed gives another class.")
def main(name: str, size: int, seed: int) -> None:
    assignment = Course.at(None).assignment(name)
    students = make_class(assignment, 10 * size, seed)
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary)
        small = write_class(assignment, students[:size], "py", root / "small")
        usual, alone = grade(assignment, small)[0], grade(assignment, small, "--jobs", 1)[0]
        click.echo(f"{cores()} jobs: {usual:.1f} s; one: {alone:.1f} s ({alone / usual:.2f})")

        rng, stuck = random.Random(seed), students[:size]
        for number in rng.sample(range(size), round(LOOPING * size)):
            exercise = assignment.source.definition(rng.choice(assignment.spec.exercises).name)
            endless = exercise.filled(["while True:\n    pass"] * len(exercise.regions))
            stuck[number] = stuck[number] | {exercise.name: endless}
        seconds, results = grade(assignment, write_class(assignment, stuck, "py", root / "stuck"))
        ended = [e["name"] for r in results for e in r["exercises"] if e["status"] == "timeout"]
        limits = sum(assignment.spec.exercise(name).seconds for name in ended) / cores()
        more = seconds - usual
        click.echo(
            f"{len(ended)} loops: {more:.1f} s more; their limits on each core: {limits:.1f} s "
            f"({more / limits:.2f})"
        )

        figures = []
        for folder in (small, write_class(assignment, students, "py", root / "large")):
            with memory_samples() as samples:
                figures.append((grade(assignment, folder)[0], max(samples)))
        for unit, (one, ten) in zip(("s", "MB"), zip(*figures, strict=True), strict=True):
            click.echo(f"{size}: {one:.1f} {unit}; {10 * size}: {ten:.1f} {unit} ({ten / one:.2f})")


if __name__ == "__main__":
    main()
