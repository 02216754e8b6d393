"""Parse a cell so that notebook syntax is understood and a syntax error costs one statement."""

import ast
import re
import textwrap
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from autograder.intake.cells import Cell

# A line that can begin a top-level statement.
START = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s#)\]}]")
DEFINES = re.compile(r"^([ \t]*)(?:(?:async +)?def|class) +(\w+)", re.M)
ASSIGNS = re.compile(r"(\w+) *(?::[^=\n]+)?=(?!=)")
# IPython's own translation is quadratic in such lines, and gives calls that only it can run.
MAGIC = re.compile(r"^( *)[!%](?:.*\\\n)*.*", re.M)
TIMED = re.compile(r"^( *)%time +", re.M)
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
    defines: tuple[str, ...]  # the functions and classes, as far as one can tell
    assigns: tuple[str, ...] = ()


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
        result = first = _parse_block(cell.file, text, offset)
        while isinstance(result, Exception) and any(sign in str(result) for sign in UNFINISHED):
            if end == len(starts) - 1 or end - block > MAX_JOINS or effort < 0:
                break
            end += 1
            joined = "\n".join(lines[offset : starts[end]])
            effort -= len(joined)
            result = _parse_block(cell.file, joined, offset)
        if isinstance(result, list):
            yield from result
            block = end
        else:
            assert isinstance(first, Exception)
            line_number = min(offset + (getattr(first, "lineno", None) or 1), starts[block + 1])
            found = DEFINES.findall(text)
            outermost = tuple(name for indent, name in found if indent == found[0][0])
            assigned = match.groups() if (match := ASSIGNS.match(text)) else ()
            yield replace(broken(cell.file, line_number, first, outermost), assigns=assigned)
            block += 1


def _parse_block(file: str, text: str, offset: int) -> list[Parsed] | Exception:
    errors: list[Exception] = []
    for reading in _readings(text):
        try:
            return _parse(file, reading, offset)
        except PARSE_ERRORS as error:
            errors.append(error)
    return errors[0]


def _readings(text: str) -> Iterator[str]:
    """The text as it is, and as a notebook would take it. Every line keeps its number."""
    yield text
    # Tabs typed into a stub that has spaces, and the no-break spaces of pasted code.
    mended = re.sub(r"(?m)^[ \t\xa0]+", lambda m: m[0].replace("\xa0", " ").expandtabs(4), text)
    if mended != text:
        yield mended
    python = MAGIC.sub(lambda m: f"{m[1]}pass" + "\n" * m[0].count("\n"), TIMED.sub(r"\1", mended))
    if (python := textwrap.dedent(python)) != mended:
        yield python
