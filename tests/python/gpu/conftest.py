import importlib.util

import pytest

import cukload


def pytest_configure():
    try:
        cukload._core.architectures()
    except cukload.UnavailableError as error:
        print(f"skipped: this needs a GPU: {error}", flush=True)
        pytest.exit("no GPU", returncode=77)
    if importlib.util.find_spec("torch") is None:
        print("skipped: this needs PyTorch", flush=True)
        pytest.exit("no PyTorch", returncode=77)


@pytest.fixture(scope="session")
def vadd(project, private_folders):
    return cukload.load(project / "kernels/vadd.cu").kernel("vadd")


@pytest.fixture(scope="session")
def slow_fill(private_folders):
    """Writes its value after about 50 ms, so that work on another stream would overtake it."""
    text = """__global__ void slow_fill(float* out, float value, int n) {
  for (const long long start = clock64(); clock64() - start < 100000000;) {}
  for (int i = threadIdx.x; i < n; i += blockDim.x) out[i] = value;
}"""
    return cukload.load(text=text).kernel()[1, 128]
