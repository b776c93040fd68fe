"""Works out a template kernel's instance from keywords and from the dtypes of a call's arrays."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from . import _core
from ._errors import ArgumentError
from ._options import cxx_text


def _pointee_of(spelling: str) -> str | None:
    """The `T` of `constT*__restrict__`. A spelling has no spaces."""
    base, star, _ = spelling.partition("*")
    return base.removeprefix("const").removeprefix("volatile").removesuffix("const") if star else None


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
        # For each parameter whose dtype decides a template parameter, that template parameter.
        self.deciders = {
            index: pointee
            for index, param in enumerate(self.params)
            if (pointee := _pointee_of(param.type)) in types and pointee is not None and pointee not in given
        }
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
