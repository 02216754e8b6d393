"""Time the reference's functions beside their oracles, on small and large inputs, on one thread.

    python benchmarks/reference.py 01 09

Each file in `oracles/` has a function `cases` that yields (name, size, ours, oracle), where the
last two take no arguments and do the same job.
"""

import runpy
import time
from collections.abc import Callable
from pathlib import Path

import click
from threadpoolctl import threadpool_limits


def seconds(function: Callable[[], object]) -> float:
    """The best of the runs that fit into a tenth of a second, and of at least three."""
    times: list[float] = []
    deadline = time.perf_counter() + 0.1
    while len(times) < 3 or time.perf_counter() < deadline:
        started = time.perf_counter()
        function()
        times.append(time.perf_counter() - started)
    return min(times)


@click.command(help=__doc__)
@click.argument("numbers", nargs=-1)
def main(numbers: tuple[str, ...]) -> None:
    click.echo(
        "| Assignment | Function | Input | Ours (ms) | Ours / oracle |\n|---|---|---|--:|--:|"
    )
    for path in sorted((Path(__file__).parent / "oracles").glob("*.py")):
        if path.name.startswith(numbers or ""):
            cases = runpy.run_path(str(path))["cases"]
            with threadpool_limits(1):
                for name, size, ours, oracle in cases():
                    own = seconds(ours)
                    ratio = own / seconds(oracle)
                    click.echo(
                        f"| {path.stem[:2]} | {name} | {size} | {1000 * own:.3g} | {ratio:.2g} |"
                    )


if __name__ == "__main__":
    main()
