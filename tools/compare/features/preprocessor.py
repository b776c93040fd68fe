"""Features of the preprocessor: directives, pragmas, feature tests and predefined macros."""

from dataclasses import replace
from random import Random

from features.fragment import HASH, STRINGIFY, Feature, Fragment, decided_by, either

FEATURE_TESTS = {
    "__has_cpp_attribute": "no_unique_address nodiscard likely fallthrough gnu::packed assume deprecated noreturn",
    "__has_attribute": "packed aligned always_inline noinline mode vector_size device global ext_vector_type cold",
    "__has_builtin": "__builtin_expect __builtin_bit_cast __builtin_assume __is_same __builtin_clz __make_integer_seq"
    " __builtin_is_constant_evaluated __type_pack_element __builtin_unreachable __integer_pack __builtin_launder",
    "__has_include": "<cstdint> <optional> <span> <unistd.h> <cuda_fp16.h> <absent.h> <sys/mman.h> <cuda/std/array>"
    ' <windows.h> <cublas_v2.h> <version> <immintrin.h> <omp.h> "absent.h" "main.cu" <bits/c++config.h>',
}
LANGUAGE_MACROS = """__cplusplus __cpp_constexpr __cpp_if_constexpr __cpp_concepts __cpp_exceptions __cpp_rtti
    __cpp_deduction_guides __cpp_aligned_new __cpp_sized_deallocation __cpp_threadsafe_static_init __cpp_char8_t
    __cpp_nontype_template_args __cpp_inline_variables __cpp_generic_lambdas __cpp_consteval __cpp_runtime_arrays
    __cpp_template_template_args __cpp_designated_initializers __cpp_unicode_characters __cpp_impl_coroutine
    __cpp_lib_byte __cpp_lib_void_t __cpp_lib_hypot __cpp_lib_is_invocable __cpp_lib_bit_cast __STDC_HOSTED__
    __STDCPP_THREADS__ __STDCPP_DEFAULT_NEW_ALIGNMENT__ __STDC_IEC_559__ __STDC_UTF_16__ __STDC__"""
COMPILER_MACROS = """__GNUC__ __GNUC_MINOR__ __GNUC_PATCHLEVEL__ __GNUG__ __clang__ _MSC_VER __EDG__ __EDG_VERSION__
    __NVCC__ __CUDACC__ __CUDA_ARCH__ __CUDA_ARCH_LIST__ __CUDACC_VER_MAJOR__ __CUDACC_VER_BUILD__ __linux__ __unix__
    linux unix __x86_64__ __aarch64__ __LP64__ _LP64 __ELF__ __SSE2__ __STRICT_ANSI__ _GNU_SOURCE __OPTIMIZE__
    __NO_INLINE__ __EXCEPTIONS __GXX_RTTI __GXX_ABI_VERSION __SIZEOF_INT128__ __SIZEOF_LONG_DOUBLE__ __CHAR_BIT__
    __SIZEOF_POINTER__ __SIZEOF_WCHAR_T__ __SIZEOF_FLOAT128__ __BYTE_ORDER__ __INT_MAX__ __LONG_MAX__ __PIC__
    __BIGGEST_ALIGNMENT__ __FLT_EVAL_METHOD__ __DBL_MANT_DIG__ __LDBL_MANT_DIG__ __CHAR_UNSIGNED__ __ATOMIC_SEQ_CST
    __FINITE_MATH_ONLY__ __CUDACC_RDC__ __CUDACC_EXTENDED_LAMBDA__ __CUDACC_RELAXED_CONSTEXPR__ __CUDACC_RTC_INT128__
    __NVCC_DIAG_PRAGMA_SUPPORT__ __CUDA_API_VER_MAJOR__ __CUDACC_DEVICE_ATOMIC_BUILTINS__ __INCLUDE_LEVEL__"""


def macro_test(random: Random, macro: str, includes: tuple[str, ...] = ()) -> Fragment:
    """Asks whether a macro whose value is an integer is defined, or what the value is."""
    form = random.randrange(8)
    if form < 2:
        body = either(f"#ifdef {macro}", f"long long value = {macro};", "long long value = -1;")
        return Fragment(values=["value"], body=body, includes=includes)
    if form == 2:
        return Fragment(f"{STRINGIFY}\n{HASH}", [f"hash@(TEXT@({macro}))"], includes=includes)
    if form == 3:
        half = len(macro) // 2
        condition = f"#if JOIN@({macro[:half]}, {macro[half:]})"
        return decided_by(random, condition, "#define JOIN@(a, b) a##b", includes)
    if form == 4:
        return decided_by(random, "#if ALIAS@ > 1", f"#define ALIAS@ {macro}", includes)
    conditions = ["#ifdef ?", "#ifndef ?", "#if defined(?)", "#if ?", "#if ? > 1", "#if ? % 3 == 1", "#if !defined ?"]
    return decided_by(random, random.choice(conditions).replace("?", macro), includes=includes)


def feature_tests(random: Random) -> Fragment:
    test = random.choice(list(FEATURE_TESTS))
    asked = f"{test}({random.choice(FEATURE_TESTS[test].split())})"
    other = random.choice([*FEATURE_TESTS, "__has_feature", "__has_extension", "__has_include_next", "_Pragma"])
    condition, before = random.choice(
        [
            (f"#if {asked}", ""),
            (f"#if {asked}", ""),
            (f"#if {asked} > 201700", ""),
            (f"#if defined({test}) && {asked}", ""),
            ("#if HAS@", f"#define HAS@ {asked}"),
            (f"#if {asked.replace(test, 'HAS@')}", either(f"#ifdef {test}", f"#define HAS@(x) {test}(x)", "")),
            (f"#ifdef {other}", ""),
        ]
    )
    return decided_by(random, condition, before)


def language_macros(random: Random) -> Fragment:
    return macro_test(random, random.choice(LANGUAGE_MACROS.split()))


def compiler_macros(random: Random) -> Fragment:
    return macro_test(random, random.choice(COMPILER_MACROS.split()))


def elifdef(random: Random) -> Fragment:
    directive = random.choice(["#elifdef", "#elifndef", "#  elifdef"])
    name = random.choice(["SET@", "UNSET@", "__CUDACC__"])
    condition = random.choice(["#ifdef UNSET@\n?", "#if 0\n#elif 0\n?", "#if 0\n#if 1\n?\n#endif\n?"])
    return decided_by(random, condition.replace("?", f"{directive} {name}"), "#define SET@")


def push_macro(random: Random) -> Fragment:
    push, pop = '#pragma push_macro("M@")', '#pragma pop_macro("M@")'
    if random.random() < 0.4:
        push, pop = '_Pragma("push_macro(\\"M@\\")")', '_Pragma("pop_macro(\\"M@\\")")'
    change = "#undef M@\n#define M@ 32"
    before = random.choice(
        [
            f"#define M@ 16\n{push}\n{change}\n{pop}",
            f"{push}\n#define M@ 32\n{pop}",
            f"#define M@ 16\n{push}\n#undef M@\n{pop}",
            f"#define M@ 16\n{push}\n{change}\n{push}\n#undef M@\n{pop}\n{pop}",
            f"#define M@ 16\n{push}\n{change}\nvoid host@() {{\n{pop}\n}}",
            f"#define M@ 16\n{pop}",
        ]
    )
    return decided_by(random, "#if M@ == 16 || !defined(M@)" if before.startswith(push) else "#if M@ == 16", before)


def code_pragmas(random: Random) -> Fragment:
    pragma = random.choice(
        [
            *("#pragma unroll", "#pragma unroll 1", "#pragma unroll 2", '_Pragma("unroll 2")', "#pragma unroll (N@)"),
            *("#pragma GCC unroll 2", "#pragma nounroll", "#pragma omp simd", "#pragma GCC ivdep", "UNROLL@"),
            *("#pragma nv_diag_suppress 177", '#pragma GCC diagnostic ignored "-Wall"', "#pragma unroll WIDTH@"),
        ]
    )
    code = 'constexpr int N@ = 2;\n#define UNROLL@ _Pragma("unroll 1")\nconst int WIDTH@ = 3;'
    return Fragment(code, ["sum"], f"long long sum = 0;\n{pragma}\nfor (int i = 0; i < 6; ++i) sum += out[i * sum];")


def positions(random: Random) -> Fragment:
    code, value = random.choice(
        [
            ("", "__LINE__"),
            ("#line 500", "__LINE__"),
            ('#line 70 "other.cu"', "sizeof(__FILE__) + __LINE__"),
            ("void host@() {\n#line 900\n}", "__LINE__"),
            ("#define AT@(a, b) __LINE__\nconstexpr int at@ = AT@(1,\n2\n);", "at@"),
            ("", "__COUNTER__"),
            ("int host@() { return __COUNTER__ + __COUNTER__; }", "__COUNTER__"),
            (HASH, "hash@(__func__)"),
            (HASH, "hash@(__PRETTY_FUNCTION__)"),
            ("template <class T> __device__ int name@() { return sizeof(__PRETTY_FUNCTION__); }", "name@<size_t>()"),
            ("", "__builtin_LINE()"),
            ("", "sizeof(__FILE_NAME__)"),
        ]
    )
    return Fragment(code, [value])


def lexing(random: Random) -> Fragment:
    code, value = random.choice(
        [
            ("", 'sizeof("??=")'),
            ("constexpr int v@ = 1 // a comment ??/\n+ 1\n;", "v@"),
            ("constexpr int v@ = 1 // a comment \\\n+ 1\n;", "v@"),
            ("constexpr int v@ = 1 // a comment \\ \n+ 1\n;", "v@"),
            ("#def\\\nine V@ 1\\\n2", "V@"),
            ("%:define V@(a) %:a\nconstexpr int v@<:2:> = <%1, 2%>;", "sizeof(V@(abc)) + sizeof(v@)"),
            ('const char* host@ = R"x(\n#define V@ 1\n)" )x";\n#ifndef V@\n#define V@ 2\n#endif', "V@"),
            (either("#if 'a' == 97 and not ('\\377' > 0)", "#define V@ 1", "#define V@ 2"), "V@"),
            (either("#if 1'000 > 0b11 && -1 < 0u", "#define V@ 1", "#define V@ 2"), "V@"),
            (either("#if true && L'\\0' - 1 < 0", "#define V@ 1", "#define V@ 2"), "V@"),
            ("", 'sizeof(L"ab") + sizeof(u8"\\u00e9") + \'ab\''),
            ("constexpr int a$b@ = 3;", "a$b@"),
            ("#assert machine@(gpu)\n" + either("#if #machine@(gpu)", "#define V@ 1", "#define V@ 2"), "V@"),
        ]
    )
    return Fragment(code, [value])


def command_line(random: Random) -> Fragment:
    flag = random.choice(["-DFLAG@", "-DFLAG@=0", "-DFLAG@=7", "-DOTHER@=1,FLAG@=2", "-DFLAG@=__GNUC__"])
    return replace(decided_by(random, "#if FLAG@"), flags=[flag])


def variadic_macros(random: Random) -> Fragment:
    definition = random.choice(
        [
            "#define CALL@(...) count@(0, ##__VA_ARGS__)",
            "#define CALL@(rest...) count@(0, ##rest)",
            "#define CALL@(...) count@(0 __VA_OPT__(, 1,) __VA_ARGS__)",
            "#define THIRD@(a, b, c, ...) c\n#define CALL@(...) THIRD@(0, ##__VA_ARGS__, 5, 6, 7)",
        ]
    )
    code = f"template <class... T> __device__ int count@(T...) {{ return sizeof...(T); }}\n{definition}"
    return Fragment(code, ["CALL@()", "CALL@(1)", "CALL@(1, 2)"])


def ordinary_macros(random: Random) -> Fragment:
    a, b = random.randrange(1, 9), random.randrange(1, 9)
    before = f"#define A@ {a}\n#define TWICE@(x) ((x) + (x))\n#define B@ TWICE@({b})"
    before += random.choice(["", f"\n#undef A@\n#define A@ {b}", "\nvoid host@() {\n#undef A@\n#define A@ 20\n}"])
    condition = random.choice(["#if A@ > B@", "#if (A@ << 1) - B@ >= 0", "#if A@ % 2 ? B@ > 8 : !defined(C@)"])
    return decided_by(random, condition, before)


DOUBTFUL: list[Feature] = [
    *(feature_tests, language_macros, compiler_macros, elifdef, push_macro, code_pragmas, positions, lexing),
    *(command_line, variadic_macros),
]
PLAIN: list[Feature] = [ordinary_macros]
