"""On a student's own machine, keep a check away from what the grader's sandbox would not allow.

A check runs the student's experiments and cuts the slow ones short, so one that saved its model
could overwrite a trained one. This prevents such accidents on any system. It is not confinement:
code that sets out to can get round it.
"""

import errno
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

# Python's audit events. For those that change files: how many of their arguments are paths.
CHANGES = {
    **dict.fromkeys(("os.remove", "os.rmdir", "os.mkdir", "os.truncate", "os.chmod"), 1),
    **dict.fromkeys(("shutil.rmtree", "sqlite3.connect"), 1),
    **dict.fromkeys(("os.rename", "os.link", "os.symlink"), 2),
}
REFUSED = {
    *("subprocess.Popen", "os.system", "os.exec", "os.fork", "os.posix_spawn", "os.spawn"),
    *("os.startfile", "_winapi.CreateProcess", "socket.connect", "socket.getaddrinfo"),
}
WRITING = os.O_WRONLY | os.O_RDWR | os.O_TRUNC | os.O_CREAT


class Guard:
    """Refuses programs, the network, writing outside `scratch`, and reading inside `hidden`."""

    def __init__(self, scratch: Path, hidden: Sequence[str]) -> None:
        self.writable = [scratch.resolve(), Path(os.devnull).resolve()]
        self.hidden = [Path(folder) for folder in hidden]
        installed = (entry for entry in sys.path if entry.endswith("-packages"))
        ours = str(Path(__file__).parents[1])
        self.python = [Path(p).resolve() for p in (sys.prefix, sys.base_prefix, ours, *installed)]
        self.is_on = False
        sys.addaudithook(self._audit)  # Python has no way to remove it

    @contextmanager
    def on(self) -> Iterator[None]:
        before, self.is_on = self.is_on, True
        try:
            yield
        finally:
            self.is_on = before

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if not self.is_on:
            return
        if event in REFUSED:
            raise PermissionError(errno.EPERM, "The grader has no network and starts no programs")
        writes = event in CHANGES or (event == "open" and arguments[2] & WRITING)
        for name in arguments[: CHANGES.get(event, event == "open")]:
            if not isinstance(name, int):
                path = Path(os.fsdecode(name)).resolve()
                is_closed = writes or (
                    _inside(path, self.hidden) and not _inside(path, self.python)
                )
                if is_closed and not _inside(path, self.writable):
                    raise PermissionError(errno.EACCES, "The grader has only your folder", name)


def _inside(path: Path, folders: Sequence[Path]) -> bool:
    return any(map(path.is_relative_to, folders))
