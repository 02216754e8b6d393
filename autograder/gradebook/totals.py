"""Each person's grade for the whole term."""

from dataclasses import dataclass

from autograder.gradebook.ledger import Ledger, StudentGrade
from autograder.gradebook.roster import Person


@dataclass(frozen=True)
class Total:
    """One person's grade for the whole term."""

    person: Person
    fractions: dict[str, float | None]
    excused: list[str]
    dropped: list[str]
    fraction: float | None  # None while any assignment is open


def term_totals(ledger: Ledger) -> list[Total]:
    """The weighted mean over all assignments in the gradebook."""
    weights = {name: weight for name in ledger.outlines if (weight := ledger.terms(name).weight)}
    people: dict[Person, dict[str, StudentGrade]] = {}
    for name in weights:
        for line in ledger.everybody(name):
            people.setdefault(line.person, {})[name] = line
    absent = 0.0 if "missing" in ledger.as_zero else None
    totals = []
    for person, lines in sorted(people.items(), key=lambda item: item[0].id):
        excused = [name for name, line in lines.items() if line.status == "excused"]
        fractions = {
            name: lines[name].fraction if name in lines else absent
            for name in weights
            if name not in excused
        }
        known = {name: fraction for name, fraction in fractions.items() if fraction is not None}
        is_matched = all(line.status != "unmatched" for line in lines.values())
        dropped, mean = [], None
        if known and len(known) == len(fractions) and is_matched:
            # Of two equally low grades, losing the heavier helps more.
            ranked = sorted(known, key=lambda name: (known[name], -weights[name]))
            dropped = ranked[: min(ledger.policy.drop_lowest, len(ranked) - 1)]
            kept = ranked[len(dropped) :]
            mean = sum(weights[name] * known[name] for name in kept) / sum(
                map(weights.__getitem__, kept)
            )
        totals.append(Total(person, fractions, excused, dropped, mean))
    return totals
