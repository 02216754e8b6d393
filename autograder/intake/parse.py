"""Parse a cell so that notebook syntax is understood and a syntax error costs one statement."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from autograder.intake.cells import Cell

# A line that can begin a top-level statement.
START = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#)\]}]")
DEFINES = re.compile(r"^(?:(?:async +)?def +|class +|(?=\w+ *(?::[^=\n]+)?=(?!=)))(\w+)", re.M)
UNFINISHED = ("was never closed", "unterminated triple-quoted", "unexpected EOF")
# How many unindented lines a string or a bracket may hold in a file that has an error.
MAX_JOINS = 200
# Recovery parses text again, so it gets this many characters for each one in the cell.
EFFORT = 30
PARSE_ERRORS = (SyntaxError, ValueError, RecursionError, MemoryError)


@dataclass(frozen=True)
class Parsed:
    file: str
    node: ast.stmt
    text: str  # the lines that the statement stands on


@dataclass(frozen=True)
class Broken:
    file: str
    line: int
    message: str
    names: tuple[str, ...]  # what it seems to define


def parse_cell(cell: Cell) -> list[Parsed | Broken]:
    with warnings.catch_warnings(action="ignore"):
        try:
            return list(_parse(cell.file, cell.text, 0))
        except PARSE_ERRORS:
            return list(_recover(cell))


def broken(file: str, line: int, error: Exception, names: tuple[str, ...]) -> Broken:
    message = error.msg if isinstance(error, SyntaxError) else "too deeply nested"
    return Broken(file, line, message, names)


def _parse(file: str, text: str, offset: int) -> list[Parsed]:
    lines = text.split("\n")
    parsed = []
    for node in ast.parse(text).body:
        first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
        # Statements that share a line must not each carry all of it.
        own = "\n".join(lines[first - 1 : node.end_lineno]) if hasattr(node, "body") else None
        text_of_node = own or ast.unparse(node)
        parsed.append(
            Parsed(file, ast.increment_lineno(node, offset) if offset else node, text_of_node)
        )
    return parsed


def _recover(cell: Cell) -> Iterator[Parsed | Broken]:
    """Parse block by block. A block that ends inside a string or a bracket takes in the next."""
    lines = cell.text.split("\n")
    starts = [0]
    decorated = lines[0].startswith("@")
    for number, (before, line) in enumerate(pairwise(lines), start=1):
        if START.match(line) and not before.endswith("\\"):
            if not decorated:
                starts.append(number)
            decorated = line.startswith("@")
    starts.append(len(lines))

    effort = EFFORT * len(cell.text)
    block = 0
    while block < len(starts) - 1:
        offset, end = starts[block], block + 1
        text = "\n".join(lines[offset : starts[end]])
        result = first = _parse_block(cell.file, _readings(text), offset)
        while isinstance(result, Exception) and any(sign in str(result) for sign in UNFINISHED):
            if end == len(starts) - 1 or end - block > MAX_JOINS or effort < 0:
                break
            end += 1
            joined = "\n".join(lines[offset : starts[end]])
            effort -= len(joined)
            # As plain Python only: IPython would take all of it for one line of its own syntax.
            result = _parse_block(cell.file, [joined, _spaced(joined)], offset)
        if isinstance(result, list):
            yield from result
            block = end
        else:
            assert isinstance(first, Exception)
            line_number = min(offset + (getattr(first, "lineno", None) or 1), starts[block + 1])
            yield broken(cell.file, line_number, first, tuple(DEFINES.findall(text)[:1]))
            block += 1


def _parse_block(file: str, readings: Iterable[str], offset: int) -> list[Parsed] | Exception:
    errors: list[Exception] = []
    for reading in readings:
        try:
            return _parse(file, reading, offset)
        except PARSE_ERRORS as error:
            errors.append(error)
    return errors[0]


def _spaced(text: str) -> str:
    """Mend tabs typed into a stub that has spaces, and the no-break spaces of pasted code."""
    return re.sub(r"(?m)^[ \t\xa0]+", lambda m: m[0].replace("\xa0", " ").expandtabs(4), text)


def _readings(text: str) -> Iterator[str]:
    yield text
    spaced = _spaced(text)
    if spaced != text:
        yield spaced
    if re.search(r"(?m)^\s*[!%?]|=\s*[!%]|\?\s*$", text) or text.lstrip("\n")[:1].isspace():
        from IPython.core.inputtransformer2 import TransformerManager

        code = spaced.lstrip("\n")
        try:
            transformed = TransformerManager().transform_cell(code)
        except (RuntimeError, *PARSE_ERRORS):
            return
        yield "\n" * (len(spaced) - len(code)) + transformed
