"""Finds a kernel's fastest correct variant, and stores it where the command finds it."""

from __future__ import annotations

import contextlib
import functools
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from . import _core
from ._conversion import device_number
from ._errors import ArgumentError, Error
from ._kernel import Kernel
from ._module import Module, architecture_of
from ._options import FilePath, Recipe, cxx_text, read_recipe, set_options
from ._timing import Work, run_on_stream

Variant = dict[str, Any]
Texts = list[tuple[str, str]]


class VariantResult(NamedTuple):
    """What became of a variant. `status` is "ok", "wrong", "compile_failed", "cannot_launch" or "faulted"."""

    variant: Variant
    status: str
    us: float | None
    reason: str


class Tuning(NamedTuple):
    """The winner's kernel and values, which are None if no variant was right, and every result, the best first."""

    kernel: Kernel | None
    variant: Variant | None
    results: list[VariantResult]

    def __repr__(self) -> str:
        labels = [" ".join(f"{name}={value}" for name, value in each.variant.items()) for each in self.results]
        width = max(map(len, labels), default=0)
        outcomes = [
            f"{each.status}: {each.reason.partition(chr(10))[0]}" if each.us is None else f"{each.us:.2f} us"
            for each in self.results
        ]
        return "\n".join(f"{label:{width}}  {outcome}" for label, outcome in zip(labels, outcomes, strict=True))


class _Problem:
    def __init__(
        self,
        recipe: Recipe,
        kernel: str,
        size: str | Mapping[str, object],
        folder: FilePath,
        device: object,
        strided: bool | Iterable[str],
    ) -> None:
        if isinstance(recipe.source, _core.Binary):
            raise ArgumentError("a library or a program can't be tuned; give the kernel's source")
        # The command keys a problem by its arguments, in this form.
        words = size if isinstance(size, str) else " ".join(sorted(f"{name}={value}" for name, value in size.items()))
        self.recipe = recipe
        self.device = device_number(device)
        self.native = _core.TuningProblem(recipe.source, kernel, words, recipe.options, folder)
        self._strided = strided

    def kernel(self, name: str, options: _core.CompileOptions) -> Kernel:
        module = Module(self.recipe._replace(options=options), architecture_of(self.device))
        return module.kernel(name, strided=self._strided)


def _plain_value(text: str) -> object:
    for number in (int, float):
        with contextlib.suppress(ValueError):
            if str(value := number(text)) == text:
                return value
    return {"true": True, "false": False}.get(text, text)


class _WatchedVariant(Variant):
    """A variant that adds each name whose value is read to a set."""

    read: set[str]

    def __getitem__(self, name: str) -> Any:
        self.read.add(name)
        return super().__getitem__(name)

    def __getattribute__(self, method: str) -> Any:
        if method in ("get", "pop", "items", "values"):
            self.read.update(self)
        return super().__getattribute__(method)

    def __iter__(self) -> Iterator[str]:
        # With an iterator of its own, a dict is copied or unpacked through `__getitem__`.
        return super().__iter__()


class _Steps:
    """The functions that the library's sweep calls."""

    def __init__(
        self,
        problem: _Problem,
        vary: Mapping[str, Iterable[object]],
        launch: Callable[[Kernel, Variant], object],
        check: Callable[[], object],
        where: Callable[[Variant], object] | None,
        restore: Work | None,
        prepare: Callable[[Kernel, Variant], object] | None,
    ) -> None:
        for name, values in vary.items():
            if isinstance(values, (str, bytes)) or not isinstance(values, Iterable):
                raise ArgumentError(f"vary takes a list of values for {name}, as in [{values!r}]", "bad_option")
        self.values = {name: {cxx_text(value): value for value in values} for name, values in vary.items()}
        self.restore = restore and functools.partial(run_on_stream, restore, problem.device)
        self._problem, self._launch, self._check, self._where, self._prepare = problem, launch, check, where, prepare
        self._kernels: dict[tuple[tuple[str, str], ...], Kernel] = {}
        self.names_read: set[str] = set()

    def variant(self, texts: Texts) -> Variant:
        return {name: self.values.get(name, {}).get(text, text) for name, text in texts}

    def _watched(self, texts: Texts) -> Variant:
        variant = _WatchedVariant(self.variant(texts))
        variant.read = self.names_read
        return variant

    def kernel(self, texts: Texts) -> Kernel:
        if tuple(texts) not in self._kernels:
            kernel = self._problem.kernel(*_core.build_of(self._problem.recipe.compiler, self._problem.native, texts))
            if self._prepare:
                self._prepare(kernel, self._watched(texts))
            self._kernels[tuple(texts)] = kernel
        return self._kernels[tuple(texts)]

    def where(self, texts: Texts) -> bool:
        return self._where is None or bool(self._where(self.variant(texts)))

    def launch(self, texts: Texts, stream: int) -> None:
        work = functools.partial(self._launch, self.kernel(texts), self._watched(texts))
        run_on_stream(work, self._problem.device, stream)

    def check(self, texts: Texts) -> bool:
        try:
            verdict = self._check()
        except AssertionError as error:
            raise Error(str(error) or "an assertion failed", "check_failed") from error
        return verdict is None or bool(verdict)


def tune(
    path: FilePath | None = None,
    *,
    kernel: str,
    vary: Mapping[str, Iterable[object]],
    launch: Callable[[Kernel, Variant], object],
    restore: Work,
    check: Callable[[], object],
    size: str | Mapping[str, object] = "",
    where: Callable[[Variant], object] | None = None,
    prepare: Callable[[Kernel, Variant], object] | None = None,
    max_variants: int = 0,
    max_seconds: float = 0,
    resume: bool = False,
    folder: FilePath = "",
    device: object = None,
    strided: bool | Iterable[str] = False,
    text: str | bytes | None = None,
    name: str = "source.cu",
    **options: object,
) -> Tuning:
    """Compiles, checks and times each combination of the values in `vary`, and stores the results.

    A varied name is a macro, or stands in the kernel's name, as in "matmul<TILE>". Before each run, `restore()` must
    reset the outputs. `launch(kernel, variant)` then queues the run. `check()` rejects the result by returning a false
    value other than None, or by raising AssertionError. `size` tells this problem from others: {"n": 4096}.
    `where(variant)` selects combinations, and `prepare(kernel, variant)` runs once for each, as to set globals. With
    `resume`, variants that have a stored result aren't tried again. The other options are those of `load`.
    """
    problem = _Problem(read_recipe(path, text, name, options), kernel, size, folder, device, strided)
    steps = _Steps(problem, vary, launch, check, where, restore, prepare)
    limits = _core.TuningOptions()
    set_options({"max_variants": max_variants, "max_seconds": max_seconds, "resume": resume}, limits)
    texts = [(key, list(values)) for key, values in steps.values.items()]
    outcome = _core.tune(problem.device, problem.recipe.compiler, problem.native, texts, steps, limits)
    results = [
        VariantResult(steps.variant(each.values), each.status, each.us if each.status == "ok" else None, each.reason)
        for each in outcome.results
    ]
    if outcome.winner is None:
        return Tuning(None, None, results)
    # A sweep that only resumed has still launched its leaders.
    for key in steps.values:
        if key not in steps.names_read and not _core.code_uses(problem.recipe.compiler, problem.native, key):
            message = f"{key} is varied, but neither the source nor launch uses it; check its spelling"
            warnings.warn(message, stacklevel=2)
    return Tuning(steps.kernel(outcome.winner.values), steps.variant(outcome.winner.values), results)


def load_tuned(
    path: FilePath | None = None,
    *,
    kernel: str,
    size: str | Mapping[str, object] = "",
    folder: FilePath = "",
    device: object = None,
    strided: bool | Iterable[str] = False,
    text: str | bytes | None = None,
    name: str = "source.cu",
    **options: object,
) -> tuple[Kernel, Variant]:
    """The stored winner for this source, kernel, size and GPU, and its values. Raises `NotFoundError` without one."""
    problem = _Problem(read_recipe(path, text, name, options), kernel, size, folder, device, strided)
    winner = _core.stored_winner(problem.device, problem.recipe.compiler, problem.native)
    return problem.kernel(winner.kernel, winner.options), {key: _plain_value(value) for key, value in winner.values}
