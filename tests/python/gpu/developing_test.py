"""The command's steps, Python references, sanitizer and loop, on a GPU."""

import pytest

BUGS = """
__global__ void overread(const float* x, float* y, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = __ldg(&x[i + 1]);  // overread
}
__global__ void rare_race(const float* x, float* y, int n) {
  __shared__ float s[64];
  s[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  const float next = s[(threadIdx.x + 1) % 64];
  for (int i = 0; i < 100; ++i) y[threadIdx.x] = sinf(next + i);
  s[threadIdx.x] = y[threadIdx.x];  // rare_race
  __syncthreads();
  y[threadIdx.x] = s[63 - threadIdx.x];
}
__global__ void no_barrier(const float* x, float* y, int n) {
  __shared__ float s[64];
  s[threadIdx.x] = x[threadIdx.x];
  y[threadIdx.x] = s[63 - threadIdx.x];  // no_barrier
}
__global__ void wrong_mask(const float* x, float* y, int n) {
  __syncwarp(0xffff);  // wrong_mask
  y[threadIdx.x] = 1;
}
__global__ void uncleared(const float* x, float* y, int n) {
  y[threadIdx.x] += x[threadIdx.x];  // uncleared
}
__global__ void uncleared_sum(const float* x, float* y, int n) {
  atomicAdd(y, x[threadIdx.x]);  // uncleared_sum
}
__global__ void stray(const float* x, float* y, int n) { y[n == 33 ? 1LL << 40 : 0] = 1; }
"""
REFERENCES = """import numpy, torch
def scan(x): return numpy.cumsum(x)
def product(a: torch.Tensor, b: torch.Tensor): return a @ b
def add(a: torch.Tensor, b: torch.Tensor): return a + b
def twice(x: torch.Tensor, small: torch.Tensor):
    assert x.is_cuda and (x.dtype, small.dtype) == (torch.bfloat16, torch.float8_e4m3fn)
    return 2 * x
"""


@pytest.fixture(autouse=True)
def files(command, project):
    command.write("bugs.cu", BUGS)
    command.write("ref.py", REFERENCES)
    (command.folder / "kernels").symlink_to(project / "kernels")


def test_the_scan_and_the_product_are_right_at_awkward_sizes(command):
    scans = command.json("run", "kernels/scan.cu", "--vary", "n=1,33,1025,3M", "--against", "ref.py:scan")
    words = ["--vary", "m=1,33", "--vary", "k=7,1025", "--against", "ref.py:product", "--against", "kernels/matmul.cu"]
    products = command.json("run", "kernels/split_k.cu", *words)
    assert [each["verdict"] for each in scans["variants"] + products["variants"]] == ["passed"] * 8
    words = ["--then", "add_offsets --block 1024", "--against", "ref.py:scan"]
    assert "y differs" in command.run("run", "kernels/scan.cu", *words, status=1)


def test_bench_profile_and_tune_take_steps(command):
    timed = command.json("bench", "kernels/split_k.cu", "--against", "ref.py:product", "--max-seconds", "0.2")
    assert all(each["p50"] > 0 for each in [*timed["step_us"], timed["graph_us"]]) and len(timed["step_us"]) == 2
    assert timed["timed_against"][0]["ratio"] > 0
    words = ["kernels/split_k.cu", "--against", "kernels/matmul.cu"]
    assert [each["status"] for each in command.json("tune", *words, "--vary", "SPLITS=4,64")["variants"]] == ["ok"] * 2
    assert command.json("run", *words, "--tuned")["grid"][2] in (4, 64)
    profiled = command.json("profile", "kernels/scan.cu")["step_counters"]
    assert len(profiled) == 3 and all(each["bottlenecks"] for each in profiled)


def test_tensors_keep_their_narrow_types(command):
    source = """#include <cuda_bf16.h>
#include <cuda_fp8.h>
__global__ void k(const __nv_bfloat16* x, const __nv_fp8_e4m3* small, __nv_bfloat16* y, int n) {
  if (threadIdx.x < n) y[threadIdx.x] = x[threadIdx.x] + x[threadIdx.x];
}"""
    command.write("k.cu", source)
    assert command.json("run", "k.cu", "n=33", "--against", "ref.py:twice")["against"][0]["agrees"]


@pytest.mark.parametrize(
    ("kernel", "tool", "buffer"),
    [
        ("overread", "memcheck", "x"),
        ("rare_race", "racecheck", None),
        ("no_barrier", "racecheck", None),
        ("wrong_mask", "synccheck", None),
        ("uncleared", "initcheck", "y"),
        ("uncleared_sum", "initcheck", "y"),
    ],
)
def test_the_sanitizer_finds_each_bug_once(command, kernel, tool, buffer):
    words = ["-k", kernel, "n=64", "--grid", "1", "--block", "64", "--sanitize", "all" if buffer == "x" else tool]
    (finding,) = command.json("run", "bugs.cu", *words, status=1)["sanitizer"]["findings"]
    assert (finding["tool"], finding["buffer"]) == (tool, buffer)
    assert any(place["source"].endswith(f"// {kernel}") for place in finding["places"])


def test_the_sanitizer_passes_sound_kernels(command):
    assert len(command.json("run", "kernels/scan.cu", "n=3000", "--sanitize", "all")["sanitizer"]["tools"]) == 4
    # Inputs of this size are uploaded in stages, which must count as initialising them.
    command.run("run", "kernels/vadd.cu", "a=rand:16M", "b=rand:16M", "n=1K", "--sanitize", "initcheck")


def test_a_fault_ends_neither_a_list_of_sizes_nor_the_loop(command):
    words = ["run", "bugs.cu", "-k", "stray", "y=zeros:1", "--expect", "y=1"]
    variants = command.json(*words, "--vary", "n=1,33,1025", status=1)["variants"]
    assert [each["verdict"] for each in variants] == ["passed", "faulted", "passed"]
    rounds = command.watch(*words, "n=33")
    assert next(rounds)["watch"]["verdict"] == "faulted"
    command.write("bugs.cu", BUGS.replace("n == 33", "n == 34"))
    assert next(rounds)["watch"]["verdict"] == "passed"


def test_an_extension_runs_with_pytorchs_own_headers(command):
    source = """#include <c10/util/BFloat16.h>
template <class T> __global__ void add(const T* a, const T* b, T* c, int n) {
  if (threadIdx.x < n) c[threadIdx.x] = a[threadIdx.x] + b[threadIdx.x];
}"""
    command.write("ext.cu", source)
    result = command.json("run", "ext.cu", "--torch", "-k", "add<c10::BFloat16>", "n=33", "--against", "ref.py:add")
    assert result["against"][0]["agrees"]
