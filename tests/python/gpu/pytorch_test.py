"""Kernels on PyTorch's tensors."""

import dataclasses
import gc
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

import cukload

SCALE = """template <class T> __global__ void scale(const T* in, T* out, float factor, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = T(factor * float(in[i]));
}"""
SUM = """struct Sum { float* out; int count; float bias; };
__global__ void sum(const float* const* inputs, Sum job) {
  float total = job.bias;
  for (int i = 0; i < job.count; ++i) total += inputs[i][threadIdx.x];
  job.out[threadIdx.x] = total;
}"""


def random(*shape):
    return torch.rand(*shape, device="cuda")


def test_wrong_tensors_are_refused(vadd):
    x = random(8)
    for wrong, part in [
        (x.cpu(), "GPU"),
        (x.half(), "float16"),
        (random(8, 2)[:, 0], "contiguous"),
        (x[:1].expand(8), "contiguous"),
        (torch.empty(8, device="meta"), "Tensor|GPU"),
        (x.to_sparse(), "can't be passed"),
        (torch.complex(x, x).conj(), "resolve_conj"),
    ]:
        with pytest.raises(cukload.ArgumentError, match=f"float\\* b.*({part})"):
            vadd[1, 8](x, wrong, x, 8)


def test_views_parameters_and_empty_tensors_are_passed(vadd):
    a, b, c = torch.nn.Parameter(random(100)), random(101)[1:], random(10, 10)
    vadd[cukload.cover(100)](a, b, c, 100)
    assert torch.equal(c.flatten(), a + b)
    vadd[cukload.cover(0)](random(0), random(0), random(0), 0)


@pytest.mark.parametrize("dtype", ["float64", "float16", "bfloat16", "float8_e4m3fn", "float8_e5m2", "int64", "int8"])
def test_a_template_follows_the_dtype(dtype):
    x = (random(1000) * 8).to(getattr(torch, dtype))
    out = torch.empty_like(x)
    cukload.load(text=SCALE).kernel()[cukload.cover(1000)](x, out, 2, 1000)
    torch.testing.assert_close(out.float(), 2 * x.float())


def test_the_launch_is_on_the_current_stream(slow_fill):
    out, stream = torch.zeros(1000, device="cuda"), torch.cuda.Stream()
    slow_fill(out, out.sum().item() + 1, 1000)
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        slow_fill(out, 2, 1000)
        assert out.sum().item() == 2000


def test_a_graph_replays_a_first_launch_after_its_kernel_has_gone():
    inputs, out, graph = [random(32) for _ in range(3)], random(32), torch.cuda.CUDAGraph()
    job = dataclasses.make_dataclass("Sum", ["out", "count", "bias"])(out, 3, 0.5)
    kernel = cukload.load(text=SUM).kernel()
    with torch.cuda.graph(graph):
        kernel[1, 32](inputs, job)
    del kernel
    gc.collect()
    other = cukload.load(text="__device__ int count;")
    for _ in range(2):
        other.get_global("count")
        inputs[1].uniform_()
        graph.replay()
        torch.testing.assert_close(out, sum(inputs) + 0.5)


@pytest.mark.parametrize("dynamic", [False, True])
def test_torch_compile_takes_a_custom_op(vadd, dynamic):
    add = vadd.custom_op(f"test{dynamic}::vadd", lambda a, b, c, n: cukload.cover(n))
    scale = cukload.load(text=SCALE).kernel().custom_op(f"test{dynamic}::scale", lambda x, y, f, n: cukload.cover(n))

    def model(a, b):
        c, d = torch.empty_like(a), torch.empty_like(a)
        add(a.sin(), b, c, a.numel())
        scale(c, d, 3.0, a.numel())
        return d + 1

    compiled = torch.compile(model, fullgraph=True, dynamic=dynamic)
    for n in (1000, 777):
        a, b = random(n), random(n)
        torch.testing.assert_close(compiled(a, b), 3 * (a.sin() + b) + 1)
    torch.library.opcheck(add, (a, b, random(777), 777))


def test_tensor_maps_clusters_and_cooperative_launches(project):
    x, y = random(1024, 1024), random(1024, 1024)
    maps = [cukload.tensor_map(each, (16, 256)) for each in (x, y)]
    cukload.load(project / "kernels/tma_pipeline.cu").kernel()[264, 192, 64 << 10](*maps, 1024, 1024, 2)
    assert torch.equal(y, 2 * x)

    module = cukload.load(
        text="""#include <cooperative_groups.h>
__device__ int arrived;
__global__ void ranks(int* out) { out[blockIdx.x] = cooperative_groups::this_cluster().block_rank(); }
__global__ void meet(int* out) {
  atomicAdd(&arrived, 1);
  cooperative_groups::this_grid().sync();
  out[blockIdx.x] = arrived;
}"""
    )
    out = torch.zeros(4, dtype=torch.int32, device="cuda")
    module.kernel("ranks")[cukload.Launch(4, 1, cluster=2)](out)
    assert out.tolist() == [0, 1, 0, 1]
    module.set_global("arrived", 10)
    module.kernel("meet")[cukload.Launch(4, 1, cooperative=True)](out)
    assert out.tolist() == [14] * 4
    assert torch.as_tensor(module.global_array("arrived"), device="cuda").tolist() == [14]


def test_threads_launch_on_their_own_streams():
    scale = cukload.load(text=SCALE).kernel()

    def work(factor):
        with torch.cuda.stream(torch.cuda.Stream()):
            x = torch.ones(100_000, device="cuda", dtype=(torch.float32, torch.float64)[factor % 2])
            for _ in range(3):
                scale[cukload.cover(100_000)](x, x, factor, 100_000)
            return x.unique().tolist()

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(16))) == [[factor**3] for factor in range(16)]


def test_the_timer_sees_pytorchs_work(vadd):
    a, b, c = (random(1 << 26) for _ in range(3))
    seen = []

    def add():
        seen.append(torch.cuda.current_stream().cuda_stream)
        torch.add(a, b, out=c)

    timings = cukload.measure([add, lambda: vadd[cukload.cover(1 << 26)](a, b, c, 1 << 26)], max_samples=5)
    assert [len(timing.samples_us) for timing in timings] == [5, 5]
    assert 0 not in seen and torch.cuda.current_stream().cuda_stream == 0


def test_tuning_rejects_a_variant_that_writes_nothing():
    text = "template <int STEP> __global__ void fill(float* out) { if (STEP != 2) out[threadIdx.x] = 1; }"
    out = random(32)
    tuning = cukload.tune(
        text=text,
        kernel="fill<STEP>",
        vary={"STEP": [1, 2, 3]},
        launch=lambda kernel, variant: kernel[1, 32](out),
        restore=out.zero_,
        check=lambda: torch.testing.assert_close(out, torch.ones_like(out)),
    )
    assert {each.variant["STEP"]: each.status for each in tuning.results} == {1: "ok", 2: "wrong", 3: "ok"}


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_manuals_examples_run(project, page, monkeypatch):
    monkeypatch.chdir(project)
    names = {}
    for block in re.findall(r"```python\n(.*?)```", (project / page).read_text(), re.DOTALL):
        exec(block, names)
    assert torch.equal(names["c"], names["a"] + names["b"])
