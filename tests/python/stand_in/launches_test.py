"""Shapes, devices, streams and threads."""

import ctypes
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from arrays import DlpackArray, ExchangeArray, InterfaceArray, driver

import cukload


def test_a_shape_reaches_the_driver(vadd, record):
    arguments = (None, None, None, 0)
    vadd[(2, 3), [4, 5, 6], 1024](*arguments)
    vadd[cukload.cover((100, 10), (16, 4))](*arguments)
    vadd[cukload.Launch(4, 32, cluster=2, device="cuda:1")](*arguments)
    vadd[cukload.cover(0)](*arguments)
    shapes = [("2,3,1", "4,5,6", 1024), ("7,3,1", "16,4,1", 0), ("4,1,1", "32,1,1", 0)]
    assert [launch[1:4] for launch in record.launches()] == shapes


@pytest.mark.parametrize(
    "shape", [4, (1,), (1.5, 32), (-1, 32), (2**70, 32), (1, 2048), ((), 1), (1, 1, -1), (1, 1, 0, "")]
)
def test_a_wrong_shape_is_refused(vadd, record, shape):
    with pytest.raises(cukload.ArgumentError):
        vadd[shape](None, None, None, 0)
    assert record.launches() == []


def test_a_shape_takes_keywords_once_each():
    assert repr(cukload.cover(block=32, items=8)) == repr(cukload.cover(8, 32)) == "<cukload.Launch items=8, block=32>"
    assert repr(cukload.Launch(2, block=4, shared_bytes=8)) == "<cukload.Launch grid=2, block=4, shared_bytes=8>"
    for args, options in [((), {}), ((None,), {}), ((1, 2, 3), {}), ((1,), {"items": 1}), ((1,), {"grid": 1})]:
        with pytest.raises(cukload.ArgumentError):
            cukload.cover(*args, **options)


def test_a_configured_kernel_holds_its_kernel_and_then_lets_go(vadd, record):
    before = sys.getrefcount(vadd)
    configured = vadd[cukload.cover(8)]
    assert sys.getrefcount(vadd) == before + 1
    configured(None, None, None, 8)
    configured(None, None, None, n=9)
    del configured
    assert sys.getrefcount(vadd) == before
    assert [launch.numbers()[3] for launch in record.launches()] == [8, 9]


def test_the_launch_goes_to_the_arrays_device(vadd, record):
    x = ExchangeArray(device=1)
    vadd[1, 1](x, x, x, 8)
    assert "first_launch" in vadd.costs(device=1).ms
    with pytest.raises(cukload.ArgumentError, match="device 1"):
        vadd[cukload.cover(8, device=0)](x, x, x, 8)


def test_a_call_waits_only_for_a_framework_on_another_stream(vadd, record, monkeypatch):
    def waits(shape, *arrays):
        record.clear()
        vadd[shape](*arrays, 8)
        return record.calls().count("cuStreamSynchronize")

    x, named, unknown = ExchangeArray(), InterfaceArray(), DlpackArray()
    assert waits((1, 1), x, named, x) == 0
    assert waits((1, 1), x, unknown, x) == 1
    monkeypatch.setattr(ExchangeArray, "stream", 0x1000)
    assert waits((1, 1), x, x, x) == 0
    assert waits((1, 1), x, named, x) == 2
    assert waits((1, 1, 0, 0x2000), x, named, x) == 0


def test_a_captured_launch_outlives_its_kernel(record):
    cuda, context, stream, graph = driver(), ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_void_p()
    kernel = cukload.load(text="__global__ void captured(float** table) {}").kernel()
    x = ExchangeArray()
    assert cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0) == 0
    assert cuda.cuCtxPushCurrent_v2(context) == 0
    assert cuda.cuStreamCreate(ctypes.byref(stream), 1) == 0
    assert cuda.cuStreamBeginCapture_v2(stream, 0) == 0
    kernel[1, 1, 0, stream.value]([x])
    assert cuda.cuStreamEndCapture(stream, ctypes.byref(graph)) == 0
    assert cuda.cuCtxPopCurrent_v2(ctypes.byref(context)) == 0

    counter = cukload.load(text="__device__ int count;")
    counter.get_global("count")
    del kernel
    record.clear()
    counter.get_global("count")  # This wait frees whatever has been dropped.
    assert not {"cuMemFree", "cuModuleUnload"} & set(record.calls())


def test_threads_share_a_template(record):
    kernel = cukload.load(text="template <class T> __global__ void k(T* x, int n) {}").kernel()
    arrays = [ExchangeArray(dtype, device=device) for dtype in ("float32", "int32") for device in (0, 1)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: kernel[1, 1](arrays[n % 4], n), range(200)))
    launched = {(*launch.numbers(), "IfE" in launch.symbol) for launch in record.launches()}
    assert launched == {(arrays[n % 4].address, n, n % 4 < 2) for n in range(200)}
