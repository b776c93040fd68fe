"""The extension module. Only the names that `cukload` itself exports are public."""

import enum
import os
from collections.abc import Callable, Sequence
from typing import Any, SupportsIndex, TypeAlias, final

_Extents: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
_Path: TypeAlias = str | os.PathLike[str]

version: str
default_gpu: str
cxx_types: dict[str, str]

@final
class Launch:
    """The shape of a launch, and its options, for `kernel[...]`."""

    def __init__(
        self,
        grid: _Extents | None = None,
        block: _Extents | None = None,
        *,
        shared_bytes: int = 0,
        stream: object = None,
        device: object = None,
        cluster: _Extents | None = None,
        cooperative: bool = False,
        dependent: bool = False,
        priority: int | None = None,
        carveout: int | None = None,
    ) -> None: ...

def cover(
    items: _Extents,
    block: _Extents | None = None,
    *,
    shared_bytes: int = 0,
    stream: object = None,
    device: object = None,
    cluster: _Extents | None = None,
    cooperative: bool = False,
    dependent: bool = False,
    priority: int | None = None,
    carveout: int | None = None,
) -> Launch:
    """A launch with a thread for each of `items`, rounded up to whole blocks."""

@final
class Address:
    """A device address, which a kernel gets unchecked."""

    def __init__(self, value: int) -> None: ...

@final
class TensorMap:
    """A descriptor for the Tensor Memory Accelerator, from `tensor_map`."""

    array: object

@final
class Parameter:
    """A parameter of a kernel. What the image doesn't tell is empty or None."""

    name: str
    type: str
    dtype: str | None
    size: int

@final
class KernelInfo:
    """A kernel's signature and resources."""

    name: str
    symbol: str
    signature: str
    arch: str
    params: list[Parameter]
    registers: int | None
    shared_bytes: int
    local_bytes: int
    constant_bytes: int
    spill_bytes: int | None
    max_threads: int

@final
class GlobalInfo:
    """A __device__, __constant__ or __managed__ variable."""

    name: str
    symbol: str
    type: str
    dtype: str | None
    space: str
    size: int

@final
class Occupancy:
    """How much of a kernel one SM holds at once."""

    blocks: int
    warps: int
    max_warps: int
    limits: list[str]

@final
class Costs:
    """The host's time for each step on the way to a kernel's first launch."""

    ms: dict[str, float]
    elapsed_ms: float

@final
class WarmUp:
    """What a warm-up paid for."""

    ms: float
    reserved_bytes: int

@final
class Timing:
    """The GPU's time for some work, in microseconds. `us` is the median."""

    us: float
    p95_us: float | None
    p99_us: float | None
    samples_us: list[float]
    stable: bool
    throttling: list[str]

class ConfiguredKernel:
    """A kernel with the shape of a launch. Calling it launches."""

    def __call__(self, *args: object, **kwargs: object) -> None: ...

class Dispatch:
    def __init__(self, signature: str, names: list[str], deciders: list[tuple[int, bool]], /) -> None: ...
    def __getitem__(self, shape: Launch | tuple[object, ...], /) -> ConfiguredKernel: ...

class Swizzle(enum.Enum):
    bytes_0 = ...
    bytes_32 = ...
    bytes_64 = ...
    bytes_128 = ...

class Takes(enum.Enum):
    number = ...
    array = ...
    arrays = ...
    anything = ...
    compound = ...

class CompilerChoice(enum.Enum):
    auto = ...
    nvrtc = ...
    nvcc = ...

class Dialect(enum.Enum):
    auto = ...
    nvrtc = ...
    nvcc = ...

class Header:
    def __init__(self, name: str, text: str, /) -> None: ...

class CompileOptions:
    gpu: str
    flags: list[str]
    instantiate: list[str]
    pre_includes: list[str]
    def __init__(self, other: CompileOptions = ..., /) -> None: ...

class CompilerOptions: ...
class TimingOptions: ...
class TuningOptions: ...

class Compiler:
    def __init__(self, options: CompilerOptions = ..., /) -> None: ...

class Input:
    @staticmethod
    def from_bytes(name: str, content: bytes, /) -> Input: ...

class Binary:
    def module_with(self, kernel: str, gpu: str, /) -> Input: ...

class SpeltParameter:
    name: str
    type: str

class KernelTemplate:
    template_params: list[SpeltParameter]
    params: list[SpeltParameter]

class Image:
    name: str
    data: bytes
    kernels: list[KernelInfo]
    globals: list[GlobalInfo]
    own_variables: dict[str, bool]
    local_statics: list[str]
    is_from_source: bool
    warnings: list[str]
    notes: list[str]
    costs: Costs
    templates: list[tuple[str, KernelTemplate]]
    def kernel(self, name: str, /) -> KernelInfo: ...
    def variable(self, name: str, /) -> GlobalInfo: ...
    def sass(self, kernel: str, /) -> str: ...
    def ptx(self, kernel: str, /) -> str: ...
    def advice(self, kernel: str, /) -> list[str]: ...

class LoadedKernel:
    def costs(self) -> Costs: ...
    def warm_up(self, printf_bytes: int, heap_bytes: int, stack_bytes: int, shared_bytes: int, /) -> WarmUp: ...

class LoadedModule:
    def kernel(self, name: str, /) -> LoadedKernel: ...
    def address_of(self, name: str, /) -> int: ...
    def write_global(self, name: str, content: bytes, /) -> None: ...

class Program:
    image: Image
    def encode_global(self, name: str, value: object, device: int, /) -> bytes: ...
    def read_global(self, module: LoadedModule, name: str, /) -> Any: ...
    def load(self, device: int, /) -> LoadedModule: ...

class Callee:
    def takes(self, param: int, /) -> Takes: ...
    def may_write(self, param: int, /) -> bool: ...

class TuningProblem:
    def __init__(self, source: Input, kernel: str, size: str, options: CompileOptions, folder: _Path, /) -> None: ...

class VariantResult:
    values: list[tuple[str, str]]
    status: str
    us: float
    reason: str

class Tuned:
    values: list[tuple[str, str]]
    kernel: str
    options: CompileOptions

class Tuning:
    winner: Tuned | None
    results: list[VariantResult]

def open(path: _Path, /) -> Input | Binary: ...
def architectures() -> list[str]: ...
def current_device() -> int: ...
def instance_in(name: str, /) -> str: ...
def build(compiler: Compiler, source: Input, options: CompileOptions, /) -> Program: ...
def callee(program: Program, name: str, takes_strides: list[bool], /) -> Callee: ...
def occupancy(kernel: KernelInfo, threads: int, shared_bytes: int, /) -> Occupancy: ...
def map_array(
    array: object, box: list[int], steps: list[int], swizzle: Swizzle, l2_promotion_bytes: int, fill_with_nan: bool, /
) -> TensorMap: ...
def measure(
    device: int,
    works: Sequence[Callable[[int], None]],
    restore: Callable[[int], None] | None,
    options: TimingOptions,
    /,
) -> list[Timing]: ...
def tune(
    device: int,
    compiler: Compiler,
    problem: TuningProblem,
    vary: list[tuple[str, list[str]]],
    steps: object,
    options: TuningOptions,
    /,
) -> Tuning: ...
def build_of(
    compiler: Compiler, problem: TuningProblem, values: list[tuple[str, str]], /
) -> tuple[str, CompileOptions]: ...
def code_uses(compiler: Compiler, problem: TuningProblem, name: str, /) -> bool: ...
def stored_winner(device: int, compiler: Compiler, problem: TuningProblem, /) -> Tuned: ...
