"""How one test ended, in words that a student may read."""

import builtins
import math
import re
import traceback
from dataclasses import dataclass

from autograder.program import Program, place
from autograder.results import Verdict
from autograder.sandbox.faults import Fault, RemoteError, Stopped
from autograder.spec import Exercise, describe_ban
from autograder.suite.statistics import OverBudget
from autograder.values.compare import Mismatch

EXCEPTIONS = frozenset(
    name
    for name, value in vars(builtins).items()
    if isinstance(value, type) and issubclass(value, BaseException)
)
MAX_QUOTE = 80
# What torch's messages about devices mean. The words that a student reads are ours.
DEVICE_FAULTS = {
    r"to be on the same device|indices should be either on cpu|Placeholder storage has not been": (
        "A tensor is on the wrong device. Make new tensors where the inputs are, with "
        "`device=x.device`. The devices meet"
    ),
    r"can't convert \S+ device type tensor to numpy": (
        "A tensor on the GPU is submitted to NumPy without `.cpu()`"
    ),
    r"(CUDA|MPS backend) out of memory": "The GPU's memory runs out",
    r"device-side assert": "An index is out of range, or another of the GPU's assertions fails",
}


@dataclass(frozen=True)
class Outcome:
    test: str
    claim: str
    status: Verdict = "passed"
    observation: str = ""
    margin: float = 0.0
    where: str = ""  # which check failed, and how; empty if that says nothing about the cause
    mismatch: Mismatch | None = None
    # These two are the submission's own text. On hidden inputs, only staff may see them.
    message: str = ""
    traceback: str = ""


def failure(
    test: str, claim: str, error: BaseException, exercise: Exercise, program: Program
) -> Outcome:
    match error:
        case Mismatch():
            return Outcome(
                test, claim, "failed", error.observation, error.margin, error.where, error
            )
        case OverBudget():
            return Outcome(test, claim, "failed", str(error), math.inf, str(error))
        case Stopped():
            return Outcome(test, claim, error.status, str(error), math.inf)
        case RemoteError(fault=fault):
            status, observation = _describe(fault, exercise, program)
            # The numbers in a message are mostly shapes, which tell one slip from another.
            signature = f"{fault.type} {re.findall(r'[0-9]+', fault.message)[:12]}"
            telling = status == "raised" and fault.type not in ("NameError", "SyntaxError")
            where = signature if telling else ""
            return Outcome(
                test,
                claim,
                status,
                observation,
                math.inf,
                where,
                None,
                fault.message,
                fault.traceback,
            )
    # The test ran through on the reference, so what tripped it is the submission's result.
    text = "".join(traceback.format_exception(error, limit=-1))[-2000:]
    if isinstance(error, AssertionError):
        where = f"assert {traceback.extract_tb(error.__traceback__)[-1].lineno}"
        return Outcome(
            test, claim, "failed", "This does not hold.", math.inf, where, traceback=text
        )
    return Outcome(
        test, claim, "failed", "The result does not have the stated form.", math.inf, traceback=text
    )


def _describe(fault: Fault, exercise: Exercise, program: Program) -> tuple[Verdict, str]:
    """Each part of `fault` is shown only if we could have written it ourselves."""
    quote = program.quote(fault.file, fault.line)
    at = "." if quote is None else f" at {place(fault.file, fault.line)}: {quote[:MAX_QUOTE]}"
    if fault.kind == "forbidden":
        ban = describe_ban(fault.type) if fault.type in exercise.banned else "a banned routine"
        return "forbidden", f"This exercise asks you to do without {ban}, which is called{at}"
    if fault.kind == "unsendable":
        return "failed", "The result is too large or too deeply nested to be compared."
    kind = fault.type if fault.type in EXCEPTIONS else "An exception"
    if kind == "NotImplementedError":
        if exercise.name in program.left_raise:
            return "raised", f"Your code is never reached. Remove the stub's `raise`{at}"
        return "not_attempted", f"An unfinished part is reached{at}"
    for sign, meaning in DEVICE_FAULTS.items():
        if re.search(sign, fault.message):
            return "raised", meaning + at
    if fault.kind == "backward":
        return (
            "raised",
            f"{kind} in the backward pass. Is a tensor changed in place after it is used?",
        )
    known = fault.name.isidentifier() and any(
        fault.name in text for text in program.sources.values()
    )
    if known and kind == "NameError":
        kind += f" (`{fault.name}` is not defined)"
    if known and kind == "ModuleNotFoundError":
        kind += f" (the grader has no `{fault.name}`)"
    return "raised", kind + at
