"""The ways in which a request to a submission can end without an answer."""

from typing import Literal

from msgspec import Struct


class Fault(Struct, frozen=True, array_like=True):
    """An exception, as the submission's process reports it. No field can be trusted."""

    kind: Literal["raised", "backward", "forbidden", "unsendable"]
    type: str = ""  # the nearest built-in class; for "forbidden", the ban
    file: str = ""
    line: int = 0
    name: str = ""  # the name or module that was not found
    message: str = ""
    traceback: str = ""


class SubmissionError(BaseException):
    """Not an `Exception`, so that a test's own `except` cannot turn it into a pass."""


class Stopped(SubmissionError):
    """The process has ended, or has been ended. The message is ours and is safe to show."""

    def __init__(self, status: Literal["timeout", "crashed"], message: str) -> None:
        super().__init__(message)
        self.status = status


class RemoteError(Exception):
    """The submission raised. A test that expects this uses `expect.raises`."""

    def __init__(self, fault: Fault) -> None:
        super().__init__(fault.traceback or fault.type)
        self.fault = fault
