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
RUNS = {"cukload": 3, "CuPy": 3, "cuda.core": 1, "Triton": 1, "tvm-ffi": 1, "load_inline": 1}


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
    own: list[float] = []
    for name, count in RUNS.items():
        times = [
            statistics.median(each) for each in zip(*(cold_and_cached_ms(name) for _ in range(count)), strict=True)
        ]
        own = own or times
        labelled = zip(("empty cache", "cached"), times, own, strict=False)
        figures = "".join(f"  {label} {ms:9.1f} ms {ms / base:8.2f} x" for label, ms, base in labelled)
        print(f"{name:12}{figures or 'is not installed'}", flush=True)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        time_here(sys.argv[1])
    else:
        main()
