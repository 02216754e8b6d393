"""Join the reference's modules into one file, and cut its solutions out or edit them."""

import ast
import re
import sys
import textwrap
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from autograder.errors import UserError
from autograder.mistakes import Edit

BEGIN, END = "### BEGIN SOLUTION", "### END SOLUTION"
REGION = re.compile(rf"^( *){BEGIN}\n(.*?)^ *{END}$", re.M | re.S)
STUB = "# YOUR CODE HERE\nraise NotImplementedError"


@dataclass(frozen=True)
class Definition:
    """A top-level statement with the comments above it, solution markers included."""

    name: str | None
    text: str
    methods: tuple[str, ...] = ()  # those that hold a solution

    @property
    def regions(self) -> list[str]:
        return [textwrap.dedent(match[2]) for match in REGION.finditer(self.text)]

    def filled(self, regions: list[str]) -> str:
        """The text with `regions` in the place of the solutions, and without markers."""
        bodies = iter(regions)
        return REGION.sub(lambda m: textwrap.indent(next(bodies).strip("\n"), m[1]), self.text)

    @property
    def solved(self) -> str:
        return self.filled(self.regions)

    @property
    def stubbed(self) -> str:
        return self.filled([STUB] * len(self.regions))

    def edited(self, edit: Edit) -> str:
        news = edit.new if isinstance(edit.new, tuple) else (edit.new,)
        regions = self.regions
        if edit.old is ...:
            if len(news) != len(regions):
                raise ValueError(
                    f"`{self.name}` has {len(regions)} solution regions, not {len(news)}"
                )
            return self.filled([textwrap.dedent(new) for new in news])
        olds = edit.old if isinstance(edit.old, tuple) else (edit.old,)
        for old, new in zip(olds, news, strict=True):
            count = sum(region.count(old) for region in regions)
            if count != 1:
                raise ValueError(
                    f"{old!r} occurs {count} times in the solution of `{self.name}`, not once"
                )
            regions = [_replace(region, old, new) for region in regions]
        return self.filled(regions)


@dataclass(frozen=True)
class Source:
    """The reference's modules, joined into the one file that students work in."""

    imports: str
    libraries: tuple[str, ...]
    definitions: tuple[Definition, ...]

    def definition(self, name: str) -> Definition:
        return next(definition for definition in self.definitions if definition.name == name)

    def text(self, instead: Mapping[str, str] | None = None) -> str:
        """The worked solution, with the definitions named in `instead` replaced."""
        parts = [(instead or {}).get(d.name or "") or d.solved for d in self.definitions]
        joined = self.imports
        for before, part in zip([None, *self.definitions], parts, strict=False):
            is_block = re.search(r"(?m)^(def|class) ", part) or (before and before.name)
            joined += ("\n\n\n" if is_block else "\n\n") + part
        return joined.lstrip("\n") + "\n"


def with_markers(text: str, exercises: Collection[str]) -> str:
    """The whole body is the solution of an exercise that is a function without markers."""
    lines = text.split("\n")
    with suppress(SyntaxError):  # `join` reports it
        for node in reversed(ast.parse(text).body):
            if isinstance(node, ast.FunctionDef) and node.name in exercises:
                body = node.body[1:] if ast.get_docstring(node) else node.body
                own = "\n".join(lines[node.lineno - 1 : node.end_lineno])
                if body and "BEGIN SOLUTION" not in own:
                    lines[node.lineno - 1 : node.end_lineno] = _marked(node, body[0], lines)
    return "\n".join(lines)


def _marked(node: ast.FunctionDef, first: ast.stmt, lines: list[str]) -> list[str]:
    start = min(part.lineno for part in [first, *getattr(first, "decorator_list", [])]) - 1
    indent = lines[first.lineno - 1].encode()[: first.col_offset].decode()
    if indent.strip(" "):
        raise UserError(f"The body of `{node.name}` needs lines of its own, indented with spaces.")
    while lines[start - 1].strip()[:1] in ("#", ""):  # these may give the solution away
        start -= 1
    body = lines[start : node.end_lineno]
    return [*lines[node.lineno - 1 : start], indent + BEGIN, *body, indent + END]


def join(modules: Mapping[str, str]) -> Source:
    """`modules` maps each module's name to its text, in the order in which they are joined."""
    own_packages = {name.partition(".")[0] for name in modules}
    imports: dict[tuple[bool, bool, str], set[str]] = {}
    definitions = []
    for module, text in modules.items():
        try:
            tree = ast.parse(text)
        except SyntaxError as error:
            raise UserError(f"{module}, line {error.lineno}: {error.msg}.") from None
        lines = text.split("\n")
        done = 0
        for node in tree.body:
            end = node.end_lineno or node.lineno
            while end < len(lines) and lines[end].strip() == END:
                end += 1
            chunk, done = "\n".join(lines[done:end]).strip("\n"), end
            if isinstance(node, ast.Import | ast.ImportFrom):
                for source, is_from, item in _imported(node):
                    package = source.partition(".")[0]
                    if package not in own_packages:
                        third_party = package not in sys.stdlib_module_names
                        imports.setdefault((third_party, is_from, source), set()).add(item)
                    elif source not in modules or not is_from or " as " in item:
                        raise UserError(
                            f"{module}, line {node.lineno}: from the reference, only "
                            "`from module import name` works, for a module of this assignment."
                        )
            elif not (node is tree.body[0] and ast.get_docstring(tree)):
                definitions.append(_definition(module, node, chunk, lines))
    libraries = {source.partition(".")[0] for third_party, _, source in imports if third_party}
    return Source(_import_block(imports), tuple(sorted(libraries)), tuple(definitions))


def _imported(node: ast.Import | ast.ImportFrom) -> list[tuple[str, bool, str]]:
    if isinstance(node, ast.Import):
        return [(alias.name, False, ast.unparse(alias)) for alias in node.names]
    return [(node.module or "", True, ast.unparse(alias)) for alias in node.names]


def _import_block(imports: dict[tuple[bool, bool, str], set[str]]) -> str:
    groups: dict[bool, list[str]] = {}
    for (third_party, is_from, source), items in sorted(imports.items()):
        names = sorted(items, key=lambda name: (not name.isupper(), not name[0].isupper(), name))
        lines = (
            [f"from {source} import {', '.join(names)}"]
            if is_from
            else [f"import {n}" for n in names]
        )
        groups.setdefault(third_party, []).extend(lines)
    return "\n\n".join("\n".join(lines) for lines in groups.values())


def _definition(module: str, node: ast.stmt, chunk: str, lines: list[str]) -> Definition:
    definition = Definition(getattr(node, "name", None), chunk)
    if not chunk.count("BEGIN SOLUTION") == chunk.count("END SOLUTION") == len(definition.regions):
        raise UserError(f"{module}, line {node.lineno}: each `{BEGIN}` needs one `{END}` after it.")
    if definition.regions and definition.name is None:
        raise UserError(
            f"{module}, line {node.lineno}: a solution belongs inside a function or class."
        )
    if not isinstance(node, ast.ClassDef):
        return definition
    methods = (
        method.name
        for method in node.body
        if isinstance(method, ast.FunctionDef)
        and any(BEGIN in line for line in lines[method.lineno : method.end_lineno])
    )
    return replace(definition, methods=tuple(methods))


def _replace(region: str, old: str, new: str) -> str:
    """Further lines of `new` are indented like the line on which `old` begins."""
    before, found, after = region.partition(old)
    line = before.rpartition("\n")[2]
    indent = line[: len(line) - len(line.lstrip())]
    return before + new.replace("\n", "\n" + indent) + after if found else region
