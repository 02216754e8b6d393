"""Results as JUnit XML, which CI systems display: a suite a student, a case an exercise."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from autograder.reports import words
from autograder.reports.terminal import exercise_lines
from autograder.results import SubmissionResult


def as_junit(assignment: str, results: Iterable[SubmissionResult]) -> bytes:
    root = Element("testsuites", name=assignment)
    for result in results:
        student = words.visible(result.student)  # XML has no way to hold a control character
        suite = SubElement(root, "testsuite", name=student)
        group = f"{assignment}.{student}"
        for exercise in result.exercises:
            case = SubElement(suite, "testcase", classname=group, name=exercise.name)
            if exercise.status != "passed":
                message = words.visible(exercise.diagnosis or words.LABELS[exercise.status])
                failure = SubElement(case, "failure", type=exercise.status, message=message)
                failure.text = "\n".join(line.plain for line in exercise_lines(exercise))
        if result.score is None:
            case = SubElement(suite, "testcase", classname=group, name="submission")
            message = words.visible(result.problem or "")
            SubElement(case, "error", type=result.status, message=message)
    for element in (root, *root):
        for total, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
            element.set(total, str(sum(1 for _ in element.iter(tag))))
    indent(root)
    return tostring(root, encoding="utf-8", xml_declaration=True) + b"\n"
