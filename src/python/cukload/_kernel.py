"""Kernels, as users hold them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

from . import _core
from ._conversion import device_number
from ._errors import ArgumentError, NotFoundError
from ._templates import find_template

if TYPE_CHECKING:
    from ._module import Module


class Listing(str):
    """Text that a notebook shows as it is."""

    def __repr__(self) -> str:
        return str(self)


class Compiled(NamedTuple):
    """A kernel in one of a module's programs."""

    instance: str
    info: _core.KernelInfo


class Kernel(_core.Dispatch):
    """A kernel of a module. Any thread may launch it, in one of these ways:

    kernel[grid, block](a, b, n)
    kernel[grid, block, shared_bytes, stream](a, b, n)
    kernel[cukload.cover(n)](a, b, n=n)
    kernel[cukload.Launch(grid, block, cluster=2)](a, b, n)
    """

    __module__ = "cukload"

    def __init__(self, module: Module, name: str, strided: bool | Iterable[str], given: Mapping[str, object]) -> None:
        self.module = module
        self.name = name
        self._callees: dict[_core.Callee, Compiled] = {}
        image = module._program().image
        template = find_template(image, name, given)
        if template and not given and module._was_asked_for(template.name) and _kernel_in(image, name):
            template = None
        self._template = template
        # None for a template whose instance depends on the call.
        self._compiled: Compiled | None = None
        if template and template.deciders:
            self._names = [param.name for param in template.params]
            super().__init__(template.signature, self._names, template.decider_kinds)
        else:
            self._compiled = self._instantiate([]) if template else self._find(name)
            self._names = [param.name for param in self._compiled.info.params]
            super().__init__(self._compiled.info.signature, self._names, [])
        self._takes_strides = self._read_strided(strided)

    def __call__(self, *args: object, **kwargs: object) -> NoReturn:
        shapes = f"{self.name}[cukload.cover(n)](...) or {self.name}[grid, block](...)"
        raise ArgumentError(f"a launch needs its shape; write {shapes}", "bad_launch")

    @property
    def info(self) -> _core.KernelInfo:
        """The signature and the resources."""
        return self._settled().info

    def costs(self, *, device: object = None) -> _core.Costs:
        """What each step up to the first launch on a device has cost. Loads the kernel there if it isn't yet."""
        return self._loaded(self._settled(), device_number(device)).costs()

    def warm_up(
        self,
        *,
        device: object = None,
        printf_bytes: int = 0,
        heap_bytes: int = 0,
        stack_bytes: int = 0,
        shared_bytes: int = 0,
    ) -> _core.WarmUp:
        """Pays now what the first launch would, without running the kernel. Each size is the least to reserve."""
        loaded = self._loaded(self._settled(), device_number(device))
        return loaded.warm_up(printf_bytes, heap_bytes, stack_bytes, shared_bytes)

    def occupancy(self, threads: int, shared_bytes: int = 0) -> _core.Occupancy:
        """How many blocks of this size an SM holds. Needs no GPU."""
        return _core.occupancy(self.info, threads, shared_bytes)

    def ptx(self) -> str:
        """The PTX of the kernel and of the functions that it calls. Needs no GPU."""
        instance, info = self._settled()
        return Listing(self.module._build(instance, self.module._gpu, ["-ptx"]).image.ptx(info.symbol))

    def sass(self) -> str:
        """The machine code, from the toolkit's nvdisasm. Needs no GPU."""
        instance, info = self._settled()
        return Listing(self.module._program(instance).image.sass(info.symbol))

    def advice(self) -> list[str]:
        """What the machine code shows to be costly, and what to try. Needs nvdisasm, but no GPU."""
        instance, info = self._settled()
        return self.module._program(instance).image.advice(info.symbol)

    def custom_op(self, name: str, launch: Callable[..., object] | _core.Launch | tuple[object, ...]) -> Any:
        """Registers the kernel as a PyTorch operator named "namespace::name", which `torch.compile` accepts.

        `launch` takes the kernel's arguments, and returns what would stand between the brackets of a launch. It may
        also be that value itself. The operator mutates each tensor whose pointer isn't const, and returns nothing.
        """
        from ._custom_op import register

        return register(self, name, launch)

    def __repr__(self) -> str:
        if self._compiled is None and self._template:
            return f"cukload.Kernel template {self._template.signature}"
        return f"cukload.Kernel {self.info!r}"

    def _read_strided(self, strided: bool | Iterable[str]) -> list[bool]:
        if isinstance(strided, bool):
            return [strided] * len(self._names)
        names = [strided] if isinstance(strided, str) else list(strided)
        if unknown := [name for name in names if name not in self._names]:
            raise ArgumentError(f"strided names {unknown[0]}, but {self.name} has no such parameter")
        return [name in names for name in self._names]

    def _settled(self) -> Compiled:
        if self._compiled is not None:
            return self._compiled
        used = {each.info.symbol: each for each in self._callees.values()}
        if len(used) != 1:
            cure = f"name one, as in kernel('{self.name}<float>')"
            raise NotFoundError(
                f"{self.name} is a template, and {len(used)} instances were called; {cure}", "ambiguous"
            )
        return next(iter(used.values()))

    def _find(self, name: str) -> Compiled:
        image = self.module._program().image
        if "<" not in name.partition("(")[0] or not image.templates:
            return Compiled("", image.kernel(name))
        instance = _core.instance_in(name)
        # A search by name is loose, so only the compiler can tell which instance a shorter name means.
        found = _kernel_in(image, name)
        if found and found.name.replace(" ", "") == instance.replace(" ", ""):
            return Compiled("", found)
        return Compiled(*self.module._instance(instance, name))

    def _instantiate(self, types: Sequence[str]) -> Compiled:
        assert self._template is not None
        try:
            return self._find(self._template.instance(types))
        except NotFoundError as error:
            if self._template.undecided:
                raise self._template.missing(self._template.undecided[0]) from error
            raise

    def _loaded(self, compiled: Compiled, device: int) -> _core.LoadedKernel:
        return self.module._load(compiled.instance, device).kernel(compiled.info.symbol)

    # The extension module calls these two.

    def _callee_for(self, types: Sequence[str]) -> _core.Callee:
        compiled = self._compiled or self._instantiate(types)
        callee = _core.callee(self.module._program(compiled.instance), compiled.info.symbol, self._takes_strides)
        self._callees[callee] = compiled
        return callee

    def _load(self, callee: _core.Callee, device: int) -> _core.LoadedKernel:
        return self._loaded(self._callees[callee], device)


def _kernel_in(image: _core.Image, name: str) -> _core.KernelInfo | None:
    try:
        return image.kernel(name)
    except NotFoundError:
        return None
