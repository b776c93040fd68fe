"""The host's time for a call with three tensors, against cuLaunchKernel in a loop of C."""

import ctypes
import statistics
import subprocess
import tempfile
import time
from typing import Any

import torch
from contenders import BLOCK, CONTENDERS, GRID, SIZE, SOURCE, Launches, check, tensors

import cukload

ROUNDS, BATCH = 500, 100
LOOP = f"""
typedef int Launch(void*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void*, void**, void**);
void loop(Launch* launch, void* function, void* a, void* b, void* c, int count) {{
  int n = {SIZE};
  void* arguments[] = {{&a, &b, &c, &n}};
  while (count-- > 0) launch(function, {GRID}, 1, 1, {BLOCK}, 1, 1, 0, 0, arguments, 0);
}}"""


def with_bare_driver(a: Any, b: Any, c: Any) -> Launches:
    cuda, module, function = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p(), ctypes.c_void_p()
    cuda.cuModuleLoadData(ctypes.byref(module), cukload.load(text=SOURCE).image)
    cuda.cuModuleGetFunction(ctypes.byref(function), module, b"vadd")
    with tempfile.TemporaryDirectory() as folder:
        words = ["cc", "-O2", "-shared", "-fPIC", "-xc", "-", "-o", f"{folder}/loop.so"]
        subprocess.run(words, input=LOOP, text=True, check=True)
        loop = ctypes.CDLL(f"{folder}/loop.so").loop
    addresses = [ctypes.c_void_p(tensor.data_ptr()) for tensor in (a, b, c)]
    return lambda count: loop(cuda.cuLaunchKernel, function, *addresses, count)


def main() -> None:
    arguments = tensors()
    ways = {"cuLaunchKernel in C": with_bare_driver(*arguments)}
    for name, contender in CONTENDERS.items():
        if not contender.is_installed():
            print(f"{name} isn't installed")
        elif name != "load_inline":
            ways[name] = contender.build(*arguments)
    for launches in ways.values():
        check(launches, *arguments)

    samples: dict[str, list[float]] = {name: [] for name in ways}
    for _ in range(ROUNDS):
        for name, launches in ways.items():
            torch.cuda.synchronize()
            start = time.perf_counter_ns()
            launches(BATCH)
            samples[name].append((time.perf_counter_ns() - start) / BATCH)
    print(f"a call with three tensors, on {torch.cuda.get_device_name()}")
    bare = next(iter(samples.values()))
    for name, times in samples.items():
        ratio = statistics.median(own / base for own, base in zip(times, bare, strict=True))
        print(f"  {name:24} {statistics.median(times):8.0f} ns  {ratio:6.3f} x")


if __name__ == "__main__":
    main()
