"""`--torch`, with headers in PyTorch's layout."""

HEADER = """#pragma once
#define HAS_INCLUDE(x) __has_include(x)
#if HAS_INCLUDE(<later.h>)
#include <later.h>
#endif
#include <Python.h>
namespace c10 { struct alignas(2) BFloat16 { unsigned short x; }; }
namespace at { using namespace c10; }
static_assert(TORCH_API_INCLUDE_EXTENSION_H && __CUDA_NO_HALF_OPERATORS__);
"""
SOURCE = """#include <torch/extension.h>
template <class T> __global__ void f(const T* x, T* y, int n) { *y = *x; }
void run() { f<float><<<1, 1>>>(nullptr, nullptr, 0); }
"""
WORDS = ["run", "ext.cu", "-k", "f<at::BFloat16>", "n=4"]


def test_an_extension_compiles_once_and_its_halves_are_numbers(command):
    command.write("site/torch/__init__.py", "raise SystemExit('PyTorch is never imported')")
    command.write("site/torch/include/torch/csrc/api/include/torch/extension.h", HEADER)
    command.write("ext.cu", SOURCE)
    site = str(command.folder / "site")
    first, second = (command.json(*WORDS, "--torch", PYTHONPATH=site) for _ in range(2))
    assert (first["cache"], second["cache"]) == ("miss", "hit")
    assert second["buffers"][0]["type"] == "bf16"


def test_a_wrapped_test_for_a_header_leaves_the_cache_on_and_fresh(command):
    command.write("include/torch/extension.h", HEADER.replace("#include <Python.h>", "").partition("static_assert")[0])
    command.write("ext.cu", SOURCE)
    assert [command.json(*WORDS, "-Iinclude")["cache"] for _ in range(2)] == ["miss", "hit"]
    command.write("include/later.h", "#error it was found")
    assert "it was found" in command.run(*WORDS, "-Iinclude", status=1)


def test_missing_headers_are_named_with_the_cause(command):
    command.write("ext.cu", SOURCE)
    printed = command.run(*WORDS, status=2)
    assert "must be a class or namespace name" in printed and "torch/extension.h" in printed and "--torch" in printed
    command.write("bin/python3", "#!/bin/sh")
    (command.folder / "bin/python3").chmod(0o755)
    assert "has no PyTorch" in command.run(*WORDS, "--torch", status=3, PATH=str(command.folder / "bin"))
