"""The package's names as programs know them. Only ever add to this file."""

import inspect

import pytest

import cukload

NAMES = """Address ArgumentError CompileError Costs Error FileError GlobalInfo Kernel KernelInfo Launch Module
NotFoundError Occupancy Parameter TensorMap Timing Tuning UnavailableError VariantResult WarmUp compile cover load
load_tuned measure tensor_map tune"""
MEMBERS = {
    "Module": "kernel kernels templates globals warnings notes image costs get_global set_global global_array",
    "Kernel": "info costs warm_up occupancy ptx sass advice custom_op",
    "KernelInfo": "name symbol arch params registers shared_bytes local_bytes constant_bytes max_threads spill_bytes",
    "Parameter": "name size type dtype",
    "GlobalInfo": "name symbol size type dtype space",
    "Occupancy": "blocks warps max_warps limits",
    "Costs": "ms elapsed_ms",
    "WarmUp": "ms reserved_bytes",
    "Tuning": "kernel variant results",
    "VariantResult": "variant status us reason",
}
KEYWORDS = {
    cukload.load: "path text name",
    cukload.compile: "path text name",
    cukload.measure: "work restore device",
    cukload.load_tuned: "path kernel size folder device strided text name",
    cukload.tune: "kernel vary launch restore check size where prepare max_variants max_seconds resume folder device",
    cukload.Module.kernel: "strided",
    cukload.Kernel.warm_up: "device printf_bytes heap_bytes stack_bytes shared_bytes",
}


def test_names_stay():
    assert set(NAMES.split()) <= set(cukload.__all__)


@pytest.mark.parametrize("owner", MEMBERS)
def test_members_stay(owner):
    assert set(MEMBERS[owner].split()) <= set(dir(getattr(cukload, owner)))


@pytest.mark.parametrize("function", KEYWORDS)
def test_keywords_stay(function):
    assert set(KEYWORDS[function].split()) <= set(inspect.signature(function).parameters)
