"""Splits PTX into its functions and variables, each as statements of tokens."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from processes import ToolError

Statement = tuple[str, ...]

STRING_OR_COMMENT = re.compile(r'("(?:[^"\\\n]|\\.)*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
# These end with their line, and have no semicolon.
LINE_DIRECTIVE = re.compile(r"^[ \t]*\.(version|target|address_size|file|loc)\b(.*)$", re.MULTILINE)
TOKEN = re.compile(r'"(?:[^"\\\n]|\\.)*"|[\w$%.]+(?:::[\w$.]+)*|\S')
NAME = re.compile(r"[A-Za-z_$%][\w$]*")


@dataclass
class Definition:
    """A kernel, a device function or a variable. Only a function that is defined has a body."""

    name: str
    head: Statement
    body: list[Statement] = field(default_factory=list)

    def is_kernel(self) -> bool:
        return ".entry" in self.head and bool(self.body)

    def is_function(self) -> bool:
        return ".entry" in self.head or ".func" in self.head


@dataclass
class Module:
    target: str
    definitions: dict[str, Definition]


def declared_name(declaration: Statement) -> str:
    """The first name outside parentheses, which hold a function's result and a variable's attributes."""
    depth = 0
    for token in declaration:
        depth += (token == "(") - (token == ")")
        if depth == 0 and NAME.fullmatch(token):
            return token
    raise ToolError(f"can't read the PTX statement `{' '.join(declaration[:20])}`")


def parse(text: str) -> Module:
    text = STRING_OR_COMMENT.sub(lambda found: found[1] or " ", text)
    target = " ".join(rest.strip() for name, rest in LINE_DIRECTIVE.findall(text) if name in ("target", "address_size"))
    if not target:
        raise ToolError("the output has no .target, so it isn't PTX")
    tokens = iter(TOKEN.findall(LINE_DIRECTIVE.sub("", text)))
    definitions: dict[str, Definition] = {}
    head: list[str] = []
    for token in tokens:
        if token != ";" and (token != "{" or "=" in head):
            head.append(token)
            continue
        body = list(_body(tokens)) if token == "{" else []
        if head[:1] == [".alias"] and head[-1] in definitions:
            definitions[head[1]] = Definition(head[1], tuple(head))
        elif head and head[0] not in (".section", ".pragma"):
            name = declared_name(tuple(head))
            if body or name not in definitions or not definitions[name].body:
                definitions[name] = Definition(name, tuple(head), body)
        head = []
    if head:
        raise ToolError(f"the PTX ends within `{' '.join(head[:20])}`")
    return Module(target, definitions)


def _body(tokens: Iterator[str]) -> Iterator[Statement]:
    """Reads to a function's closing brace. A label, and each brace of an inner block, is a statement."""
    depth = 1
    statement: list[str] = []
    for token in tokens:
        depth += (token == "{") - (token == "}")
        if depth == 0:
            yield (*statement, token)
            return
        if token != ";":
            statement.append(token)
        is_brace = len(statement) == 1 and token in ("{", "}")
        is_label = len(statement) == 2 and token == ":"
        if statement and (token == ";" or is_brace or is_label):
            yield tuple(statement)
            statement = []
    raise ToolError("the PTX ends within a function")
