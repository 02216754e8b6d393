"""Answers from chains of thought: finding the number in a solution, and voting on several."""

import re
from collections import Counter


def extract_answer(solution: str, marker: str = "A:") -> float | None:
    """The first number after the last marker or, if there is no marker, the last number of all.

    None if there is no such number. A number is a run of digits, in which single commas between
    digits are skipped, and then perhaps a point with more digits. A "-" directly before it makes it
    negative, unless that "-" directly follows a digit, as in "9-4". The marker is plain text.

    >>> extract_answer("3 * 400 = 1200. A: $1,200.50 for 3 days."), extract_answer("So 9-4")
    (1200.5, 4.0)
    """
    ### BEGIN SOLUTION
    _, marked, rest = solution.rpartition(marker)  # without a marker, the rest is everything
    numbers = re.findall(r"(?<!\d)-?\d+(?:,\d+)*(?:\.\d+)?", rest)
    if not numbers:
        return None
    return float(numbers[0 if marked else -1].replace(",", ""))
    ### END SOLUTION


def majority_vote(answers: list[float | None]) -> float | None:
    """The most frequent answer. Of several such, the one that appears first in the list.

    None is no answer and gets no votes. It is returned only if there is no answer at all.

    >>> majority_vote([None, 7.0, None, 5.0, 5.0, None, 7.0])
    7.0
    """
    ### BEGIN SOLUTION
    votes = Counter(answer for answer in answers if answer is not None)
    # A Counter keeps the order of first appearance, and max returns the first of equals.
    return max(votes, key=lambda answer: votes[answer], default=None)
    ### END SOLUTION
