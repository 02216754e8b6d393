"""Find the answers to written questions in a notebook or a script."""

import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress

from autograder.errors import UnreadableError
from autograder.loading.cells import Cell, is_code, read_cells
from autograder.spec import Question, Spec

PLACEHOLDER = "YOUR ANSWER HERE"
HEADING = re.compile(r"Written question `(\w+)`, \S+ points\.")
QUOTED = re.compile(r"(?s)(?:\w+ *= *)?r?(\"\"\"|''')(.*?)\1")
MAX_LENGTH = 20_000


def heading(question: Question) -> str:
    return f"Written question `{question.name}`, {question.points:g} points. {question.prompt}"


def written_answers(spec: Spec, files: dict[str, bytes], graded: str | None) -> dict[str, str]:
    """From the graded file or, where that has none, from another."""
    prompts = {question.name: question.prompt for question in spec.questions}
    answers: dict[str, str] = {}
    for name in sorted(files, key=lambda name: name != graded) if prompts else ():
        if is_code(name) and b"Written question" in files[name]:
            with suppress(UnreadableError):
                for question, rest in _found(read_cells(name, files[name]), spec):
                    if question in prompts and (answer := _answer(rest, prompts[question])):
                        answers.setdefault(question, answer)
    return answers


def _found(cells: list[Cell], spec: Spec) -> Iterator[tuple[str, str]]:
    yield from _in_notebook(cells, spec)
    for cell in cells:
        yield from _in_script(cell.text, spec) if cell.is_code else ()


def _answer(text: str, prompt: str) -> str:
    text = re.sub(r"\s*".join(map(re.escape, prompt.split())), "", text, count=1)
    text = textwrap.dedent(text.replace(PLACEHOLDER, "").lstrip(" ")).strip()
    cut = "\n\n[The answer goes on in the student's file.]" if len(text) > MAX_LENGTH else ""
    return text[:MAX_LENGTH] + cut


def _in_notebook(cells: list[Cell], spec: Spec) -> Iterator[tuple[str, str]]:
    """An answer is the text cells from the question up to the handout's next cell."""
    open_question, parts = None, [""]
    for cell in [*cells, Cell("", "")]:
        source = cell.text
        match = None if cell.is_code else HEADING.search(source)
        is_handout = source.strip().partition("\n")[0] in spec.text_openings
        if open_question and (match or cell.is_code or is_handout):
            yield open_question, "\n\n".join(parts)
            open_question = None
        if match:
            open_question, parts = match[1], [source[match.end() :]]
        elif open_question:
            parts.append(source)


def _in_script(text: str, spec: Spec) -> Iterator[tuple[str, str]]:
    """An answer is the comments, or the string, between the question and the next code."""
    _, *pieces = HEADING.split(text)
    for question, rest in zip(pieces[::2], pieces[1::2], strict=True):
        first, *lines = rest.split("\n")
        kept = [first]
        for number, line in enumerate(lines):
            # In an exported notebook, the handout or a code cell goes on.
            if line[2:] in spec.text_openings or re.fullmatch(r"# (In\[.*|%%)", line):
                break
            if line.strip() and not line.lstrip().startswith("#"):
                quoted = QUOTED.match("\n".join(lines[number:]))
                kept += [quoted[2]] if quoted else []
                break
            kept.append(re.sub(r"^\s*#( %% \[markdown\]| ?)", "", line))
        yield question, "\n".join(kept)
