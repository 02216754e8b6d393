"""Tasks written as text: prompts for a model that continues text, and T5's task prefixes."""


def few_shot_prompt(
    template: str, demonstrations: list[tuple[str, str]], query: str, instruction: str = ""
) -> str:
    r"""The instruction, a block for each demonstration (text, label) in order, and the query.

    A block is the template with "{text}" and "{label}" filled in. The template has no other braces,
    and ends with "{label}". The query's block has an empty label, and then loses any spaces (but no
    line breaks) at its end. An empty instruction is left out. The parts are joined by "\n\n".

    >>> few_shot_prompt("{text} It was {label}", [("Wow.", "good")], "Yawn.")
    'Wow. It was good\n\nYawn. It was'
    """
    ### BEGIN SOLUTION
    parts = [instruction] if instruction else []
    parts += [template.format(text=text, label=label) for text, label in demonstrations]
    parts.append(template.format(text=query, label="").rstrip(" "))
    return "\n\n".join(parts)
    ### END SOLUTION


def text_to_text(task: str, inputs: str | dict[str, str], target: str | float) -> tuple[str, str]:
    """One example of any task as the two strings (source, target), in T5's format.

    For a single text the source is "task: text". For named texts it is "task name: text name: text"
    and so on, in the dict's order. A string target stays as it is. A number, which is not negative,
    is rounded to the nearest multiple of 0.2 (ties go either way) and written with one decimal.

    >>> text_to_text("translate English to German", "Thanks.", "Danke.")
    ('translate English to German: Thanks.', 'Danke.')
    >>> text_to_text("stsb", {"sentence1": "It rains.", "sentence2": "It is wet."}, 3.25)
    ('stsb sentence1: It rains. sentence2: It is wet.', '3.2')
    """
    ### BEGIN SOLUTION
    if isinstance(inputs, str):
        source = f"{task}: {inputs}"
    else:
        source = " ".join([task, *(f"{name}: {text}" for name, text in inputs.items())])
    if not isinstance(target, str):
        target = f"{round(target * 5) / 5:.1f}"
    return source, target
    ### END SOLUTION
