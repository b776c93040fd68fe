"""A program that uses the driver directly. Its arguments are statements to run once the module is loaded."""

import ctypes
import sys
from ctypes import byref, c_size_t, c_uint64, c_void_p

PTX = b""".version 8.0
.target sm_80
.address_size 64
.visible .global .align 4 .b8 counter[4];
.visible .entry first(.param .u64 x, .param .u32 n) { ret; }
.visible .entry second(.param .u64 x, .param .u32 n) { ret; }
"""
cuda, context, module = ctypes.CDLL("libcuda.so.1"), c_void_p(), c_void_p()


def allocate(content):
    address = c_uint64()
    assert cuda.cuMemAlloc_v2(byref(address), c_size_t(len(content))) == 0
    assert cuda.cuMemcpyHtoD_v2(address, content, c_size_t(len(content))) == 0
    return address.value


def launch(name, address=None, n=0):
    function, values = c_void_p(), [c_uint64(address or allocate(bytes(64))), ctypes.c_int(n)]
    assert cuda.cuModuleGetFunction(byref(function), module, name.encode()) == 0
    pointers = (c_void_p * 2)(*map(ctypes.addressof, values))
    assert cuda.cuLaunchKernel(function, 2, 1, 1, 32, 1, 1, 0, None, pointers, None) == 0


assert cuda.cuInit(0) == 0
assert cuda.cuDevicePrimaryCtxRetain(byref(context), 0) == 0
assert cuda.cuCtxPushCurrent_v2(context) == 0
assert cuda.cuModuleLoadData(byref(module), PTX) == 0
exec("\n".join(["import os, signal, subprocess, time", *sys.argv[1:]]))
