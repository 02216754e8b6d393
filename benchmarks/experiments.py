"""Run the solution notebooks on the real corpora, and print what their experiments find.

    python benchmarks/experiments.py 05 07 --pictures pictures

If `baselines/<assignment>.py` exists, it runs as one more cell, in the same kernel.
"""

import base64
import time
from pathlib import Path

import click
import nbformat
from nbclient import NotebookClient

from autograder.course.assignment import Course


@click.command(help=__doc__)
@click.argument("names", nargs=-1)
@click.option("--pictures", type=click.Path(file_okay=False, path_type=Path))
def main(names: tuple[str, ...], pictures: Path | None) -> None:
    for assignment in Course.at(None).assignments(names):
        notebook = nbformat.read(assignment.folder / "solution.ipynb", as_version=4)
        baseline = Path(__file__).parent / "baselines" / f"{assignment.name}.py"
        extra = ["import time\nprint(f'processor time: {time.process_time():.0f} s')"]
        extra += [baseline.read_text(encoding="utf-8")] if baseline.exists() else []
        notebook.cells += [nbformat.v4.new_code_cell(source) for source in extra]
        started = time.perf_counter()
        resources = {"metadata": {"path": assignment.student_folder}}
        NotebookClient(notebook, timeout=900, resources=resources).execute()
        click.echo(f"== {assignment.name}: {time.perf_counter() - started:.0f} s")
        outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
        for number, output in enumerate(outputs):
            if output.get("name") == "stdout":
                click.echo(output.text, nl=False)
            elif pictures and "image/png" in output.get("data", {}):
                pictures.mkdir(parents=True, exist_ok=True)
                image = base64.b64decode(output.data["image/png"])
                (pictures / f"{assignment.name}-{number}.png").write_bytes(image)


if __name__ == "__main__":
    main()
