"""Writes a kernel's PTX, with all that it calls and uses, in a form that leaves out what has no meaning.

Registers, labels, parameters, device functions, shared variables and the compiler's own constants are numbered in the
order of their first use. Every instruction, operand, alignment, launch bound and initialiser stays, in its order.
A constant that is only stored is written in its store, so that a report shows the value beside its place.
Of the place that a failed assertion prints, the file's folders and the function's name are left out, since the two
compilers spell a template's arguments differently. The condition, the file's name and the line stay.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from assertions import FILE_PARAMETER, assertion_strings
from symbols import stable_symbol

from ptx import Definition, Module, Statement, declared_name

LINKAGE = (".visible", ".weak")
INTEGER = re.compile(r"-?\d+")
NUMBERED_REGISTER = re.compile(r"(%[a-z]+)\d+")
# No program can look these up by name: strings, a function's name for assert, and a local array's initial values.
COMPILER_CONSTANT = re.compile(r"\$str|__unnamed_\d|__const[_$]|__T\d|constinit")


class NormalisedKernel:
    def __init__(self, module: Module, kernel: Definition) -> None:
        self.module = module
        self.used = [kernel]  # Grows as each definition names others.
        self.lines = [f".target {module.target}"]
        self._names = {id(kernel): "kernel"}
        for definition in self.used:
            self.lines += map(" ".join, self._statements(definition))

    def _statements(self, definition: Definition) -> Iterator[Statement]:
        # The compiler moves a shared variable into a function if no other function uses the variable.
        shared = {declared_name(each): each for each in definition.body if each[0] == ".shared"}
        visible = {name: Definition(name, head) for name, head in shared.items()}
        banks = {each[2]: each[1] for each in definition.body if _declares_register_bank(each)}
        labels = {each[0] for each in definition.body if each[-1] == ":"}
        places = assertion_strings(definition.body)
        numbers: dict[str, str] = {}
        counts: Counter[str] = Counter()

        def numbered(token: str, kind: str) -> str:
            if token not in numbers:
                numbers[token] = f"{kind}#{counts[kind]}"
                counts[kind] += 1
            return numbers[token]

        def renamed(token: str) -> str:
            if token == definition.name:
                return self._names[id(definition)]
            if (register := NUMBERED_REGISTER.fullmatch(token)) and register[1] in banks:
                return numbered(token, f"%{banks[register[1]][1:]}")
            if token in labels:
                return numbered(token, "label")
            if token.startswith("__local_depot"):
                return numbered(token, "stack")
            if token.startswith(f"{definition.name}_param_"):
                return numbered(token, "parameter")
            if other := visible.get(token) or self.module.definitions.get(token):
                if token in places and (text := _string(other)) is not None:
                    return repr(text.rpartition(b"/")[2]) if places[token] == FILE_PARAMETER else "function"
                return self._name(other)
            return token

        head = tuple(token for token in definition.head if token not in LINKAGE)
        if (text := _string(definition)) is not None:
            head = (*head[: head.index("=") + 1], repr(text))
        yield tuple(map(renamed, head))
        for statement in _with_stored_constants(definition.body):
            if statement[0] != ".shared" and not _declares_register_bank(statement):
                yield tuple(map(renamed, statement))

    def _name(self, definition: Definition) -> str:
        if id(definition) not in self._names:
            self._names[id(definition)] = _public_name(definition) or f"symbol#{len(self.used)}"
            self.used.append(definition)
        return self._names[id(definition)]


def _declares_register_bank(statement: Statement) -> bool:
    return len(statement) == 6 and statement[0] == ".reg" and statement[2].startswith("%") and statement[3] == "<"


def _with_stored_constants(body: Sequence[Statement]) -> Iterator[Statement]:
    def is_store(statement: Statement) -> bool:
        return statement[0].startswith("st.") and statement[-3:-1] == ("]", ",")

    other_uses = Counter(token for each in body for token in (each[:-1] if is_store(each) else each))
    constants = {
        each[1]: each[3:]
        for each in body
        if each[0].startswith("mov.") and INTEGER.fullmatch("".join(each[3:])) and other_uses[each[1]] == 1
    }
    for statement in body:
        if is_store(statement) and statement[-1] in constants:
            yield (*statement[:-1], *constants[statement[-1]])
        elif not (statement[0].startswith("mov.") and statement[1] in constants):
            yield statement


def _public_name(definition: Definition) -> str | None:
    """The name has meaning where the host or the linker finds the definition by it."""
    if ".shared" in definition.head or COMPILER_CONSTANT.match(definition.name):
        return None
    if definition.body and not definition.is_kernel():
        return None
    return stable_symbol(definition.name)


def _string(definition: Definition) -> bytes | None:
    """The bytes of a constant that the compiler made, which read better as text."""
    head = definition.head
    if ".b8" not in head or "=" not in head or not COMPILER_CONSTANT.match(definition.name):
        return None
    values = head[head.index("=") + 2 : -1 : 2]
    return bytes(map(int, values)) if all(value.isdecimal() and int(value) < 256 for value in values) else None
