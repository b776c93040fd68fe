"""Kernels on the arrays of CuPy and JAX, and on a mixture."""

import os

import pytest
import torch

import cukload

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
cupy = pytest.importorskip("cupy")
jnp = pytest.importorskip("jax.numpy")


def test_the_launch_is_on_cupys_current_stream(slow_fill):
    out = cupy.zeros(1000, "float32")
    slow_fill(out, float(out.sum()) + 1, 1000)
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True):
        slow_fill(out, 2, 1000)
        assert float(out.sum()) == 2000
    with pytest.raises(cukload.ArgumentError, match="contiguous"):
        slow_fill(out[::2], 0, 500)
    assert len(cukload.measure(lambda: out.fill(1), max_samples=3).samples_us) == 3


def test_a_jax_array_is_an_input_only(vadd):
    a, out = jnp.arange(1000, dtype="float32") * 2, cupy.empty(1000, "float32")
    vadd[cukload.cover(1000)](a, a, out, 1000)
    assert out.tolist() == list(range(0, 4000, 4))
    with pytest.raises(cukload.ArgumentError, match="read-only"):
        vadd[cukload.cover(1000)](a, a, a, 1000)
    copy = cukload.load(text="template <class T> __global__ void copy(const T* in, T* out) { *out = *in; }").kernel()
    narrow = torch.zeros(1, dtype=torch.bfloat16, device="cuda")
    copy[1, 1](jnp.full(1, 1.5, "bfloat16"), narrow)
    assert narrow.item() == 1.5


def test_frameworks_on_different_streams_are_ordered(vadd, slow_fill):
    a, b, c = torch.ones(1000, device="cuda"), cupy.zeros(1000, "float32"), cupy.zeros(1000, "float32")
    vadd[cukload.cover(1000)](a, b, c, 1000)
    slow_fill(b, float(c.sum()), 1000)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()), cupy.cuda.Stream(non_blocking=True):
        slow_fill(b, 2, 1000)
        vadd[cukload.cover(1000)](a, b, c, 1000)
        assert float(c.sum()) == 3000


def test_the_cuda_array_interface_alone_is_enough(vadd):
    class Plain:
        def __init__(self, array):
            self.__cuda_array_interface__ = array.__cuda_array_interface__

    a, out = cupy.arange(8, dtype="float32"), cupy.empty(8, "float32")
    vadd[1, 8](Plain(a), Plain(a), Plain(out), 8)
    assert out.tolist() == list(range(0, 16, 2))
