"""Read the names that learning platforms give to the files and folders of a bulk download."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from autograder.results import Origin

CANVAS = re.compile(
    r"(?P<prefix>(?P<name>\w*?)(?P<late>_LATE)?_(?P<id>\d+)_(?:(?P<order>\d{3,})_|(?=(?:text|link)\.html$)))"
    r"(?P<file>.+)"
)
CANVAS_ANONYMOUS = re.compile(
    r"(?P<prefix>(?P<late>LATE_)?(?P<name>anon)_(?P<id>[^\W_]{5})_(?P<order>\d+)_)(?P<file>.+)"
)
# Canvas numbers a file whose name the student has used before.
CANVAS_COPY = re.compile(r"-(?:\d+|[0-9a-f]{8}-[0-9a-f-]{27})(?=(?:\.[A-Za-z]+)+$)")
MOODLE = re.compile(r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+_?(?P<file>.*)")
BLACKBOARD = re.compile(r"(?P<name>.+)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)")
BRIGHTSPACE = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- "
    r"(?P<time>(?P<month>[A-Z][a-z]{2})[a-z]* (?P<day>\d\d?), (?P<year>\d{4}) "
    r"(?P<hour>\d\d?)_?(?P<minute>\d\d) (?P<half>[AP])M)(?: - (?P<file>.+))?"
)
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
# A student's own `data_2030_100_x.py` fits Canvas's pattern, so a few such names prove nothing.
MIN_SHARE = 0.5


@dataclass(frozen=True)
class Claim:
    """Whose an entry of a download is, and what its owner called it."""

    student: str
    origin: Origin
    file: str


def recognise(names: list[str]) -> dict[str, Claim]:
    """The claims of the one platform that accounts for most of `names`, if any does."""
    readers: list[Callable[[str], Claim | None]] = [_moodle, _blackboard, _brightspace, _canvas]
    for reader in readers:
        claims = {name: claim for name in names if (claim := reader(name))}
        if claims and (reader is not _canvas or len(claims) > MIN_SHARE * len(names)):
            return _without_title(claims) if reader is _blackboard else claims
    return {}


def nbgrader_time(text: str) -> str | None:
    """The time in a `timestamp.txt`, or None if its zone is not certain."""
    clock, _, zone = text.strip().rpartition(" ")
    try:
        if zone[:1].isalpha():
            time = datetime.fromisoformat(clock).replace(tzinfo=ZoneInfo(zone))
        else:
            time = datetime.fromisoformat(clock + zone if zone[:1] in "+-" else text.strip())
    except (ValueError, KeyError, OSError):
        return None
    return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC).isoformat()


def _canvas(name: str) -> Claim | None:
    if not (match := CANVAS_ANONYMOUS.fullmatch(name) or CANVAS.fullmatch(name)):
        return None
    origin = Origin(
        "canvas",
        match["name"],
        match["id"],
        late=bool(match["late"]),
        order=int(match["order"] or 0),
        prefix=match["prefix"] if match["order"] else "",
    )
    return Claim(f"{match['name']}_{match['id']}", origin, CANVAS_COPY.sub("", match["file"]))


def _moodle(name: str) -> Claim | None:
    if not (match := MOODLE.fullmatch(name)):
        return None
    student = f"{match['name']}_{match['id']}" if match["id"] else match["name"]
    # The upload of feedback takes the name to end at the first underscore.
    folder = f"{match['name'].replace('_', ' ')}_{match['id']}_assignsubmission_file/"
    origin = Origin(
        "moodle", match["name"], match["id"] or "", prefix=folder if match["id"] else ""
    )
    return Claim(student, origin, match["file"])


def _blackboard(name: str) -> Claim | None:
    if not (match := BLACKBOARD.fullmatch(name)):
        return None
    time = _time(*map(int, match["time"].split("-")))
    return Claim(match["name"], Origin("blackboard", time=time), match["file"] or "receipt.txt")


def _without_title(claims: dict[str, Claim]) -> dict[str, Claim]:
    """Blackboard writes `<title>_<user>`, and both may hold underscores. The title is shared."""
    splits = [claim.student.split("_")[:-1] for claim in claims.values()]
    shared = 0
    while all(len(parts) > shared and parts[shared] == splits[0][shared] for parts in splits):
        shared += 1
    return {
        name: Claim("_".join(claim.student.split("_")[shared:]), claim.origin, claim.file)
        for name, claim in claims.items()
    }


def _brightspace(name: str) -> Claim | None:
    match = BRIGHTSPACE.fullmatch(name)
    if not match or match["month"] not in MONTHS:
        return None
    hour = int(match["hour"]) % 12 + (12 if match["half"] == "P" else 0)
    date = int(match["year"]), MONTHS.index(match["month"]) + 1, int(match["day"])
    origin = Origin(
        "brightspace", match["name"], match["id"], _time(*date, hour, int(match["minute"]))
    )
    return Claim(f"{match['name']}_{match['id']}", origin, match["file"] or "")


def _time(year: int, month: int, day: int, hour: int, minute: int, second: int = 0) -> str | None:
    try:
        return datetime(year, month, day, hour, minute, second).isoformat()
    except ValueError:
        return None
