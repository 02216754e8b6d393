"""A file's code as cells: one for a script, many for a notebook."""

import json
import re
from dataclasses import dataclass

from autograder.errors import UnreadableError
from autograder.spec import Limits

# These cell magics run their body as Python in the notebook's namespace.
TRANSPARENT_MAGIC = re.compile(r"\A(\s*)%%(time|capture|prun)\b.*")
WRITEFILE = re.compile(r"\A\s*%%(?:writefile|file)\s+(\S+\.py)[ \t]*\n")


@dataclass(frozen=True)
class Cell:
    file: str  # the name in tracebacks
    text: str
    writes: str | None = None  # the file that a `%%writefile` cell creates


def read_cells(name: str, data: bytes, limits: Limits) -> list[Cell]:
    """The content decides whether a file is a notebook, since people rename files."""
    if data.startswith(b"%PDF"):
        raise UnreadableError(f"{name} is a PDF. Hand in the .py file or the notebook itself.")
    text = data.decode("utf-8-sig", errors="replace")
    if not text.strip():
        raise UnreadableError(f"{name} is empty.")
    if "\0" in text:
        raise UnreadableError(f"{name} is not UTF-8 text. Save it as UTF-8.")
    if text.lstrip().startswith("{"):
        cells = _notebook_cells(name, text)
    elif name.lower().endswith(".ipynb") and text.lstrip().startswith("<"):
        raise UnreadableError(f"{name} is a web page. Download the notebook itself, as .ipynb.")
    else:
        cells = [Cell(name, _unix_lines(text))]
    if sum(len(cell.text) for cell in cells) > limits.code_kb * 1024:
        raise UnreadableError(f"{name} holds more than the limit of {limits.code_kb} kB of code.")
    return cells


def _notebook_cells(name: str, text: str) -> list[Cell]:
    try:
        sources = {
            number: "".join(cell.get("source") or "")
            for number, cell in enumerate(json.loads(text)["cells"], start=1)
            if cell.get("cell_type") == "code"
        }
    except (ValueError, RecursionError) as error:
        raise UnreadableError(f"{name} is a damaged notebook, not valid JSON: {error}.") from None
    except (KeyError, TypeError, AttributeError):
        raise UnreadableError(f"{name} is not a notebook in Jupyter's format 4.") from None
    cells = []
    for number, source in sources.items():
        # JSON can spell half a surrogate pair, which no encoder accepts.
        source = _unix_lines(source.encode(errors="replace").decode())
        file = f"<{name}, cell {number}>"
        if match := WRITEFILE.match(source):
            cells.append(Cell(file, "\n" + source[match.end() :], writes=match[1]))
        else:
            source = TRANSPARENT_MAGIC.sub(r"\1", source)
            if not source.lstrip().startswith("%%"):
                cells.append(Cell(file, source))
    return cells


def _unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
