"""Loading, templates, globals, and what can be read without a launch."""

import pytest
from arrays import ExchangeArray

import cukload

SCALE = """namespace ops {
template <typename T, int N = 2> __global__ void scale(const T* __restrict__ in, T* out, int n) {}
template <int N, class T> __global__ void tile(T* out) {}
}"""


def test_a_template_is_instantiated_from_the_dtypes(record):
    scale = cukload.load(text=SCALE).kernel("scale")
    for dtype, mangled in {"float32": "IfLi2E", "bfloat16": "I13__nv_bfloat16Li2E", "int64": "IlLi2E"}.items():
        scale[1, 1](None, out=ExchangeArray(dtype), n=8)
        assert mangled in record.last().symbol
    with pytest.raises(cukload.ArgumentError, match=r"out\).*float32.*int32"):
        scale[1, 1](ExchangeArray(), ExchangeArray("int32"), 8)
    with pytest.raises(cukload.ArgumentError, match="decides T"):
        scale[1, 1](None, None, 0)


def test_a_template_is_instantiated_by_name(record):
    module = cukload.load(text=SCALE)
    assert module.templates == ["ops::scale", "ops::tile"]
    assert module.kernel("scale<double, 4>").info.name == "ops::scale<double, 4>"
    assert module.kernel("scale", T="float").info.name == "ops::scale<float, 2>"
    module.kernel("tile", N=8)[1, 1](ExchangeArray())
    assert "ILi8EfE" in record.last().symbol
    with pytest.raises(cukload.ArgumentError, match="decides N"):
        module.kernel("tile")[1, 1](ExchangeArray())
    with pytest.raises(cukload.ArgumentError, match="no template parameter M"):
        module.kernel("tile", M=8)


def test_globals_are_checked_and_read_back():
    module = cukload.load(
        text="""struct Limits { float low; int counts[2]; };
__constant__ Limits limits; __device__ short table[2][2]; __device__ unsigned count;
__global__ void k(float* out) { *out = limits.low + table[1][1] + count; }"""
    )
    values = {"limits": {"low": 0.5, "counts": [1, -2]}, "table": [[1, 2], [3, 4]], "count": 7}
    for name, value in values.items():
        module.set_global(name, value)
        assert module.get_global(name) == value
    assert module.get_global("count", device=1) == 0
    assert module.global_array("table").__cuda_array_interface__["shape"] == (4,)
    with pytest.raises(cukload.ArgumentError, match=r"count.*-1"):
        module.set_global("count", -1)


@pytest.mark.parametrize("compiler", ["nvrtc", "nvcc"])
def test_a_later_instance_never_has_other_globals_than_its_module(compiler):
    text = "SPACE int factor; template <class T> __global__ void k(T* x) { *x *= factor; }"
    module = cukload.load(text=text, defines={"SPACE": "__constant__"}, compiler=compiler)
    module.set_global("factor", 3)
    module.kernel("k")[1, 1](ExchangeArray())
    assert module._program("k<float>").read_global(module._load("k<float>", 0), "factor") == 3

    options = {"text": text, "defines": ["SPACE=__device__"], "compiler": compiler}
    with pytest.raises(cukload.ArgumentError, match=r"own copy.*factor.*instantiate="):
        cukload.load(**options).kernel("k")[1, 1](ExchangeArray())
    cukload.load(**options, instantiate=["k<float>"]).kernel("k")[1, 1](ExchangeArray())


def test_the_options_are_those_of_the_library(tmp_path):
    (tmp_path / "base.h").write_text("#define BASE 32\n")
    text = '#include "base.h"\n#include "more.h"\n__global__ void __launch_bounds__(BASE + MORE + EXTRA) k() {}'
    options = {"include_dirs": tmp_path, "headers": {"more.h": "#define MORE 64"}, "defines": {"EXTRA": 128}}
    info = cukload.compile(text=text, gpu="sm_80", cache=False, **options).kernel().info
    assert (info.max_threads, info.arch) == (224, "sm_80")


def test_errors_have_their_classes(tmp_path):
    with pytest.raises(cukload.CompileError) as raised:
        cukload.load(text="__global__ void k() { oops; }", name="mine.cu")
    assert "mine.cu:1" in raised.value.log
    with pytest.raises(OSError, match=r"none\.cu"):
        cukload.load(tmp_path / "none.cu")
    with pytest.raises(LookupError, match="fill"):
        cukload.load(text="__global__ void fill() {}").kernel("fil")
    for options, part in [({"fastmath": True}, "fast_math"), ({"max_registers": "many"}, "max_registers")]:
        with pytest.raises(cukload.ArgumentError, match=part):
            cukload.load(text="", **options)
    with pytest.raises(cukload.ArgumentError, match="text="):
        cukload.load("__global__ void k() {}")


def test_a_kernel_can_be_inspected(vadd):
    assert [param.dtype for param in vadd.info.params] == ["float32"] * 3 + ["int32"]
    assert "add.f32" in repr(vadd.ptx())
    assert "FADD" in vadd.sass()
    assert vadd.advice() == []
    assert vadd.occupancy(256).warps == 64
    assert "registers" in repr(vadd)
    assert "vadd(const float* a" in repr(vadd.module)


def test_costs_end_with_the_first_launch():
    kernel = cukload.load(text="__global__ void fresh() {}").kernel()
    assert kernel.warm_up().ms >= 0
    kernel[1, 1]()
    assert {"compile", "module_load", "first_launch"} <= kernel.costs().ms.keys()
    assert "first_launch" in repr(kernel.costs())


@pytest.mark.parametrize(
    "other",
    [
        "template __global__ void k<float, 4>(float*);",
        "template <> __global__ void k<float, 0>(float*) {}",
        "namespace n { template <class T> __global__ void k(T*) {} template __global__ void k<float>(float*); }",
    ],
)
def test_another_instance_never_stands_in(record, other):
    module = cukload.load(text="template <class T, int N = 2> __global__ void k(T* x) {}\n" + other)
    assert module.kernel("k<float>").info.name == "k<float, 2>"
    for dtype, symbol in {"float32": "_Z1kIfLi2EEvPT_", "int32": "_Z1kIiLi2EEvPT_"}.items():
        module.kernel("k")[1, 1](ExchangeArray(dtype))
        assert record.last().symbol == symbol


@pytest.mark.parametrize(
    "counter",
    [
        "__device__ int& count() { static int value; return value; }",
        "template <class> __device__ int value;\n__device__ int& count() { return value<int>; }",
    ],
)
def test_instances_never_split_a_variable(counter):
    text = counter + "\ntemplate <class T> __global__ void k(T* x) { *x = float(++count()); }"
    kernel = cukload.load(text=text).kernel("k")
    with pytest.raises(cukload.ArgumentError, match="own copy"):
        [kernel[1, 1](ExchangeArray(dtype)) for dtype in ("float32", "float16")]
    kernel = cukload.load(text=text, instantiate=["k<float>", "k<__half>"]).kernel("k")
    for dtype in ("float32", "float16"):
        kernel[1, 1](ExchangeArray(dtype))


def test_a_table_of_addresses_decides_no_type():
    kernel = cukload.load(text="template <class T> __global__ void k(T** rows) {}").kernel("k")
    with pytest.raises(cukload.ArgumentError, match="decides T"):
        kernel[1, 1](ExchangeArray("int64"))


def test_a_const_global_cant_be_set():
    module = cukload.load(
        text="""__constant__ const int limit = 3; __device__ const float* table;
__global__ void k(const void** out) { out[0] = &limit; out[1] = table; }"""
    )
    module.set_global("table", ExchangeArray())
    with pytest.raises(cukload.ArgumentError, match="is const"):
        module.set_global("limit", 4)


def test_pointers_in_a_struct_are_checked():
    module = cukload.load(text="struct W { const float* x; float** rows; };\n__global__ void k(W w) {}")
    with pytest.raises(cukload.ArgumentError, match=r"at \.rows.*addresses"):
        module.kernel()[1, 1]({"x": None, "rows": ExchangeArray("float16")})
    value = {"x": ExchangeArray(strides=(2,)), "rows": None}
    with pytest.raises(cukload.ArgumentError, match="contiguous"):
        module.kernel()[1, 1](value)
    module.kernel(strided=True)[1, 1](value)
