"""The ways to call one kernel, c = a + b, on PyTorch's tensors. Each builds it from source text."""

import ctypes
import importlib.util
from collections.abc import Callable
from typing import Any, NamedTuple

import torch

import cukload

SOURCE = """extern "C" __global__ void vadd(const float* a, const float* b, float* c, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}
"""
SIZE, GRID, BLOCK = 1024, 4, 256

# Takes a number of launches, and makes them in a loop of its own, so that no contender pays for a wrapper.
Launches = Callable[[int], None]


def with_cukload(a: Any, b: Any, c: Any) -> Launches:
    vadd = cukload.load(text=SOURCE).kernel("vadd")

    def launches(count: int) -> None:
        for _ in range(count):
            vadd[GRID, BLOCK](a, b, c, SIZE)

    return launches


def with_cukload_cover(a: Any, b: Any, c: Any) -> Launches:
    vadd = cukload.load(text=SOURCE).kernel("vadd")

    def launches(count: int) -> None:
        for _ in range(count):
            vadd[cukload.cover(SIZE)](a, b, c, SIZE)

    return launches


def with_cupy(a: Any, b: Any, c: Any) -> Launches:
    import cupy
    import numpy

    vadd = cupy.RawKernel(SOURCE, "vadd")

    def launches(count: int) -> None:
        for _ in range(count):
            vadd((GRID,), (BLOCK,), (a.data_ptr(), b.data_ptr(), c.data_ptr(), numpy.int32(SIZE)))

    return launches


def with_cuda_core(a: Any, b: Any, c: Any) -> Launches:
    from cuda import core

    device = core.Device()
    device.set_current()
    program = core.Program(SOURCE, "c++", core.ProgramOptions(arch=f"sm_{device.arch}"))
    vadd, stream = program.compile("cubin").get_kernel("vadd"), device.default_stream
    config, size = core.LaunchConfig(grid=GRID, block=BLOCK), ctypes.c_int32(SIZE)

    def launches(count: int) -> None:
        for _ in range(count):
            core.launch(stream, config, vadd, a.data_ptr(), b.data_ptr(), c.data_ptr(), size)

    return launches


def with_triton(a: Any, b: Any, c: Any) -> Launches:
    import triton
    import triton.language as tl

    # Triton evaluates annotations, unless they are strings.
    def add(a: "Any", b: "Any", c: "Any", n: "Any"):  # type: ignore[no-untyped-def]  # noqa: ANN202
        i = tl.program_id(0) * 256 + tl.arange(0, 256)
        tl.store(c + i, tl.load(a + i, i < n) + tl.load(b + i, i < n), i < n)

    vadd = triton.jit(add)

    def launches(count: int) -> None:
        for _ in range(count):
            vadd[(GRID,)](a, b, c, SIZE)

    return launches


def launches_of_wrapper(add: Any, a: Any, b: Any, c: Any) -> Launches:
    def launches(count: int) -> None:
        for _ in range(count):
            add(a, b, c, SIZE)

    return launches


def with_tvm_ffi(a: Any, b: Any, c: Any) -> Launches:
    import tvm_ffi.cpp

    wrapper = f"""#include <tvm/ffi/extra/c_env_api.h>
void add(tvm::ffi::TensorView a, tvm::ffi::TensorView b, tvm::ffi::TensorView c, int n) {{
  const auto stream = static_cast<cudaStream_t>(TVMFFIEnvGetStream(a.device().device_type, a.device().device_id));
  vadd<<<{GRID}, {BLOCK}, 0, stream>>>((float*)a.data_ptr(), (float*)b.data_ptr(), (float*)c.data_ptr(), n);
}}"""
    module = tvm_ffi.cpp.load_inline("vadd", cuda_sources=SOURCE + wrapper, functions="add")
    return launches_of_wrapper(module.add, a, b, c)


def with_load_inline(a: Any, b: Any, c: Any) -> Launches:
    from torch.utils.cpp_extension import load_inline

    head = "void add(torch::Tensor a, torch::Tensor b, torch::Tensor c, int n)"
    body = f"{{ vadd<<<{GRID}, {BLOCK}>>>(a.data_ptr<float>(), b.data_ptr<float>(), c.data_ptr<float>(), n); }}"
    module = load_inline("vadd", cpp_sources=head + ";", cuda_sources=SOURCE + head + body, functions="add")
    return launches_of_wrapper(module.add, a, b, c)


class Contender(NamedTuple):
    package: str
    build: Callable[[Any, Any, Any], Launches]

    def is_installed(self) -> bool:
        top = self.package.partition(".")[0]
        return all(importlib.util.find_spec(name) is not None for name in (top, self.package))


CONTENDERS = {
    "cukload": Contender("cukload", with_cukload),
    "cukload with cover(n)": Contender("cukload", with_cukload_cover),
    "tvm-ffi": Contender("tvm_ffi.cpp", with_tvm_ffi),
    "cuda.core": Contender("cuda.core", with_cuda_core),
    "CuPy": Contender("cupy", with_cupy),
    "Triton": Contender("triton", with_triton),
    "load_inline": Contender("torch.utils.cpp_extension", with_load_inline),
}


def tensors() -> tuple[Any, Any, Any]:
    return torch.rand(SIZE, device="cuda"), torch.rand(SIZE, device="cuda"), torch.zeros(SIZE, device="cuda")


def check(launches: Launches, a: Any, b: Any, c: Any) -> None:
    c.zero_()
    launches(1)
    if not torch.equal(c, a + b):
        raise AssertionError("a contender gave a wrong sum")
