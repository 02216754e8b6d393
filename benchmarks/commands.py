"""Time the commands that the other benchmarks leave out, on a small course and on the real one."""

import shlex
import tempfile
from pathlib import Path

import click
from distributed import LocalCluster

from autograder.course.assignment import Course
from autograder.grading.pool import cores

from classes import AUTOGRADER, grade, make_class, timed, write_class

ON_BOTH = (
    *("list", "solution {}", "doctor", "build {}", "verify {}", "release {} --to kits"),
    *("export nbgrader {} --to nbgrader", "export gradescope {} --to gradescope.zip", "demo {}"),
    "export junit {} --out demo/grades --to results.xml",
)
ONCE = ("--help", "new small", "verify", "verify --mutate")


@click.command(help=__doc__)
@click.option("--size", default=500, help="Submissions for the cluster.")
def main(size: int) -> None:
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary)

        def seconds(command: str) -> str:
            return f"{timed(*AUTOGRADER, *shlex.split(command), cwd=root):.2f} s"

        for command in ONCE:
            click.echo(f"{command}: {seconds(command)}")
        for command in ON_BOTH:
            small, real = f"{command.format(1)} --course small", command.format("09")
            click.echo(f"{real}: {seconds(real)}; on the scaffold: {seconds(small)}")

        assignment = Course.at(None).assignment("09")
        folder = write_class(assignment, make_class(assignment, size), "py", root / "class")
        for given in (folder / "s0000.py", folder):
            local, _ = grade(assignment, given)
            with LocalCluster(n_workers=cores(), threads_per_worker=1, dashboard_address=None) as c:
                remote, _ = grade(assignment, given, "--scheduler", c.scheduler_address)
            click.echo(f"grade {given.name}: {local:.2f} s; on Dask: {remote:.2f} s")


if __name__ == "__main__":
    main()
