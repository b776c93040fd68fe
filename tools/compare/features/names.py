"""Features that use well-known names as mere words, where a respelling would show."""

from random import Random

from features.fragment import HASH, STRINGIFY, Feature, Fragment, either

FUNCTIONS = ("pow", "pow", "isnan", "isinf", "isfinite", "signbit", "sqrt", "min", "abs", "printf", "main", "size_t")
MACROS = ("__GNUC__", "__NVCC__", "__linux__", "__x86_64__", "__CUDACC_RTC__", "NULL", "__BYTE_ORDER", "INT_MAX")
KEYWORDS = ("__device__", "__host__", "__global__", "__forceinline__", "__restrict__", "inline", "constexpr", "typeof")


def stringified_names(random: Random) -> Fragment:
    name = random.choice(random.choice([FUNCTIONS, MACROS, KEYWORDS]))
    code, text = random.choice(
        [
            ("", f"QUOTE@({name})"),
            ("", f"TEXT@({name})"),
            ("", f"QUOTE@(std::{name}(x,  2))"),
            (f"#define WORD@ {name}", "TEXT@(WORD@)"),
            ("#define JOIN@(a, b) a##b", f"TEXT@(JOIN@({name[:2]}, {name[2:]}))"),
            ("#define JOIN@(a, b) a##b", f"TEXT@(JOIN@({name}, _tail))"),
            (f"#define LIST@(X) X({name}) X(other)", "LIST@(QUOTE@)"),
            ("", f'"{name}"'),
        ]
    )
    if random.random() < 0.3:
        return Fragment(f"{STRINGIFY}\n{code}\n__device__ char text@[] = {text};", ["text@[out[0]]"])
    return Fragment(f"{STRINGIFY}\n{HASH}\n{code}", [f"hash@({text})"])


def pasted_names(random: Random) -> Fragment:
    name = random.choice([*FUNCTIONS, *MACROS])
    code, values = random.choice(
        [
            (f"#define MAKE@(op) __global__ void op##_kernel@(long long* out) {{ *out = 1; }}\nMAKE@({name})", []),
            (f'#define MAKE@(op) extern "C" __global__ void run@##op(int* out) {{ *out = 2; }}\nMAKE@({name})', []),
            (
                f"#define MAKE@(op) __device__ int v@##op = 3;\nMAKE@({name})\n#define USE@(op) v@##op",
                [f"USE@({name})"],
            ),
            (
                f"#define ID@{name} 4\n#define ID@(op) ID@##op\n"
                + either(f"#if ID@({name})", "#define V@ 1", "#define V@ 2"),
                ["V@"],
            ),
            ("#define CALL@(a, b) a##b(2.0f, 3)", ["sizeof(CALL@(p, ow))"]),
            ("#define CALL@(a) is##a(1.0f)", [f"sizeof(CALL@({random.choice(['nan', 'inf', 'finite'])}))"]),
            ("#define SINGLE@(name) name##f", ["sizeof(SINGLE@(pow)(2, 3))"]),
        ]
    )
    return Fragment(code, values)


def own_names(random: Random) -> Fragment:
    name = random.choice(FUNCTIONS)
    typed = "template <class T> __global__ void typed@(long long* out) { out[0] = sizeof(T); }\n"
    code, values = random.choice(
        [
            (f"struct Op@ {{ struct ? {{}}; }};\n{typed}template __global__ void typed@<Op@::?>(long long*);", []),
            ("namespace own@ { __global__ void ?(long long* out) { out[0] = 1; } }", []),
            ("namespace own@ { namespace ? { __global__ void inner(long long* out) { out[0] = 1; } } }", []),
            ("namespace own@ { struct ? { int x; }; }\n__global__ void take@(int* out, own@::? a) { *out = a.x; }", []),
            ("namespace own@ { __device__ int ? = 5; }", ["own@::?"]),
            ("namespace own@ { __constant__ int ?[2] = {1, 2}; }", ["own@::?[out[0]]"]),
            ("struct Op@ { static __device__ int ?() { return __func__[sizeof(__func__) - 2]; } };", ["Op@::?()"]),
            ("enum class Op@ { add, ? };", ["Op@::?"]),
            ("namespace own@ { struct N {}; __device__ int ?(N) { return 7; } }", ["own@::?(own@::N{})"]),
            ("struct N@ {};\n__device__ __noinline__ int pow(N@, int n) { return n + 1; }", ["pow(N@{}, out[0])"]),
        ]
    )
    return Fragment(code.replace("?", name), [value.replace("?", name) for value in values])


DOUBTFUL: list[Feature] = [stringified_names, pasted_names, own_names]
