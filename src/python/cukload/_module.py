"""Modules: the code of one file or text, which is built and loaded for each device that uses it."""

from __future__ import annotations

import functools
import re
import threading
from collections.abc import Iterable
from typing import Any

from . import _core
from ._conversion import device_number
from ._errors import ArgumentError, NotFoundError, UnavailableError
from ._kernel import Kernel
from ._options import FilePath, Recipe, read_recipe

# A template instance may use these types, although the source includes no header for them.
_TYPE_HEADERS = {"__half": "cuda_fp16.h", "__nv_bfloat16": "cuda_bf16.h", "__nv_fp8": "cuda_fp8.h"}
_TOOLKIT_STATIC = re.compile(r"_ZZN?K?(4cuda|3cub|6thrust|18cooperative_groups|\d+__)")
_ARRAY_TYPESTRS = {"bool": "|b1", "float16": "<f2", "float32": "<f4", "float64": "<f8"} | {
    f"{sign}int{8 * size}": f"<{sign or 'i'}{size}" for sign in ("", "u") for size in (1, 2, 4, 8)
}

_architectures = functools.cache(_core.architectures)


def architecture_of(device: int) -> str:
    if not 0 <= device < len(_architectures()):
        raise ArgumentError(f"there is no device {device}; the devices are 0 to {len(_architectures()) - 1}")
    return _architectures()[device]


def _refuse_shared_state(instance: str, image: _core.Image, others: Iterable[_core.Image]) -> None:
    """An instance that is compiled later has its own copy of each global, which only the host can keep equal."""
    mutable = {symbol: symbol for symbol in image.local_statics if not _TOOLKIT_STATIC.match(symbol)}
    for variable in image.globals:
        is_const = image.own_variables.get(variable.name, not variable.name.endswith(">") or "std::" in variable.name)
        if variable.space != "constant" and not is_const:
            mutable[variable.symbol] = variable.name
    for other in others:
        for symbol in mutable.keys() & {*other.local_statics, *(variable.symbol for variable in other.globals)}:
            raise ArgumentError(
                f"{instance} can't be compiled now, because it would get its own copy of the variable "
                f"{mutable[symbol]}; pass instantiate=[{instance!r}] to load"
            )


class GlobalArray:
    """A global variable's memory, for `torch.as_tensor` or `cupy.asarray`. It keeps its module loaded."""

    def __init__(self, loaded: _core.LoadedModule, variable: _core.GlobalInfo) -> None:
        self._loaded = loaded
        typestr = _ARRAY_TYPESTRS.get(variable.dtype or "", "|u1")
        self.__cuda_array_interface__ = {
            "version": 3,
            "shape": (variable.size // int(typestr[2:]),),
            "typestr": typestr,
            "data": (loaded.address_of(variable.symbol), False),
        }


class Module:
    """The kernels and globals of one file or text. Get one from `load` or `compile`. Any thread may use it."""

    __module__ = "cukload"

    def __init__(self, recipe: Recipe, gpu: str) -> None:
        self._recipe = recipe
        self._gpu = gpu
        self._lock = threading.RLock()
        # An instance that was compiled after the module has a program of its own. The module's own instance is "".
        self._programs: dict[tuple[str, str], _core.Program] = {}
        self._loaded: dict[tuple[int, str], _core.LoadedModule] = {}
        # The bytes of each global that was set on a device, and the value, which may hold arrays.
        self._settings: dict[tuple[int, str], tuple[bytes, object]] = {}
        # The modules of a library or program, by their code.
        self._parts: dict[bytes, Module] = {}
        if isinstance(recipe.source, _core.Input):
            self._program()

    def kernel(
        self, name: str | None = None, /, *, strided: bool | Iterable[str] = False, **template: object
    ) -> Kernel:
        """Finds a kernel by its readable name, such as "geo::fill" or "scale<float, 4>", or else the only kernel.

        A template gets its arguments from the keywords, and the rest from the dtypes of each call's arrays. `strided`
        names the parameters for which the kernel handles arrays that aren't contiguous, and True names all.
        """
        if isinstance(self._recipe.source, _core.Binary):
            if name is None:
                raise NotFoundError("name the kernel to take from a library or a program", "ambiguous")
            part = Module(self._recipe._replace(source=self._recipe.source.module_with(name, self._gpu)), self._gpu)
            return self._parts.setdefault(part.image, part).kernel(name, strided=strided, **template)
        return Kernel(self, self._only_name() if name is None else name, strided, template)

    @property
    def kernels(self) -> list[_core.KernelInfo]:
        """The signatures and resources of the kernels that were compiled with the module."""
        return self._program().image.kernels

    @property
    def templates(self) -> list[str]:
        """The names of the template kernels."""
        return sorted({name for name, _ in self._program().image.templates})

    @property
    def globals(self) -> list[_core.GlobalInfo]:
        """The `__device__`, `__constant__` and `__managed__` variables. For source, the toolkit's are left out."""
        image = self._program().image
        own = image.own_variables
        return [each for each in image.globals if each.name in own or each.type or not image.is_from_source]

    @property
    def warnings(self) -> list[str]:
        """The compiler's warnings."""
        return self._program().image.warnings

    @property
    def notes(self) -> list[str]:
        """What is worth knowing about the compile, such as that nvcc was used."""
        return self._program().image.notes

    @property
    def image(self) -> bytes:
        """The compiled code, which is usually a cubin."""
        return self._program().image.data

    def costs(self) -> _core.Costs:
        """What reading and compiling cost. `Kernel.costs` adds the loading and the first launch."""
        return self._program().image.costs

    def get_global(self, name: str, *, device: object = None) -> Any:
        """A variable's value, as a number, a list or a dict. Waits for the device's queued work."""
        number = device_number(device)
        return self._program(gpu=architecture_of(number)).read_global(self._load("", number), name)

    def set_global(self, name: str, value: object, *, device: object = None) -> None:
        """Sets a variable on one device, and checks the value as a launch does. Waits for the device's queued work."""
        number = device_number(device)
        program = self._program(gpu=architecture_of(number))
        content = program.encode_global(name, value, number)
        variable = program.image.variable(name)
        symbol = variable.symbol
        if program.image.own_variables.get(variable.name):
            raise ArgumentError(f"{name} is const, so the kernels may have its first value compiled in", "bad_argument")
        with self._lock:
            self._load("", number)
            for (place, instance), loaded in self._loaded.items():
                if place == number and self._has_global(instance, symbol):
                    loaded.write_global(symbol, content)
            self._settings[number, symbol] = (content, value)

    def global_array(self, name: str, *, device: object = None) -> GlobalArray:
        """A `__device__` variable's memory, as a flat array. Elements that NumPy has no type for are given as bytes."""
        variable = self._program().image.variable(name)
        if variable.space == "constant":
            raise ArgumentError(f"{name} is in constant memory; use get_global and set_global", "bad_argument")
        return GlobalArray(self._load("", device_number(device)), variable)

    def __repr__(self) -> str:
        if isinstance(self._recipe.source, _core.Binary):
            return "<cukload.Module of a library or a program>"
        lines = [f"cukload.Module {self._program().image.name}"]
        lines += [f"  {kernel.signature}" for kernel in self.kernels]
        lines += [f"  template {name}" for name in self.templates]
        return "\n".join(lines + [f"  {variable!r}" for variable in self.globals])

    def _only_name(self) -> str:
        names = self.templates + [kernel.name for kernel in self.kernels if "<" not in kernel.name]
        names = names or [kernel.name for kernel in self.kernels]
        if len(names) != 1:
            raise NotFoundError(f"name a kernel; the module has {', '.join(names) or 'none'}", "ambiguous")
        return names[0]

    def _has_global(self, instance: str, symbol: str) -> bool:
        return any(variable.symbol == symbol for variable in self._program(instance).image.globals)

    def _build(self, instance: str, gpu: str, flags: Iterable[str] = ()) -> _core.Program:
        source, compiler, given = self._recipe
        if isinstance(source, _core.Binary):
            raise ArgumentError("a library or a program holds several modules; use kernel(name).module")
        options = _core.CompileOptions(given)
        options.gpu = gpu
        options.flags = [*options.flags, *flags]
        if instance:
            options.instantiate = [instance]
        headers = [header for name, header in _TYPE_HEADERS.items() if name in " ".join(options.instantiate)]
        options.pre_includes = [*options.pre_includes, *headers]
        return _core.build(compiler, source, options)

    def _program(self, instance: str = "", gpu: str = "") -> _core.Program:
        key = (instance, gpu or self._gpu)
        with self._lock:
            if key not in self._programs:
                self._programs[key] = self._build(*key)
            return self._programs[key]

    def _was_asked_for(self, template: str) -> bool:
        last = template.rpartition("::")[2]
        return any(each.partition("<")[0].rpartition("::")[2] == last for each in self._recipe.options.instantiate)

    def _instance(self, instance: str, name: str) -> tuple[str, _core.KernelInfo]:
        """Compiles an instance, and returns it from the program that had it first."""
        with self._lock:
            program = self._programs.get((instance, self._gpu)) or self._build(instance, self._gpu)
            wanted = program.image.kernel(name)
            others = {key[0]: each.image for key, each in self._programs.items() if key[1] == self._gpu}
            for other, image in others.items():
                for kernel in image.kernels:
                    if (kernel.name, kernel.signature) == (wanted.name, wanted.signature):
                        return other, kernel
            _refuse_shared_state(instance, program.image, others.values())
            self._programs[instance, self._gpu] = program
            return instance, wanted

    def _load(self, instance: str, device: int) -> _core.LoadedModule:
        with self._lock:
            if (device, instance) not in self._loaded:
                loaded = self._program(instance, architecture_of(device)).load(device)
                for (place, symbol), (content, _) in self._settings.items():
                    if place == device and self._has_global(instance, symbol):
                        loaded.write_global(symbol, content)
                self._loaded[device, instance] = loaded
            return self._loaded[device, instance]


def load(
    path: FilePath | None = None, *, text: str | bytes | None = None, name: str = "source.cu", **options: object
) -> Module:
    """Builds a file or a text for the current GPU. It may be source, PTX, a cubin, a fatbin, an object or a library.

    `name` stands for the text in messages. The options are the fields of the C++ library's `CompileOptions` and
    `CompilerOptions`, such as `defines={"TILE": 16}`, `include_dirs=[...]`, `flags=[...]` and `cache=False`.
    """
    recipe = read_recipe(path, text, name, options)
    try:
        gpu = recipe.options.gpu or architecture_of(device_number(None))
    except UnavailableError:
        gpu = _core.default_gpu
    return Module(recipe, gpu)


def compile(
    path: FilePath | None = None, *, text: str | bytes | None = None, name: str = "source.cu", **options: object
) -> Module:
    """Like `load`, but starts no driver. It builds for the option `gpu`, which is "sm_90" by default.

    Launching one of the kernels on another kind of GPU builds the module again.
    """
    recipe = read_recipe(path, text, name, options)
    return Module(recipe, recipe.options.gpu or _core.default_gpu)
