"""Write files so that nothing is lost, and tables so that no text becomes a formula."""

import csv
import io
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

Row = Sequence[str | float | None]
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def write_atomically(path: Path, data: bytes) -> None:
    """A crash or a full disk leaves the old file as it was."""
    draft = path.with_name(f".{os.getpid()}.draft")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def as_csv(rows: Iterable[Row], delimiter: str = ",") -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(map(_cell, row) for row in rows)
    return text.getvalue().encode()


def as_xlsx(rows: Iterable[Row]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("grades")
    sheet.freeze_panes = "B2"

    def cell(value: str | float | None) -> object:
        if not isinstance(value, str) or not value:
            return None if value == "" else value
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("\N{REPLACEMENT CHARACTER}", value))
        text.data_type = "s"  # openpyxl takes a leading = for a formula
        return text

    for row in rows:
        sheet.append([cell(value) for value in row])
    buffer = io.BytesIO()
    workbook.save(buffer)
    return buffer.getvalue()


def _cell(value: str | float | None) -> str:
    if not isinstance(value, str):
        return "" if value is None else f"{value:.10g}"
    # A lone dash is how Moodle writes "never".
    return f"'{value}" if value != "-" and value.lstrip(" ").startswith(FORMULA_STARTS) else value
