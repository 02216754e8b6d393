"""Every student's feedback page, in a zip that the platform takes back."""

import io
import zipfile

from autograder.exports.platforms import Upload
from autograder.gradebook.ledger import Ledger, StudentGrade
from autograder.gradebook.records import Outline, current_runs
from autograder.reports.pages import feedback_name, feedback_page


def feedback_zip(ledger: Ledger, outline: Outline) -> Upload:
    runs = current_runs(ledger.book, outline.name)
    lines: dict[str, list[StudentGrade]] = {}
    for line in ledger.everybody(outline.name):
        if line.work and line.work.brief:
            lines.setdefault(line.work.student, []).append(line)
    buffer, notes = io.BytesIO(), []
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for student, (line, *others) in lines.items():
            assert line.work is not None
            # A group shares a page, and one member's extension is not the others' business.
            agreed = all(
                (other.score, other.penalty) == (line.score, line.penalty) for other in others
            )
            page = feedback_page(
                outline.title, runs[student].result, outline, line.work, line if agreed else None
            )
            prefix = line.work.origin.prefix
            # Moodle would take a group's number for some participant's, and give that one the page.
            if line.work.origin.platform == "moodle" and (others or line.status == "unmatched"):
                prefix = ""
                notes.append(f"Moodle cannot place the page of {student}. Send it yourself.")
            archive.writestr(f"{prefix}feedback.html" if prefix else feedback_name(student), page)
    return Upload(buffer.getvalue(), len(lines), notes)
