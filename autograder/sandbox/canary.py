"""Ask a child about the machine before any submission runs: is it confined, and on what device?"""

import os
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import cloudpickle

from autograder.errors import GraderError, UserError
from autograder.sandbox.faults import RemoteError, Stopped
from autograder.sandbox.launcher import NoConfinementError, Sandbox
from autograder.sandbox.transport import SocketTransport
from autograder.spec import Limits
from autograder.values import wire


def prove_confinement(sandbox: Sandbox, secrets: Sequence[Path]) -> None:
    """Raise unless a child fails to read each of `secrets`, and to reach out in other ways."""

    def attempt(files: list[bytes], grader: int) -> list[str]:
        import os
        import socket

        def fork() -> None:
            if os.fork() == 0:
                os._exit(0)

        attempts: dict[str, Callable[[], object]] = {
            f"read {file.decode(errors='replace')}": lambda f=file: open(f, "rb").close()  # type: ignore[misc]
            for file in files
        }
        attempts["read the grader's environment"] = lambda: open(f"/proc/{grader}/environ").close()
        attempts["write outside its folder"] = lambda: os.mkdir("../canary")
        attempts["open a socket"] = lambda: socket.socket().close()
        attempts["start a process"] = fork
        attempts["signal the grader"] = lambda: os.kill(grader, 0)
        succeeded = []
        import numpy

        for library in (os, numpy):  # or a right answer would fail at its first late import
            open(str(library.__file__), "rb").close()
        for what, action in attempts.items():
            try:
                action()
                succeeded.append(what)
            except OSError:
                continue
        return succeeded

    try:
        succeeded = _in_child(
            sandbox, attempt, [os.fsencode(path) for path in secrets], os.getpid()
        )
    except GraderError as error:
        raise NoConfinementError(str(error)) from None
    if succeeded:
        raise NoConfinementError(f"a test process was able to {succeeded[0]}.")


def choose_device(sandbox: Sandbox, wanted: str) -> tuple[str, int]:
    """The kind of device that `--device` means on this machine, and how many there are."""
    if wanted == "cpu":
        return wanted, 1

    def look() -> dict[str, int]:
        import torch

        cuda = torch.cuda.device_count() if torch.cuda.is_available() else 0
        return {"cuda": cuda, "mps": int(torch.backends.mps.is_available()), "cpu": 1}

    devices = {kind: count for kind, count in _in_child(sandbox, look).items() if count}
    if wanted not in ("auto", *devices):
        raise UserError(
            f"--device {wanted} was asked for, but torch finds no such device here. "
            f"Available: {', '.join(devices)}."
        )
    kind = next(iter(devices)) if wanted == "auto" else wanted
    return kind, devices[kind]


def _in_child(sandbox: Sandbox, function: Callable[..., Any], *args: Any) -> Any:
    request = wire.pack((function, args, {}), lambda f: ["shipped", cloudpickle.dumps(f)])
    limits = Limits(seconds=60, memory_mb=8192)
    with (
        closing(sandbox.launcher()) as launcher,
        closing(SocketTransport(launcher, limits)) as transport,
    ):
        try:
            return wire.unpack(transport.ask("call", request, lambda key, arguments: None))
        except (Stopped, RemoteError) as error:
            raise GraderError(f"A test process failed. {error}") from None
