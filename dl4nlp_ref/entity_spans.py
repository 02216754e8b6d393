"""From the tags of a sentence to its entities, and their score. Nested entities are left out."""

from collections.abc import Sequence

from dl4nlp_ref.classification_metrics import f1

Span = tuple[str, int, int]


def entity_spans(tags: Sequence[str]) -> list[Span]:
    """The entities of one sentence as (type, start, end), from left to right. end is exclusive.

    A tag is "O", or "B-" or "I-" followed by a type, which may itself hold hyphens. B- always
    begins an entity. I- continues an entity of the same type that includes the token before it,
    and otherwise begins one.

    >>> entity_spans(["I-PER", "I-PER", "O", "I-LOC", "B-LOC"])
    [('PER', 0, 2), ('LOC', 3, 4), ('LOC', 4, 5)]
    """
    ### BEGIN SOLUTION
    spans: list[Span] = []
    previous = None  # the type of the token before
    for position, tag in enumerate(tags):
        prefix, _, kind = tag.partition("-")
        if prefix == "I" and kind == previous:
            _, start, _ = spans.pop()
            spans.append((kind, start, position + 1))
        elif prefix != "O":
            spans.append((kind, position, position + 1))
        previous = kind
    return spans
    ### END SOLUTION


def span_f1(
    gold: Sequence[Sequence[str]], predicted: Sequence[Sequence[str]]
) -> tuple[float, float, float]:
    """Precision, recall and F1 of the entities, counted over all sentences together.

    gold and predicted hold one list of tags for each sentence. A predicted entity is right if the
    same sentence has a gold one with the same type, start and end. 0 / 0 counts as 0.

    >>> span_f1([["I-PER", "I-PER", "O", "I-LOC"]], [["I-PER", "O", "O", "I-LOC"]])
    (0.5, 0.5, 0.5)
    """
    ### BEGIN SOLUTION
    wanted, found = (
        {(number, span) for number, tags in enumerate(sentences) for span in entity_spans(tags)}
        for sentences in (gold, predicted)
    )
    hits = len(wanted & found)
    precision, recall = hits / max(len(found), 1), hits / max(len(wanted), 1)
    return precision, recall, f1(precision, recall)
    ### END SOLUTION
