"""The exceptions that cukload raises."""

from __future__ import annotations


class Error(Exception):
    """The base of cukload's exceptions. `code` names the kind of failure, such as "bad_launch"."""

    __module__ = "cukload"

    def __init__(self, message: str, code: str = "bad_option") -> None:
        super().__init__(message)
        self.code = code


class ArgumentError(Error, TypeError, ValueError):
    """An argument doesn't fit the kernel, or a launch's shape or an option is wrong."""

    __module__ = "cukload"


class CompileError(Error):
    """The source doesn't compile or link. `log` holds the compiler's diagnostics."""

    __module__ = "cukload"
    log = ""


class NotFoundError(Error, LookupError):
    """No kernel or global has that name, or several have."""

    __module__ = "cukload"


class FileError(Error, OSError):
    """A file can't be read or written."""

    __module__ = "cukload"


class UnavailableError(Error):
    """The machine lacks a GPU, a driver or a part of the CUDA toolkit."""

    __module__ = "cukload"


_CLASSES: dict[str, type[Error]] = {
    "bad_argument": ArgumentError,
    "bad_launch": ArgumentError,
    "bad_option": ArgumentError,
    "compile_failed": CompileError,
    "link_failed": CompileError,
    "not_found": NotFoundError,
    "ambiguous": NotFoundError,
    "io": FileError,
    "unavailable": UnavailableError,
}


def error_for(code: str, message: str, log: str = "") -> Error:
    """The exception for one of the library's error codes."""
    error = _CLASSES.get(code, Error)(message, code)
    if isinstance(error, CompileError):
        error.log = log or message
    return error
