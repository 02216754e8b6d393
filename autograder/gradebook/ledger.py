"""Grades as they stand: each person's work under the roster and the policy. Nothing is stored."""

from collections.abc import Collection, Set
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache

from autograder.errors import UserError
from autograder.gradebook.database import Gradebook
from autograder.gradebook.policy import FILE, Policy, Terms, read_policy
from autograder.gradebook.records import Outline, current_submissions, outlines
from autograder.gradebook.roster import Person, Roster
from autograder.gradebook.work import Work, load_origins, load_work

NO_ZERO_YET = "No zero is given while some work is not matched to the roster."
SLIP_DAYS_UNKNOWN = "Earlier work is late by an unknown time, so the slip days left are unknown."
UNMATCHED = "Say whose it is with `autograder match`."


@dataclass(slots=True)
class StudentGrade:
    """One person's grade for one assignment."""

    person: Person
    work: Work | None
    status: str  # the work's, or "missing", "excused", "unmatched" or "time_unknown"
    score: float | None = None  # of what has been marked, after the penalty
    max_score: float = 0.0  # of what has been marked
    unmarked: list[str] = field(default_factory=list)
    days_late: int = 0
    slip_days: int = 0
    penalty: float = 0.0
    remarks: list[str] = field(default_factory=list)

    @property
    def fraction(self) -> float | None:
        """The grade, once nothing about it is open."""
        return None if self.score is None or self.unmarked else self.score / self.max_score


class Ledger:
    """Computes everybody's grades from the stored runs, marks, roster and policy."""

    def __init__(
        self, book: Gradebook, as_zero: Collection[str] = (), with_policy: bool = True
    ) -> None:
        """`as_zero` names the statuses, and "unmarked", that count as zero. Otherwise none does."""
        self.book, self.as_zero = book, as_zero
        self.outlines = outlines(book)
        self.roster = Roster(book)
        self.policy = read_policy(book.folder, self.outlines) if with_policy else Policy()
        self._owners = cache(lambda name: self.roster.owners(name, load_origins(book, name)))
        self.everybody = cache(self.lines)  # as it stood when it was first asked for

    def terms(self, assignment: str) -> Terms:
        return self.policy.assignments.get(assignment, Terms())

    def lines(self, assignment: str, among: Set[str] | None = None) -> list[StudentGrade]:
        """The roster in order, and then any work that is nobody's on it, or only `among` these."""
        lines = self._handed_in(assignment, among)
        if self.policy.slip_days and (late := [line for line in lines if line.days_late]):
            left = self._slip_days_left(assignment, {line.person.id for line in late})
            for line in late:
                if (days := left[line.person.id]) is None:
                    line.status = "time_unknown"
                    line.remarks.append(SLIP_DAYS_UNKNOWN)
                else:
                    line.slip_days = min(line.days_late, days)
        # Work that is nobody's yet may be that of anybody who seems to have handed nothing in.
        is_settled = all(self._owners(assignment).values())
        for line in lines:
            if line.work or is_settled or "missing" not in self.as_zero:
                self._score(line, self.outlines[assignment])
            elif line.status == "missing":
                line.remarks.append(NO_ZERO_YET)
        return lines

    def lines_of(self, assignment: str, student: str) -> list[StudentGrade]:
        """Those of the people whose submission this is."""
        among = {person.id for person in self._owners(assignment)[student]}
        lines = self.lines(assignment, among or None)
        return [line for line in lines if line.work and line.work.student == student]

    def submission_of(self, assignment: str, wanted: str) -> str:
        """Staff may name a submission, or somebody on the roster."""
        if wanted in current_submissions(self.book, assignment):
            return wanted
        person = self.roster.find(wanted) if self.roster.people else None
        for line in self.lines(assignment):
            if line.person == person and line.work:
                return line.work.student
        raise UserError(f"There is no submission of {assignment} by {wanted!r}.")

    def _handed_in(self, assignment: str, among: Set[str] | None) -> list[StudentGrade]:
        """Lines with their work and their lateness, but no score yet."""
        found, people = self._owners(assignment), self.roster.people
        students = None
        if among is not None:
            found = {s: [p for p in found[s] if p.id in among] for s in found}
            students = [student for student in found if found[student]]
        lines = {
            id: StudentGrade(people[id], None, "missing") for id in among or people if id in people
        }
        unmatched = []
        everyone = load_work(self.book, assignment, students)
        for work in sorted(everyone.values(), key=lambda work: work.submission):
            owners = found.get(work.student, [])
            if not owners:
                unmatched.append(
                    StudentGrade(Person(work.student), work, "unmatched", remarks=[UNMATCHED])
                )
            for person in owners:
                lines[person.id] = _that_counts(person, work, lines.get(person.id))
        self._apply_terms(assignment, lines)
        return [lines[id] for id in sorted(lines)] + unmatched

    def _apply_terms(self, assignment: str, lines: dict[str, StudentGrade]) -> None:
        terms = self.terms(assignment)

        def person(name: str) -> str:
            # A slip here would cost somebody points without a word.
            where = f"{self.book.folder / FILE}, {assignment}"
            if self.roster.people:
                try:
                    return self.roster.find(name).id
                except UserError as error:
                    raise UserError(f"{where}: {error}") from None
            if name not in self._owners(assignment):
                raise UserError(f"{where}: {name!r} has handed nothing in, and there is no roster.")
            return name

        extensions = {person(name): when for name, when in terms.extensions.items()}
        submitted = {person(name): when for name, when in terms.submitted.items()}
        excused = set(map(person, terms.excused))
        for id, line in lines.items():
            due = extensions.get(id, terms.due)
            if id in excused:
                line.status = "excused"
            elif line.work and due:
                stamp = line.work.origin.time
                if when := submitted.get(id) or (stamp and datetime.fromisoformat(stamp)):
                    line.days_late = self.policy.days_late(when, due)
                elif (
                    line.work.origin.late
                    and self.policy.percent_per_day
                    and line.status == "graded"
                ):
                    line.status = "time_unknown"
                    line.remarks.append(
                        f"Late, by an unknown time. Give it under `submitted` in {FILE}."
                    )

    def _slip_days_left(self, assignment: str, people: Set[str]) -> dict[str, int | None]:
        """For this assignment, after the earlier deadlines have taken theirs. None is unknown."""

        def deadline(name: str) -> tuple[datetime, str]:
            due = self.terms(name).due
            return self.policy.moment(due) if due else datetime.max.replace(tzinfo=UTC), name

        left: dict[str, int | None] = dict.fromkeys(people, self.policy.slip_days)
        for name in self.outlines:
            if self.terms(name).due and deadline(name) < deadline(assignment):
                for line in self._handed_in(name, people):
                    if days := left[line.person.id]:
                        is_known = line.status != "time_unknown"
                        left[line.person.id] = max(0, days - line.days_late) if is_known else None
        return left

    def _score(self, line: StudentGrade, outline: Outline) -> None:
        questions = outline.questions if self.terms(outline.name).written else ()
        full = outline.points + sum(question.points for question in questions)
        line.max_score = full
        work = line.work
        if work:
            line.remarks += work.flags(outline)
        code = work.code_points(outline) if work else None
        if line.status in ("excused", "time_unknown") or (
            code is None and line.status not in self.as_zero
        ):
            return
        score = code or 0.0
        for question in questions:
            if work and (points := work.points_for(question.name)) is not None:
                score += points
            elif code is not None and "unmarked" not in self.as_zero:
                line.unmarked.append(question.name)
                line.max_score -= question.points
        share = self.policy.late_share(line.days_late - line.slip_days)
        line.penalty = round(min(score, share * line.max_score), 4)
        line.score = round(score - line.penalty, 4)


def _that_counts(person: Person, work: Work, earlier: StudentGrade | None) -> StudentGrade:
    """Of two submissions by one person, the later counts unless it is empty."""
    line = StudentGrade(person, work, work.status)
    if earlier and earlier.work:
        line, counts = (earlier, earlier.work) if work.status == "missing" else (line, work)
        line.remarks.append(
            f"Both {earlier.work.student} and {work.student} are this student's. "
            f"{counts.student} counts."
        )
    return line
