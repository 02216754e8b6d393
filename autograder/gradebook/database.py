"""The gradebook's file: opening it, changing it atomically, and the bytes that it keeps."""

import hashlib
import os
import sqlite3
import zlib
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path
from typing import Any

import msgspec

from autograder.errors import UserError

FILE = "gradebook.db"
FORMAT = 1
APPLICATION = 0x41475244  # "AGRD"
BUSY_SECONDS = 120


class Gradebook:
    """An open `gradebook.db`."""

    def __init__(self, folder: Path, connection: sqlite3.Connection) -> None:
        self.folder = folder
        self.execute = connection.execute
        self._connection = connection

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, and no other writer from the first read to the end."""
        self.execute("BEGIN IMMEDIATE")
        with self._connection:
            yield

    def one(self, query: str, *parameters: object) -> Any:
        """The first column of the first row, or None."""
        return next(iter(self.execute(query, parameters).fetchall()), [None])[0]

    def insert(self, table: str, verb: str = "INSERT", **values: object) -> int:
        marks = ", ".join("?" * len(values))
        query = f"{verb} INTO {table} ({', '.join(values)}) VALUES ({marks})"
        return self.execute(query, tuple(values.values())).lastrowid or 0

    def keep(self, contents: Mapping[str, bytes]) -> str:
        """Store files, and return the text by which `fetch` finds them."""
        digests = {name: hashlib.sha256(contents[name]).hexdigest() for name in sorted(contents)}
        for name, digest in digests.items():
            if not self.one("SELECT 1 FROM blobs WHERE digest = ?", digest):
                self.insert("blobs", digest=digest, data=zlib.compress(contents[name], 1))
        return to_json(digests)

    def fetch(self, listing: str) -> dict[str, bytes]:
        return {
            name: zlib.decompress(self.one("SELECT data FROM blobs WHERE digest = ?", digest))
            for name, digest in msgspec.json.decode(listing).items()
        }


@contextmanager
def open_gradebook(folder: Path, create: bool = False) -> Iterator[Gradebook]:
    path = folder / FILE
    if not path.exists():
        if not create:
            raise UserError(f"There is no {path}. Grade something first, or give --out.")
        folder.mkdir(parents=True, exist_ok=True)
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    try:
        with closing(
            sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None)
        ) as connection:
            book = Gradebook(folder, connection)
            _check_format(book, path)
            yield book
    except sqlite3.DatabaseError as error:
        raise UserError(f"{path}: {error}. What was recorded before is unchanged.") from error


def _check_format(book: Gradebook, path: Path) -> None:
    if not book.one("SELECT count(*) FROM sqlite_master"):
        with book.transaction():
            if not book.one("SELECT count(*) FROM sqlite_master"):  # another command was quicker
                statement = ""
                for line in (files(__package__) / "schema.sql").read_text("utf-8").splitlines(True):
                    if sqlite3.complete_statement(statement := statement + line):
                        book.execute(statement)
                        statement = ""
                book.execute(f"PRAGMA application_id = {APPLICATION}")
                book.execute(f"PRAGMA user_version = {FORMAT}")
    if book.one("PRAGMA application_id") != APPLICATION:
        raise UserError(
            f"{path} is another program's file, perhaps nbgrader's. Choose another --out."
        )
    if book.one("PRAGMA user_version") > FORMAT:
        raise UserError(f"{path} was written by a newer release. Upgrade dl4nlp-autograder.")


def only(column: str, students: list[str] | None) -> str:
    """A condition for a query whose parameter `students` is that list as JSON."""
    return "" if students is None else f"AND {column} IN (SELECT value FROM json_each(:students))"


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
