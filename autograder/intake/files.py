"""Read one student's files out of folders and archives, in memory and within limits.

Nothing is unpacked to disk and no link is followed, so no path can lead anywhere else.
"""

import io
import lzma
import os
import posixpath
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, cast

from autograder.errors import UnreadableError
from autograder.spec import MB, Limits

ARCHIVES = (".zip", ".tar", ".tar.gz", ".tgz")
CODE = (".py", ".ipynb", ".py.txt", ".ipynb.txt", ".ipynb.json")
WORKED_SOLUTION = "worked_solution"  # the folder that a kit may get after the deadline
LITTER = {
    *("__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini", "site-packages", "node_modules"),
    WORKED_SOLUTION,
}
KEPT_MB = 20  # of one submission's reports, data and other files that are not graded
READ_ERRORS = (
    *(OSError, EOFError, RuntimeError, ValueError),
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError),
)


@dataclass(frozen=True)
class Member:
    """A file in a folder or an archive, not yet read."""

    path: PurePosixPath
    size: int
    open: Callable[[], IO[bytes]] | None  # None for a link or a device


def is_litter(name: str) -> bool:
    return name in LITTER or (name.startswith(".") and name != "..")


def is_archive(name: str) -> bool:
    return name.lower().endswith(ARCHIVES)


def is_code(name: str) -> bool:
    return name.lower().endswith(CODE)


def printable(name: str) -> str:
    """A file name that every encoder accepts, whatever bytes it has on disk."""
    return os.fsencode(name).decode(errors="backslashreplace")


def on_disk(path: Path) -> Iterator[Member]:
    """The file `path`, or the files under the folder `path`, named from `path` down."""
    pending = [(path, PurePosixPath(printable(path.name)))]
    while pending:
        current, name = pending.pop()
        info = current.lstat()
        if stat.S_ISDIR(info.st_mode):
            entries = sorted(filter(lambda n: not is_litter(n), os.listdir(current)), reverse=True)
            pending += ((current / entry, name / printable(entry)) for entry in entries)
        else:
            opener = partial(_open, current) if stat.S_ISREG(info.st_mode) else None
            yield Member(name, info.st_size, opener)


def in_archive(name: str, stream: IO[bytes], max_bytes: int, max_files: int) -> Iterator[Member]:
    listing = _in_zip(stream) if name.lower().endswith(".zip") else _in_tar(stream, max_bytes)
    for count, member in enumerate(listing):
        if count >= 10 * max_files:  # litter counts here, and a stray virtual environment has much
            raise UnreadableError(f"{name} holds more than the limit of {max_files} files.")
        parts = [part for part in member.path.parts if part not in ("/", "//", "..")]
        if parts and not any(map(is_litter, parts)):
            yield replace(member, path=PurePosixPath(*parts))


def in_memory(files: dict[str, bytes]) -> Iterator[Member]:
    for name, data in files.items():
        yield Member(PurePosixPath(name), len(data), partial(io.BytesIO, data))


def gather(members: Iterable[Member], limits: Limits) -> dict[str, bytes]:
    """The files as they were handed in, for the record. Archives stay packed."""
    return _read(_Reader(limits, unpack=False), members).code


def _read(reader: "_Reader", members: Iterable[Member]) -> "_Reader":
    try:
        reader.read(members, depth=0)
    except READ_ERRORS as error:
        cause = getattr(error, "strerror", None) or error
        raise UnreadableError(f"{reader.current} cannot be read: {cause}.") from None
    return reader


def read_code(members: Iterable[Member], limits: Limits) -> dict[str, bytes]:
    """The scripts and notebooks among `members`. Empty if there are no files at all."""
    reader = _read(_Reader(limits), members)
    if reader.others and not reader.code:
        raise UnreadableError(
            f"There is no .py file and no notebook, only {', '.join(reader.others[:3])}."
        )
    # The folders and archives that hold all of it would only lengthen every message.
    folder = posixpath.commonpath([posixpath.dirname(name) for name in reader.code] or [""])
    return {name.removeprefix(f"{folder}/"): data for name, data in reader.code.items()}


class _Reader:
    def __init__(self, limits: Limits, unpack: bool = True) -> None:
        self.limits, self.unpack = limits, unpack
        self.code: dict[str, bytes] = {}
        self.others: list[str] = []
        self.current = "The submission"
        self.files = self.bytes = self.other_bytes = 0

    def read(self, members: Iterable[Member], depth: int, prefix: str = "") -> None:
        limits = self.limits
        for member in members:
            name = self.current = prefix + str(member.path)
            self.files += 1
            if self.files > limits.submission_files:
                raise UnreadableError(
                    f"There are more than the limit of {limits.submission_files} files."
                )
            if member.open is None:
                if is_code(name) or is_archive(name):
                    raise UnreadableError(f"{name} is a link or a device, not a file.")
                self.others.append(f"{name} (a link, which is not followed)")
                self.code |= {} if self.unpack else {self.others[-1]: b""}
            elif is_archive(name) and not self.unpack:
                self.code[name] = self._bytes(name, member, limits.submission_mb)
            elif is_archive(name):
                if depth >= limits.archive_depth:
                    raise UnreadableError(
                        f"{name} is inside more than the limit of {depth} archives."
                    )
                stream = io.BytesIO(self._bytes(name, member, limits.submission_mb))
                inner = in_archive(name, stream, limits.submission_mb * MB, limits.submission_files)
                before = self.files
                self.read(inner, depth + 1, f"{name}/")
                if self.files == before:
                    self.others.append(f"{name} (an empty archive)")
            elif is_code(name):
                self.code[name] = self._bytes(name, member, limits.file_mb)
            elif self.unpack:
                self.others.append(name)
            elif self.other_bytes + member.size <= KEPT_MB * MB:
                self.other_bytes += member.size
                with member.open() as other:
                    self.code[name] = other.read(member.size)
            else:
                self.code[f"{name} (too large to keep)"] = b""

    def _bytes(self, name: str, member: Member, limit_mb: int) -> bytes:
        assert member.open is not None
        self.bytes += member.size
        if member.size > limit_mb * MB:
            raise UnreadableError(f"{name} is larger than the limit of {limit_mb} MB.")
        if self.bytes > self.limits.submission_mb * MB:
            raise UnreadableError(f"The files add up to more than {self.limits.submission_mb} MB.")
        with member.open() as stream:
            return stream.read(member.size)


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _in_zip(stream: IO[bytes]) -> Iterator[Member]:
    archive = zipfile.ZipFile(stream)
    for info in archive.infolist():
        if not info.filename.endswith(("/", "\\")):
            path = PurePosixPath(info.filename.replace("\\", "/"))
            is_link = stat.S_ISLNK(info.external_attr >> 16)
            yield Member(path, info.file_size, None if is_link else partial(_unzip, archive, info))


def _unzip(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> IO[bytes]:
    # zipfile bounds what one read may expand to only for these two methods.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("it is compressed in an unusual way; make an ordinary zip file")
    return archive.open(info)


def _in_tar(stream: IO[bytes], max_bytes: int) -> Iterator[Member]:
    if stream.read(2) == b"\x1f\x8b":
        stream.seek(0)
        # Expanded once and bounded, since even a tar file's headers can be made huge.
        data = zlib.decompressobj(wbits=31).decompress(stream.read(), max_bytes + 1)
        if len(data) > max_bytes:
            raise ValueError(f"it expands to more than the limit of {max_bytes // MB} MB")
        stream = io.BytesIO(data)
    stream.seek(0)
    archive = tarfile.TarFile(fileobj=stream)
    for info in archive:
        if not info.isdir():
            opener = cast("Callable[[], IO[bytes]]", partial(archive.extractfile, info))
            yield Member(
                PurePosixPath(printable(info.name)), info.size, opener if info.isreg() else None
            )
