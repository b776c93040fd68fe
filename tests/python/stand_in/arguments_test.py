"""What each kind of parameter takes, and what it refuses."""

import ctypes
import dataclasses
import fractions
import gc
import struct
import weakref

import numpy as np
import pytest
from arrays import DlpackArray, ExchangeArray, InterfaceArray, OldDlpackArray

import cukload

ARRAYS = [InterfaceArray, DlpackArray, OldDlpackArray, ExchangeArray]


def kernel_with(parameters, before="", **options):
    return cukload.load(text=f"{before}\n__global__ void k({parameters}) {{}}").kernel("k", **options)[1, 1]


def refuses(call, *parts):
    with pytest.raises(cukload.ArgumentError) as raised:
        call()
    assert isinstance(raised.value, TypeError) and isinstance(raised.value, ValueError)
    for part in parts:
        assert part in str(raised.value)


@pytest.mark.parametrize("array", ARRAYS)
def test_each_protocol_gives_its_address(vadd, record, array):
    a, b, c = array(), array(offset=4), array()
    vadd[cukload.cover(1000, 128)](a, b, n=1000, c=c)
    assert record.last()[1:3] == ("8,1,1", "128,1,1")
    assert record.last().numbers() == [a.address, b.address, c.address, 1000]


@pytest.mark.parametrize("array", ARRAYS)
def test_a_wrong_array_is_refused(vadd, record, array):
    a, call = array(), vadd[1, 8]
    refuses(lambda: call(a, array("float64"), a, 8), "argument 2", "const float* b", "float64", ".to(torch.float32)")
    refuses(lambda: call(a, array(device=1), a, 8), "b)", "device 1", "device 0")
    refuses(lambda: call(a, a, array(offset=2), 8), "c)", "aligned to 4")
    refuses(lambda: call(a, a, array(strides=(8,)), 8), "c)", ".contiguous()", "strided=True")
    assert record.launches() == []


@pytest.mark.parametrize("array", [InterfaceArray, DlpackArray])
def test_a_read_only_array_needs_a_const_pointer(vadd, record, array):
    frozen = array(read_only=True)
    refuses(lambda: vadd[1, 8](frozen, frozen, frozen, 8), "c)", "read-only")
    vadd[1, 8](frozen, frozen, array(), 8)
    assert len(record.launches()) == 1


def test_arguments_must_be_complete(vadd):
    a, call = ExchangeArray(), vadd[1, 8]
    refuses(lambda: call(a, a, a), "no value for n")
    refuses(lambda: call(a, a, a, 8, 8), "takes 4 arguments", "5 were")
    refuses(lambda: call(a, a, a, m=8), "no parameter m")
    refuses(lambda: call(a, a, a, 8, a=a), "two values for a")
    refuses(lambda: call(a, a, np.zeros(8, "float32"), 8), "isn't on a GPU")
    refuses(lambda: call(a, a, 8, a), "c)", "cukload.Address")
    refuses(lambda: call(a, a, a, a), "n)", "takes a number")
    refuses(lambda: vadd(a, a, a, 8), "needs its shape")


def test_null_and_a_raw_address_are_pointers(vadd, record):
    vadd[1, 8](None, cukload.Address(4096), None, 0)
    assert record.last().numbers() == [0, 4096, 0, 0]


def test_strides_are_allowed_by_name(record):
    call = kernel_with("float* x, float* y", strided=["x"])
    transposed = ExchangeArray(shape=(2, 4), strides=(1, 2))
    call(transposed, ExchangeArray(shape=(1, 4, 1), strides=(99, 1, 7)))
    assert record.last().numbers()[0] == transposed.address
    refuses(lambda: call(transposed, transposed), "y)", "contiguous")
    refuses(lambda: kernel_with("float* x", strided=["z"]), "z")


def test_numbers_are_converted_only_without_loss(record):
    call = kernel_with("unsigned char a, long b, unsigned long c, float d, bool e, __half f", "#include <cuda_fp16.h>")
    call(np.int64(255), -(2**63), 2**64 - 1, np.float32(0.5), True, 1.5)
    assert b"".join(record.last().params) == struct.pack("<BqQf?e", 255, -(2**63), 2**64 - 1, 0.5, True, 1.5)
    good = {"a": 0, "b": 0, "c": 0, "d": 0, "e": 0, "f": 0}
    wrong = {"a": [256, -1, 2.5, "1", None], "b": [-(2**63) - 1, 2**63], "c": [2**64, 10**400], "d": [1e39, 1j]}
    for name, values in (wrong | {"e": [2], "f": [1e6]}).items():
        for value in values:
            refuses(lambda: call(**good | {name: value}), f" {name})")  # noqa: B023


@pytest.mark.parametrize("count", [0, 24, 25, 300])
def test_every_argument_arrives_in_its_place(count, record):
    call = kernel_with(", ".join(f"int a{i}" for i in range(count)))
    call(*range(count // 2), **{f"a{i}": i for i in reversed(range(count // 2, count))})
    assert record.last().numbers() == list(range(count))


def test_narrow_floats_and_vectors_have_their_dtypes(record):
    before = """#include <cuda_bf16.h>
#include <cuda_fp8.h>
namespace c10 { struct Half { unsigned short x; }; struct BFloat16 { unsigned short x; }; }"""
    call = kernel_with(
        "__nv_bfloat16* a, __nv_fp8_e4m3* b, c10::Half* c, c10::BFloat16* d, float4* e, float2* f", before
    )
    dtypes = ["bfloat16", "float8_e4m3fn", "float16", "bfloat16", "float32", "complex64"]
    good = dict(zip("abcdef", map(ExchangeArray, dtypes), strict=True))
    call(**good)
    assert record.last().numbers() == [array.address for array in good.values()]
    for name, dtype in {"a": "float16", "b": "uint8", "c": "bfloat16", "d": "uint16", "e": "int32"}.items():
        refuses(lambda: call(**good | {name: ExchangeArray(dtype)}), dtype)  # noqa: B023
    refuses(lambda: call(**good | {"e": ExchangeArray(offset=4)}), "aligned to 16")


def test_a_pointer_to_structs_takes_the_type_of_their_fields(record):
    call = kernel_with(
        "Point* points, Mixed* mixed", "struct Point { float x, y, z; }; struct Mixed { int a; float b; };"
    )
    points, mixed = ExchangeArray(shape=(2, 3)), ExchangeArray("uint8")
    call(points, mixed)
    assert record.last().numbers() == [points.address, mixed.address]
    refuses(lambda: call(ExchangeArray("int32", (2, 3)), mixed), "points)", "float32")
    refuses(lambda: call(ExchangeArray(shape=(4,)), mixed), "whole number")
    refuses(lambda: call(points, ExchangeArray()), "mixed)", "torch.uint8")


@pytest.mark.parametrize(
    ("parameter", "holding"),
    [
        ("const Quad* p", lambda array: array),
        ("const Quad& p", lambda array: array),
        ("Quad* const* p", lambda array: [array]),
        ("Node p", lambda array: {"next": None, "quads": [None, array]}),
    ],
)
def test_structs_are_checked_wherever_their_pointer_stands(parameter, holding, record):
    before = "struct alignas(16) Quad { float v[4]; }; struct Node { Node* next; Quad* quads[2]; };"
    call = kernel_with(parameter, before)
    call(holding(ExchangeArray(offset=16)))
    assert len(record.launches()) == 1
    refuses(lambda: call(holding(ExchangeArray(offset=4))), "aligned to 16", "cukload.Address")
    refuses(lambda: call(holding(ExchangeArray("int32"))), "float32")
    refuses(lambda: call(holding(ExchangeArray(shape=(6,)))), "whole number")


def test_structs_are_checked_under_nvcc(record):
    text = """struct P { float x, y; }; struct Unread { float x, y; }; struct H { P* p; };
__global__ void k(H h, Unread* unread) { h.p->x = 1; }"""
    call = cukload.load(text=text, compiler="nvcc").kernel()[1, 1]
    call({"p": ExchangeArray()}, ExchangeArray())
    assert len(record.launches()) == 1
    refuses(lambda: call({"p": ExchangeArray("int32")}, None), "float32")


def test_a_wide_number_keeps_its_last_bit(record):
    for number in (np.longdouble(2**63) + 1, fractions.Fraction(2**63 + 1)):
        kernel_with("unsigned long n")(number)
        assert record.last().numbers() == [2**63 + 1]


def test_an_enum_global_takes_its_enumerators_name():
    module = cukload.load(text="enum class Mode { add, mul }; __constant__ Mode mode; __global__ void k() {}")
    module.set_global("mode", "mul")
    assert module.get_global("mode") == 1


def test_cycles_through_a_launch_or_a_map_are_freed():
    kernel, array = cukload.load(text="__global__ void k() {}").kernel(), ExchangeArray(shape=(8, 8))
    kernel.configured, array.map = kernel[1, 1], cukload.tensor_map(array, (4, 4))
    references = [weakref.ref(kernel), weakref.ref(array)]
    del kernel, array
    gc.collect()
    assert [each() for each in references] == [None, None]


def test_a_row_of_numbers_needs_only_their_alignment(record):
    call = kernel_with("float (*rows)[4], Table table", "struct Table { float (*rows)[4]; void* any; };")
    x = ExchangeArray(offset=4)
    call(x, {"rows": x, "any": ExchangeArray("uint16", (3,), offset=2)})
    assert record.last().params[0] == struct.pack("<Q", x.address)


def test_structs_come_from_dicts_and_dataclasses(record):
    before = """enum class Mode { add, mul };
struct Shape { short rows; int extents[2]; };
struct Job { const float* in; Shape shape; Mode mode; union { int i; float f; }; int low : 4; };"""
    call = kernel_with("Job job, float2 pair, Mode mode", before)
    shape = dataclasses.make_dataclass("Shape", ["rows", "extents"])
    x = ExchangeArray()
    job = {"in": x, "shape": shape(3, (4, 5)), "mode": "mul", "f": 0.5, "low": -2}
    call(job, (1, 2), "mul")
    fields = struct.pack("<Qh2x2iifI", x.address, 3, 4, 5, 1, 0.5, 14)
    assert record.last().params == [fields, struct.pack("<2f", 1, 2), struct.pack("<i", 1)]
    call(fields, 1 + 2j, 1)
    assert record.launches()[0] == record.last()
    for change, part in [
        ({"shape": shape(3, (4, 2**40))}, ".shape.extents[1]"),
        ({"shape": {"rows": 1}}, "field extents"),
        ({"in": ExchangeArray("int32")}, ".in"),
        ({"mod": 0}, "no field mod"),
        ({"i": 1}, "exactly one of i, f"),
        ({"low": 8}, "4 bits"),
        ({"mode": "sub"}, "no enumerator sub"),
    ]:
        refuses(lambda: call(job | change, (1, 2), 0), "job)", part)  # noqa: B023
    refuses(lambda: call(job, np.float64(1), 0), "pair)")


def test_a_list_of_arrays_becomes_a_table_of_pointers(record):
    call = kernel_with("const float* const* inputs")
    arrays = [ExchangeArray(), ExchangeArray()]
    call(arrays)
    assert list((ctypes.c_uint64 * 2).from_address(record.last().numbers()[0])) == [each.address for each in arrays]
    refuses(lambda: call([arrays[0], ExchangeArray("int32")]), "inputs)", "[1]", "int32")
    refuses(lambda: call(arrays[0]), "list of arrays")


def test_a_tensor_map_is_made_from_an_array(record):
    call = kernel_with("const __grid_constant__ CUtensorMap map", "#include <cuda.h>")
    x = ExchangeArray(shape=(64, 64))
    call(cukload.tensor_map(x, (8, 32), swizzle=128))
    assert len(record.last().params[0]) == 128
    assert "cuTensorMapEncodeTiled" in record.calls()
    refuses(lambda: call(x), "cukload.tensor_map")
    refuses(lambda: cukload.tensor_map(x, (8, 3)), "16")


def test_a_bare_image_takes_only_what_it_can_check(record):
    source = cukload.compile(text='extern "C" __global__ void k(float* x, float factor, int n) {}')
    x = ExchangeArray()
    from_cubin = cukload.load(text=source.image).kernel("k")[1, 1]
    from_cubin(x, np.float32(2), ctypes.c_int(8))
    assert record.last().params == [struct.pack("<Q", x.address), struct.pack("<f", 2), struct.pack("<i", 8)]
    refuses(lambda: from_cubin(x, 2.0, np.int32(8)), "argument 2", "NumPy scalar")
    refuses(lambda: from_cubin(x, np.float64(2), np.int32(8)), "4 bytes")
    ptx = cukload.compile(text='extern "C" __global__ void k(float* x, float factor, int n) {}', targets="compute_90")
    cukload.load(text=ptx.image).kernel()[1, 1](x, 2, 8)
    assert record.last().params == record.launches()[0].params
