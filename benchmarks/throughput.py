"""Grade a generated class with `autograder grade` and with its peers, side by side.

    python benchmarks/throughput.py 09 --size 500 --sample 20

Prints the milliseconds on the clock for each submission, and in brackets how many times as long
a peer takes. Needs an activated environment with the extra `benchmark`.
"""

import os
import runpy
import tempfile
import time
from pathlib import Path

import click

from autograder.course.assignment import Assignment, Course
from autograder.grading.pool import cores
from autograder.sandbox.launcher import ONE_THREAD

from classes import FORMS, grade, make_class, write_class
from peers import Passed, Peers

PEERS = ("pytest", "nbgrader", "nbgrader-split", "otter")


def assert_same_scores(ours: list[dict], theirs: Passed) -> None:
    """But where we used a stand-in: there a peer charges the prerequisite's mistake again."""
    for result, passed in zip(ours, theirs, strict=False):
        for exercise in result["exercises"]:
            agree = (exercise["status"] == "passed") == (exercise["name"] in passed)
            assert agree or exercise["stand_ins"], (result["student"], exercise)


def checks_alone(assignment: Assignment, folder: Path) -> float:
    """All tests on the solution, again and again in one warm process: the best time."""
    live, times = {"__name__": "__main__"}, []
    exec(assignment.solution, live)
    passes = runpy.run_path(str(folder / "peer.py"))["passes"]
    for _ in range(5):
        started = time.perf_counter()
        assert all(passes(name, live) for name in assignment.manifest.exercises)
        times.append(time.perf_counter() - started)
    return min(times)


@click.command(help=__doc__)
@click.argument("names", nargs=-1)
@click.option("--size", default=500, help="Submissions in the class.")
@click.option("--sample", default=20, help="How many of them each peer gets.")
@click.option("--form", "forms", multiple=True, type=click.Choice(FORMS), default=FORMS)
@click.option("--peer", "chosen", multiple=True, type=click.Choice(PEERS), default=PEERS)
@click.option("--seed", default=0, help="Another seed gives another class.")
def main(
    names: tuple[str, ...], size: int, sample: int, forms: list[str], chosen: list[str], seed: int
) -> None:
    os.environ.update(ONE_THREAD)  # each peer has a process on every core
    for assignment in Course.at(None).assignments(names):
        with tempfile.TemporaryDirectory() as temporary:
            root, students = Path(temporary), make_class(assignment, size, seed)
            runs = [
                grade(assignment, write_class(assignment, students, f, root / f)) for f in forms
            ]
            ours = [seconds / size for seconds, _ in runs]
            parts = [f"{form} {1000 * each:.0f}" for form, each in zip(forms, ours, strict=True)]
            peers = Peers(assignment, students[:sample], root / "peers", cores())
            for name in chosen:
                split = [cores()] if name.endswith("-split") else []
                seconds, passed = getattr(peers, name.removesuffix("-split"))(*split)
                for _, results in runs:
                    assert_same_scores(results, passed)
                ratios = ", ".join(f"{seconds / sample / each:.1f}" for each in ours)
                parts.append(f"{name} {1000 * seconds / sample:.0f} ({ratios})")
            parts.append(
                f"checks alone {1000 * checks_alone(assignment, peers.folder) / cores():.0f}"
            )
            click.echo(f"{assignment.name}: {'; '.join(parts)}")


if __name__ == "__main__":
    main()
