"""Calls any CUDA kernel on the arrays of PyTorch, CuPy or JAX, and checks each argument against its signature.

vadd = cukload.load("kernels/vadd.cu").kernel("vadd")
vadd[cukload.cover(n)](a, b, c, n)
"""

from . import _core
from ._arguments import tensor_map
from ._core import (
    Address,
    Costs,
    GlobalInfo,
    KernelInfo,
    Launch,
    Occupancy,
    Parameter,
    TensorMap,
    Timing,
    WarmUp,
    cover,
)
from ._errors import ArgumentError, CompileError, Error, FileError, NotFoundError, UnavailableError
from ._kernel import Kernel
from ._module import Module, compile, load
from ._timing import measure
from ._tuning import Tuning, VariantResult, load_tuned, tune

__version__: str = _core.version

__all__ = [
    "Address",
    "ArgumentError",
    "CompileError",
    "Costs",
    "Error",
    "FileError",
    "GlobalInfo",
    "Kernel",
    "KernelInfo",
    "Launch",
    "Module",
    "NotFoundError",
    "Occupancy",
    "Parameter",
    "TensorMap",
    "Timing",
    "Tuning",
    "UnavailableError",
    "VariantResult",
    "WarmUp",
    "compile",
    "cover",
    "load",
    "load_tuned",
    "measure",
    "tensor_map",
    "tune",
]
