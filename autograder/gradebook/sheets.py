"""Read a CSV or xlsx file as rows of text."""

import csv
import io
import re
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder.errors import UserError
from autograder.spec import MB

MAX_MB = 20
MAX_ROWS = 100_000


@dataclass(frozen=True)
class Sheet:
    """The cells of a CSV or xlsx file, as text."""

    rows: list[list[str]]
    delimiter: str = ","


def heading(text: str) -> str:
    """`E-Mail address ` and `emailaddress` are one heading."""
    return re.sub(r"[\W_]", "", text.casefold())


def read_sheet(path: Path) -> Sheet:
    if path.stat().st_size > MAX_MB * MB:
        raise UserError(f"{path} is larger than the limit of {MAX_MB} MB.")
    if path.suffix.lower() == ".xlsx":
        return _workbook(path)
    try:
        text = path.read_bytes().decode("utf-8-sig")
        if "\0" in text:
            raise ValueError
    except ValueError:
        raise UserError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8' or as .xlsx.") from None
    text = re.sub(r"\Asep=.\r?\n", "", text)

    def split(delimiter: str) -> list[list[str]]:
        return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))

    def evenness(rows: list[list[str]]) -> tuple[int, int]:
        # The right separator gives most rows one width. Commas inside names do not.
        widths = [len(row) for row in rows[:200] if len(row) > 1]
        return max(((widths.count(width), width) for width in set(widths)), default=(0, 0))

    try:
        return max(
            (Sheet(split(d), d) for d in "|,\t;"),
            key=lambda s: (*evenness(s.rows), s.delimiter == ","),
        )
    except csv.Error as error:
        raise UserError(f"{path} is not a CSV file: {error}.") from None


def _workbook(path: Path) -> Sheet:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(info.file_size for info in archive.infolist()) > 10 * MAX_MB * MB:
                raise UserError(f"{path} expands to more than the limit of {10 * MAX_MB} MB.")
        workbook = openpyxl.load_workbook(path, read_only=True, data_only=True)
        sheet = workbook.worksheets[0]
        sheet.reset_dimensions()
        rows = [
            [_text(cell) for cell in row]
            for _, row in zip(range(MAX_ROWS), sheet.rows, strict=False)
        ]
        workbook.close()
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError) as error:
        raise UserError(f"{path} is not an xlsx workbook: {error}.") from None
    return Sheet(rows)


def _text(cell: Any) -> str:
    """As the spreadsheet shows it: an id may owe its leading zeros to the cell's format."""
    value = cell.value
    if isinstance(value, int | float) and value == int(value):
        return str(int(value)).zfill(
            len(cell.number_format) if set(cell.number_format) == {"0"} else 0
        )
    return "" if value is None else str(value)
