"""IPython's magics, as far as an answer can depend on them. Shell commands are never run.

They are translated into the calls that an exported notebook has, and `Shell` carries those out.
IPython itself is no help here: it takes a third of a second to import, and students may lack it.
"""

import ast
import importlib
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

TRANSPARENT = ("time", "capture", "prun")  # these run their cell as it is
WRITING = ("writefile", "file")
CELL_MAGIC = re.compile(r"(\s*)%%(\w+)(.*)\n?")
LINE_MAGIC = re.compile(r"(?m)^( *+)(?:[\w, ]++= *+)?([!%]\w*)((?:.*\\\n)*.*)")
TIMED = re.compile(r"(?m)^( *+(?:[\w, ]++= *+)?)%time +")
HELP = re.compile(r"(?m)^(?:\?+[\w.]+|[\w.]+\?+) *$")
Namespace = dict[str, Any]


def translate_cell(text: str) -> str:
    """Every line keeps its number, here and in `translate_lines`."""
    if not (match := CELL_MAGIC.match(text)):
        return text
    above, body = "\n" * match[1].count("\n"), text[match.end() :]
    if match[2] in TRANSPARENT:
        return f"{above}\n{body}"
    body = body.removesuffix("\n") + "\n"
    call = f"get_ipython().run_cell_magic({match[2]!r}, {match[3].strip()!r}, {body!r})"
    return above + call if match[2] in WRITING else ""


def translate_lines(text: str) -> str:
    def translate(match: re.Match[str]) -> str:
        name, line = match[2][1:], match[3].strip()
        is_known = match[2].startswith("%") and name in ("run", "cd", "env", "autoreload")
        code = f"get_ipython().run_line_magic({name!r}, {line!r})" if is_known else "pass"
        return match[1] + code + "\n" * match[0].count("\n")

    return LINE_MAGIC.sub(translate, TIMED.sub(r"\1", HELP.sub("pass", text)))


def as_magic(node: ast.AST) -> list[str]:
    """The magic's name, its line and its cell, if `node` is a call of one."""
    match node:
        case ast.Call(func=ast.Attribute(attr="run_line_magic" | "run_cell_magic"), args=args):
            return [str(argument.value) for argument in args if isinstance(argument, ast.Constant)]
    return []


def split_line(line: str) -> tuple[list[str], str]:
    """A magic's options, and the path after them."""
    words = ["".join(word) for word in re.findall(r"\"(.*?)\"|'(.*?)'|(\S+)", line)]
    path = next((word for word in words if not word.startswith("-")), "")
    return words[: words.index(path)] if path else words, path


def appends(options: list[str]) -> bool:
    return "-a" in options or "--append" in options


class Shell:
    """What `get_ipython()` returns to a submission."""

    def __init__(
        self,
        namespace: Namespace,
        run_file: Callable[[Path, Namespace], None],
        new_namespace: Callable[[], Namespace],
    ) -> None:
        self.user_ns, self._run_file, self._new_namespace = namespace, run_file, new_namespace
        self._autoreload = False

    def system(self, command: str) -> None:
        """The grader starts no programs."""

    def run_line_magic(self, name: str, line: str) -> None:
        options, path = split_line(line)
        if name == "run":
            self._run(Path(path if Path(path).is_file() else f"{path}.py"), "-i" in options)
        elif name == "cd":
            os.chdir(line if os.path.isdir(line) else path)
        elif name == "env" and (setting := re.fullmatch(r"(\w+)[ =]+(.*)", line)):
            os.environ[setting[1]] = setting[2]
        elif name == "autoreload":
            self._autoreload = path not in ("0", "off")
        elif name == "time":
            exec(line, self.user_ns)

    def run_cell_magic(self, name: str, line: str, cell: str) -> None:
        if name in TRANSPARENT:
            exec(cell, self.user_ns)
        elif name in WRITING:
            options, path = split_line(line)
            Path(path).parent.mkdir(parents=True, exist_ok=True)  # `!mkdir` has not run
            with open(path, "a" if appends(options) else "w", encoding="utf-8") as file:
                file.write(cell)
            importlib.invalidate_caches()
            if self._autoreload:
                self._reload(os.path.abspath(path))

    def _run(self, path: Path, interactive: bool) -> None:
        if interactive or path.suffix != ".py":
            self._run_file(path, self.user_ns)
            return
        own = self._new_namespace() | {"__name__": "__main__", "__file__": str(path.resolve())}
        self._run_file(path, own)
        self.user_ns.update({name: own[name] for name in own if not name.startswith("__")})

    def _reload(self, file: str) -> None:
        for module in list(sys.modules.values()):
            if getattr(module, "__dict__", {}).get("__file__") == file:
                old = {name: value for name, value in vars(module).items() if callable(value)}
                new = vars(importlib.reload(module))
                renewed = {id(value): new[name] for name, value in old.items()}
                for alias, value in list(self.user_ns.items()):
                    self.user_ns[alias] = renewed.get(id(value), value)
