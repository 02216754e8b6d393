"""Whose fault it is decides what happens next."""


class UserError(Exception):
    """A slip by whoever runs the command. It is shown without a traceback."""


class UnreadableError(UserError):
    """What was handed in cannot be graded. The submission gets no score, and the batch goes on."""


class GraderError(Exception):
    """A fault of the grader, the machine or the course. It never becomes a score."""
