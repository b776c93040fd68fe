"""Arrays in the stand-in driver's memory, with each of the protocols that frameworks use."""

import ctypes
import math
from ctypes import POINTER, c_int32, c_int64, c_uint8, c_uint16, c_uint32, c_uint64, c_void_p

import numpy as np

DLPACK_TYPES = {
    "int32": (0, 32),
    "int64": (0, 64),
    "uint8": (1, 8),
    "uint16": (1, 16),
    "float16": (2, 16),
    "float32": (2, 32),
    "float64": (2, 64),
    "bfloat16": (4, 16),
    "complex64": (5, 64),
    "float8_e4m3fn": (10, 8),
}


def driver():
    return ctypes.CDLL("libcuda.so.1")


def allocate(size, device):
    cuda, context, address = driver(), c_void_p(), c_uint64()
    assert cuda.cuInit(0) == 0
    assert cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), device) == 0
    assert cuda.cuCtxPushCurrent_v2(context) == 0
    assert cuda.cuMemAlloc_v2(ctypes.byref(address), ctypes.c_size_t(size)) == 0
    assert cuda.cuCtxPopCurrent_v2(ctypes.byref(context)) == 0
    return address.value


class InterfaceArray:
    def __init__(self, dtype="float32", shape=(8,), *, device=0, read_only=False, offset=0, **more):
        self.address = allocate(4096, device) + offset
        self.__cuda_array_interface__ = {
            "version": 3,
            "typestr": np.dtype(dtype).str,
            "shape": shape,
            "data": (self.address, read_only),
            "stream": 1,
        } | more


class Tensor(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("place", c_int32),
        ("device", c_int32),
        ("dimensions", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    )


class VersionedTensor(ctypes.Structure):
    _fields_ = (("version", c_uint32 * 2), ("owner", c_void_p * 2), ("flags", c_uint64), ("tensor", Tensor))


# A capsule doesn't copy its name.
NAMES = {}


def capsule_of(structure, name):
    name = NAMES.setdefault(name, name)
    make = ctypes.PYFUNCTYPE(ctypes.py_object, c_void_p, ctypes.c_char_p, c_void_p)
    return make(("PyCapsule_New", ctypes.pythonapi))(ctypes.addressof(structure), name, None)


class DescribedArray:
    def __init__(self, dtype="float32", shape=(8,), *, strides=None, device=0, read_only=False, offset=0):
        start = allocate(max(4096, 8 * math.prod(shape)), device)
        self.address = start + offset
        extents = [each and (c_int64 * len(each))(*each) for each in (shape, strides)]
        tensor = Tensor(start, 2, device, len(shape), *DLPACK_TYPES[dtype], 1, *extents, offset)
        self.managed = VersionedTensor((1, 0), (None, None), int(read_only), tensor)


class DlpackArray(DescribedArray):
    def __dlpack_device__(self):
        return 2, self.managed.tensor.device

    def __dlpack__(self, *, stream, max_version):
        return capsule_of(self.managed, b"dltensor_versioned")


class OldDlpackArray(DlpackArray):
    def __dlpack__(self, *, stream):
        return capsule_of(self.managed.tensor, b"dltensor")


Borrow = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object, POINTER(Tensor))
CurrentStream = ctypes.PYFUNCTYPE(ctypes.c_int, c_int32, c_int32, POINTER(c_void_p))


class Exchange(ctypes.Structure):
    _fields_ = (("version", c_uint32 * 2), ("unused", c_void_p * 4), ("borrow", Borrow), ("stream", CurrentStream))


@Borrow
def borrow(array, tensor):
    tensor[0] = array.managed.tensor
    return 0


@CurrentStream
def current_stream(place, device, stream):
    stream[0] = ExchangeArray.stream
    return 0


EXCHANGE = Exchange((1, 3), borrow=borrow, stream=current_stream)


class ExchangeArray(DescribedArray):
    stream = None
    __dlpack_c_exchange_api__ = capsule_of(EXCHANGE, b"dlpack_exchange_api")
