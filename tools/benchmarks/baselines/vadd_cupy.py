"""What `cukload run kernels/vadd.cu` does, with CuPy. It takes that file's path.

NumPy makes and summarises the data, so that CuPy compiles no kernel but vadd.
"""

import sys
from pathlib import Path

import cupy
import numpy

N = 1 << 20
BLOCK = 256


def main() -> None:
    module = cupy.RawModule(code=Path(sys.argv[1]).read_text(encoding="utf-8"), name_expressions=["vadd"])
    random = numpy.random.default_rng(0)
    a = cupy.asarray(random.random(N, dtype=numpy.float32))
    b = cupy.asarray(random.random(N, dtype=numpy.float32))
    c = cupy.empty(N, dtype=numpy.float32)
    module.get_function("vadd")((N // BLOCK,), (BLOCK,), (a, b, c, numpy.int32(N)))
    sums = c.get()
    print(f"c = {sums[:4]} ...  min {sums.min()}  max {sums.max()}")


if __name__ == "__main__":
    main()
