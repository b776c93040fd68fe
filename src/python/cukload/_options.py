"""Turns the keywords and values of `load` and its kin into the library's."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from . import _core
from ._errors import ArgumentError

FilePath = str | os.PathLike[str]

_LISTS = {
    *("defines", "flags", "instantiate", "pre_includes", "targets", "without_headers"),
    *("include_dirs", "link", "system_include_dirs"),
}


class Recipe(NamedTuple):
    """All that it takes to build code."""

    source: _core.Input | _core.Binary
    compiler: _core.Compiler
    options: _core.CompileOptions


def cxx_text(value: object) -> str:
    """A macro's value or a template argument. A framework's dtype becomes the name of the C++ type."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).lower()
    dtype = getattr(value, "__name__", str(value)).removeprefix("torch.")
    return "float" if value is float else _core.cxx_types.get(dtype, dtype)


def option_names(options: object) -> list[str]:
    return [name for name in dir(options) if not name.startswith("_")]


def set_options(values: Mapping[str, object], *targets: object) -> None:
    """Gives each value to the target that has a field of its name."""
    owners = {name: target for target in targets for name in option_names(target)}
    for name, value in values.items():
        if name not in owners:
            raise ArgumentError(f"there is no option {name}; the options are {', '.join(sorted(owners))}")
        try:
            setattr(owners[name], name, _library_value(name, value))
        except (TypeError, KeyError, AttributeError):
            raise ArgumentError(f"the option {name} can't be {value!r}") from None


def _library_value(name: str, value: Any) -> object:
    if name in _LISTS and isinstance(value, (str, os.PathLike)):
        value = [value]
    if name == "defines" and isinstance(value, Mapping):
        return [macro if text is None else f"{macro}={cxx_text(text)}" for macro, text in value.items()]
    if name == "headers":
        return [_core.Header(*header) for header in value.items()]
    if name == "link":
        return [_core.open(path) for path in value]
    if name in ("compiler", "dialect"):
        return (_core.CompilerChoice if name == "compiler" else _core.Dialect)[value]
    # Code may be built later, after the current folder has changed.
    if name == "include_dirs":
        return [os.path.abspath(folder) for folder in value]  # noqa: PTH100
    return value


def read_recipe(path: FilePath | None, text: str | bytes | None, name: str, values: Mapping[str, object]) -> Recipe:
    options, settings = _core.CompileOptions(), _core.CompilerOptions()
    set_options({"compiler": "auto", **values}, options, settings)
    compiler = _core.Compiler(settings) if values.keys() & option_names(settings) else _core.Compiler()
    if isinstance(text, (str, bytes, bytearray, memoryview)) and path is None:
        content = text.encode() if isinstance(text, str) else bytes(text)
        return Recipe(_core.Input.from_bytes(name, content), compiler, options)
    if text is not None or not isinstance(path, (str, os.PathLike)):
        raise ArgumentError("give either a file's path, or the code itself as text=...")
    if any(mark in os.fspath(path) for mark in ("\n", "__global__")):
        raise ArgumentError("the first argument is a file's path; give the code itself as text=...")
    return Recipe(_core.open(os.path.abspath(path)), compiler, options)  # noqa: PTH100
