"""Read one student's files out of folders and archives, in memory and within limits.

No link is followed, and no name keeps a `..`, so no path can lead anywhere else. A file that is
damaged or too large is left out, with the reason, and the others are read all the same.
"""

import io
import lzma
import os
import posixpath
import shutil
import stat
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, cast

import msgspec

from autograder.errors import UnreadableError
from autograder.loading.cells import is_code
from autograder.spec import MB, Limits

ARCHIVES = (".zip", ".tar", ".tar.gz", ".tgz")
WORKED_SOLUTION = "worked_solution"  # the folder that a kit may get after the deadline
LITTER = {
    *("__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini", "site-packages", "node_modules"),
    WORKED_SOLUTION,
}
LEFT_OUT = "(left out)"  # among the stored files: the others' names, each with the reason, as JSON
MAX_REASONS = 20
OVERSIZED_ZIP = 10  # up to this many times the limit, a zip is searched for what can be kept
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
            entries = [] if "pyvenv.cfg" in entries and current != path else entries
            pending += ((current / entry, name / printable(entry)) for entry in entries)
        else:
            opener = partial(_open, current) if stat.S_ISREG(info.st_mode) else None
            yield Member(name, info.st_size, opener)


def in_archive(name: str, stream: IO[bytes], max_bytes: int, max_files: int) -> Iterator[Member]:
    listing = _in_zip(stream) if name.lower().endswith(".zip") else _in_tar(stream, max_bytes)
    for count, member in enumerate(listing):
        if count >= 10 * max_files:  # litter counts here, and a stray virtual environment has much
            raise UnreadableError(f"{name} holds more than the limit of {max_files} files.")
        if (path := _safe(member.path)).parts and not any(map(is_litter, path.parts)):
            yield replace(member, path=path)


def _safe(path: PurePosixPath) -> PurePosixPath:
    parts = (piece for part in path.parts for piece in part.split("\\"))
    return PurePosixPath(*(p for p in parts if p.strip("/") not in ("", "..") and p[1:] != ":"))


@dataclass
class Contents:
    """The files that could be read within the limits."""

    files: dict[str, bytes] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)  # each name, with a sentence on why
    others: list[str] = field(default_factory=list)  # what there is beside code, for a message
    comment: bytes = b""  # of a zip that holds code


def gather(members: Iterable[Member], limits: Limits) -> dict[str, bytes]:
    """The files as they were handed in, for the record. Archives stay packed."""
    contents = _Reader(limits, unpack=False).read(members)
    problems = [why for name, why in contents.left_out.items() if may_hold_code(name)]
    if problems and not any(map(may_hold_code, contents.files)):
        raise UnreadableError(" ".join(problems[:3]))
    reasons = {LEFT_OUT: msgspec.json.encode(contents.left_out)} if contents.left_out else {}
    return contents.files | reasons


def unpack(files: Mapping[str, bytes], limits: Limits) -> Contents:
    """Each archive that holds code becomes a folder of its name. Any other stays a data file."""
    reader = _Reader(limits, unpack=True)
    with suppress(msgspec.DecodeError, UnicodeDecodeError):
        reader.found.left_out = msgspec.json.decode(files.get(LEFT_OUT, b""), type=dict[str, str])
    contents = reader.read(_in_memory(n, data) for n, data in files.items() if n != LEFT_OUT)
    # The folders and archives that hold all of it would only lengthen every message.
    folder = posixpath.commonpath([posixpath.dirname(name) for name in contents.files] or [""])
    contents.files = {n.removeprefix(f"{folder}/"): data for n, data in contents.files.items()}
    return contents


def holds_code(name: str, data: bytes, limits: Limits) -> bool:
    """Whether this is an archive with a script or a notebook inside."""
    return is_archive(name) and any(map(is_code, unpack({name: data}, limits).files))


def _in_memory(name: str, data: bytes) -> Member:
    return Member(_safe(PurePosixPath(name)), len(data), partial(io.BytesIO, data))


def may_hold_code(name: str) -> bool:
    return is_code(name) or is_archive(name)


class _Reader:
    """Reads code before data, and small files before large ones, so that a limit cuts least."""

    def __init__(self, limits: Limits, unpack: bool) -> None:
        self.limits, self.unpack = limits, unpack
        self.found = Contents()
        self.data: list[Member] = []
        self.stack = ExitStack()
        self.count = self.bytes = self.data_bytes = 0

    def read(self, members: Iterable[Member]) -> Contents:
        with self.stack:
            try:
                self._read_code(list(members), depth=0)
            except OSError as error:
                where = printable(os.path.basename(error.filename or "The submission"))
                raise UnreadableError(f"{where} cannot be read: {error.strerror}.") from None
            for member in sorted(self.data, key=lambda member: member.size):
                self._try(self._read_data, member)
        return self.found

    def _read_code(self, members: list[Member], depth: int) -> None:
        for member in sorted(
            members, key=lambda member: (is_archive(member.path.name), member.size)
        ):
            if is_code(member.path.name):
                self._try(self._keep, member, self.limits.file_mb)
            elif is_archive(member.path.name):
                self._try(self._read_archive, member, depth)
            else:
                self.data.append(member)
                self.found.others.append(str(member.path))

    def _try(self, read: Callable[..., None], member: Member, *arguments: int) -> None:
        try:
            return read(member, *arguments)
        except UnreadableError as error:
            reason = str(error)
        except READ_ERRORS as error:
            reason = f"{member.path} cannot be read: {getattr(error, 'strerror', None) or error}."
        if len(self.found.left_out) < MAX_REASONS:
            self.found.left_out[str(member.path)] = reason

    def _read_archive(self, member: Member, depth: int) -> None:
        name, limits = str(member.path), self.limits
        is_oversized = 1 < member.size / (limits.submission_mb * MB) <= OVERSIZED_ZIP
        stream: IO[bytes]
        if is_oversized and member.open and name.lower().endswith(".zip") and not depth:
            stream = self.stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            with member.open() as source:
                shutil.copyfileobj(source, stream)
        elif depth >= limits.archive_depth:
            raise UnreadableError(f"{name} is inside more than the limit of {depth} archives.")
        else:
            self._keep(member, limits.submission_mb)
            if not self.unpack:
                return
            stream = io.BytesIO(data := self.found.files.pop(name))
            member = _in_memory(name, data)
        inner = list(in_archive(name, stream, limits.submission_mb * MB, limits.submission_files))
        if not any(may_hold_code(entry.path.name) for entry in inner):
            self.data.append(member)
            names = [f"{name}/{entry.path}" for entry in inner[:3]]
            self.found.others += names or [f"{name} (an empty archive)"]
            return
        if name.lower().endswith(".zip"):
            self.found.comment = zipfile.ZipFile(stream).comment or self.found.comment
        self._read_code([replace(m, path=member.path / m.path) for m in inner], depth + 1)

    def _read_data(self, member: Member) -> None:
        limit = self.limits.data_mb
        if self.data_bytes + member.size > limit * MB:
            raise UnreadableError(f"{member.path} is beyond the limit of {limit} MB for all data.")
        self._keep(member, limit)
        self.data_bytes += member.size

    def _keep(self, member: Member, limit_mb: int) -> None:
        name, limits = str(member.path), self.limits
        if member.open is None:
            raise UnreadableError(f"{name} is a link or a device, not a file.")
        if member.size > limit_mb * MB:
            raise UnreadableError(f"{name} is larger than the limit of {limit_mb} MB.")
        if self.count >= limits.submission_files:
            raise UnreadableError(f"{name} is beyond the limit of {self.count} files.")
        if self.bytes + member.size > limits.submission_mb * MB:
            raise UnreadableError(
                f"{name} is beyond the limit of {limits.submission_mb} MB in all."
            )
        self.count += 1
        self.bytes += member.size
        with member.open() as stream:
            self.found.files[name] = stream.read(member.size)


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
