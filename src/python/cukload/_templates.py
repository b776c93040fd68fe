"""Works out a template kernel's instance from keywords and from the dtypes of a call's arrays."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from . import _core
from ._errors import ArgumentError
from ._options import cxx_text


class Pointee(NamedTuple):
    """What a parameter points to, through `depth` pointers."""

    type: str
    is_const: bool
    depth: int


def pointee_of(spelling: str, types: Iterable[str]) -> Pointee:
    """Reads a spelling such as `constT*__restrict__`, which has no spaces. The type is "" unless it is in `types`."""
    base, star, rest = spelling.replace("[", "*").partition("*")
    depth = len(star) + rest.count("*")
    for name in types:
        if found := re.fullmatch(f"((?:const|volatile)*){re.escape(name)}((?:const|volatile)*)", base):
            return Pointee(name, "const" in found[1] + found[2], depth)
    return Pointee("", is_const=False, depth=depth)


class Template:
    """A template kernel, and the arguments that were given for it by name."""

    def __init__(self, name: str, definition: _core.KernelTemplate, given: Mapping[str, object]) -> None:
        self.name = name
        self.params = definition.params
        self._names = [param.name for param in definition.template_params]
        self._given = {key: cxx_text(value) for key, value in given.items()}
        if unknown := [key for key in given if key not in self._names]:
            raise ArgumentError(f"{self.signature} has no template parameter {unknown[0]}")
        types = [param.name for param in definition.template_params if param.type in ("class", "typename")]
        numbers = [
            "unsigned",
            "size_t",
            "int32_t",
            "int64_t",
            *(each.replace(" ", "") for each in _core.cxx_types.values()),
        ]
        self.pointees = [pointee_of(param.type, types + numbers) for param in self.params]
        # For each parameter whose dtype decides a template parameter, that template parameter.
        self.deciders = {
            index: each.type
            for index, each in enumerate(self.pointees)
            if each.depth > 0 and each.type in types and each.type not in given
        }
        self.decider_kinds = [(index, self.pointees[index].depth > 1) for index in self.deciders]
        self.undecided = [key for key in self._names if key not in given and key not in self.deciders.values()]

    @property
    def signature(self) -> str:
        return f"{self.name}<{', '.join(self._names)}>({', '.join(param.name for param in self.params)})"

    def instance(self, types: Sequence[str]) -> str:
        """Takes the C++ type of each decider's array, or "" if it has none. Trailing parameters keep their defaults."""
        arguments = dict(self._given)
        for key, cxx_type in zip(self.deciders.values(), types, strict=True):
            if cxx_type:
                arguments.setdefault(key, cxx_type)
        for key in self._names[: len(arguments)] + list(self.deciders.values()):
            if key not in arguments:
                raise self.missing(key)
        return f"{self.name}<{', '.join(arguments[key] for key in self._names[: len(arguments)])}>"

    def missing(self, key: str) -> ArgumentError:
        cure = f"give it, as in kernel({self.name!r}, {key or 'N'}=...)"
        return ArgumentError(f"no array's dtype decides {key} in {self.signature}; {cure}", "bad_argument")


def find_template(image: _core.Image, name: str, given: Mapping[str, object]) -> Template | None:
    """The one template of that name. A plain kernel with the name comes first, unless template arguments are given."""
    found = [each for each in image.templates if each[0] == name]
    found = found or [each for each in image.templates if each[0].endswith(f"::{name}")]
    if len(found) == 1 and (given or all(kernel.name not in (name, found[0][0]) for kernel in image.kernels)):
        return Template(*found[0], given)
    if given:
        raise ArgumentError(f"{name} isn't the name of exactly one template, so it takes no {next(iter(given))}")
    return None
