"""What a student waits for on finished work: the command, a save, and a notebook's cell."""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
from jupyter_client.manager import start_new_kernel

from autograder.authoring import handout
from autograder.course.assignment import Assignment, Course

from classes import AUTOGRADER, timed

REPEATS = 3


def saves(script: Path) -> list[float]:
    """From writing the file to the last line of the answer."""
    command = [sys.executable, "-u", *AUTOGRADER[1:], "check", "--watch"]
    with subprocess.Popen(command, cwd=script.parent, stdout=subprocess.PIPE, text=True) as watcher:
        times, started = [], 0.0
        for line in watcher.stdout:
            if line.startswith("Waiting for the next save"):
                times.append(time.perf_counter() - started)
                if len(times) > REPEATS:
                    watcher.terminate()
                    break
                started = time.perf_counter()
                script.write_bytes(script.read_bytes() + b"\n")
    return times[1:]


def cells(assignment: Assignment, folder: Path) -> list[float]:
    """Each check under an exercise, in a new kernel."""
    kernel, client = start_new_kernel(cwd=str(folder), stderr=subprocess.DEVNULL)
    times = []
    for cell in handout.cells(assignment, solved=True):
        if cell.role in ("setup", "given", "exercise", "check"):
            started, shown = time.perf_counter(), []
            client.execute_interactive(cell.source, output_hook=shown.append)
            if cell.role == "check":
                times.append(time.perf_counter() - started)
                assert "  passed" in str(shown), shown
    client.stop_channels()
    kernel.shutdown_kernel(now=True)
    return times


@click.command(help=__doc__)
@click.argument("names", nargs=-1)
def main(names: tuple[str, ...]) -> None:
    for assignment in Course.at(None).assignments(names):
        with tempfile.TemporaryDirectory() as temporary:
            folder = shutil.copytree(assignment.student_folder, Path(temporary, "work"))
            script = folder / f"{assignment.spec.stem}.py"
            script.write_text(assignment.solution, encoding="utf-8")
            commands = [(*AUTOGRADER, "check"), (sys.executable, "-c", "import torch")]
            check, torch = (
                statistics.median(timed(*command, cwd=folder) for _ in range(REPEATS))
                for command in commands
            )
            in_cells = cells(assignment, folder)
            click.echo(
                f"{assignment.name}: check {check:.2f} s, import torch {torch:.2f} s; "
                f"slowest save {max(saves(script)):.2f} s; "
                f"cells {statistics.median(in_cells):.3f} s, at most {max(in_cells):.2f} s"
            )


if __name__ == "__main__":
    main()
