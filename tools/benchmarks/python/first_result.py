"""The time from source text to a checked result in a new process, with empty caches and then with full ones.

The clock starts once PyTorch has its context and the contender's package is imported.
"""

import importlib
import os
import statistics
import subprocess
import sys
import tempfile
import time

CACHES = ("CUKLOAD_CACHE_DIR", "CUPY_CACHE_DIR", "TRITON_CACHE_DIR", "TVM_FFI_CACHE_DIR", "TORCH_EXTENSIONS_DIR")
RUNS = {"cukload": 5, "CuPy": 5, "cuda.core": 1, "Triton": 1, "tvm-ffi": 1, "load_inline": 1}


def time_here(name: str) -> None:
    from contenders import CONTENDERS, check, tensors

    contender = CONTENDERS[name]
    if not contender.is_installed():
        return
    importlib.import_module(contender.package)
    a, b, c = tensors()
    c.zero_().equal(a + b)  # This loads the kernels that the check uses.
    start = time.perf_counter()
    check(contender.build(a, b, c), a, b, c)
    print((time.perf_counter() - start) * 1e3)


def cold_and_cached_ms(name: str) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {cache: f"{folder}/{cache}" for cache in (*CACHES, "CUDA_CACHE_PATH")}
        outputs = [subprocess.check_output([sys.executable, __file__, name], env=environment) for _ in range(2)]
    return [float(output.split()[-1]) for output in outputs if output]


def import_ms() -> float:
    code = "import time; start = time.perf_counter(); import cukload; print(time.perf_counter() - start)"
    return 1e3 * statistics.median(float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(5))


def main() -> None:
    print(f"import cukload: {import_ms():.1f} ms")
    runs: dict[str, list[list[float]]] = {name: [] for name in RUNS}
    for turn in range(max(RUNS.values())):
        for name in (name for name, count in RUNS.items() if turn < count):
            runs[name].append(cold_and_cached_ms(name))
    own: list[float] = []
    for name, pairs in runs.items():
        columns = list(zip(*pairs, strict=True))
        own = own or [statistics.median(times) for times in columns]
        figures = "".join(
            f"  {label} {statistics.median(times):9.1f} ms ({min(times):.1f} to {max(times):.1f})"
            f" {statistics.median(times) / base:8.2f} x"
            for label, times, base in zip(("empty cache", "cached"), columns, own, strict=False)
        )
        print(f"{name:12}{figures or 'is not installed'}")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        time_here(sys.argv[1])
    else:
        main()
