"""Features of C++ itself in which a host compiler, or the line between host and device code, has a say."""

from random import Random

from features.fragment import TYPE_CODES, Feature, Fragment, type_code

NUMBERS = ("2", "2.0f", "2.0", "2L", "2u", "(short)2", "true")


def maths_types(random: Random) -> Fragment:
    unary = "sqrt exp abs fabs floor round isnan isinf isfinite signbit ilogb lround cbrt sin log2 tgamma"
    binary = "pow pow fmin fmod atan2 copysign hypot min max fdim remainder"
    calls = []
    for _ in range(random.randint(1, 2)):
        name = random.choice(f"{unary} {binary}".split())
        numbers = ("2", "2.0f", "2.0", "2L") if name == "abs" else NUMBERS
        arguments = random.choices(numbers, k=2 if name in binary.split() else 1)
        if name in ("min", "max"):
            arguments = random.choice([["1", "2u"], ["1.0f", "2.0"], ["1L", "2ul"], ["1ll", "2ll"], ["'a'", "'b'"]])
        prefix = "" if name in ("min", "max") else random.choice(["", "::", "std::"])
        calls.append(f"{prefix}{name}({', '.join(arguments)})")
    body = random.choice(["", "", "using namespace std;"])
    includes = random.sample(["cmath", "math.h", "cstdlib"], random.randrange(3))
    return Fragment(TYPE_CODES, [type_code(call) for call in calls], body, includes=includes)


def maths_values(random: Random) -> Fragment:
    calls = (
        "pow(x,2) pow(x,n) pow(n,2) pow(x,0.5) std::pow(x,n) std::pow(x,x) sqrt(1.0*n) std::sqrt(x) abs(x) std::abs(x)"
    )
    calls += (
        " fabs(x) fmin(x,2.0f) isnan(x) std::isinf(x) signbit(x) std::isfinite(x) exp(x) std::log(x) floor(x) x*M_PI"
    )
    calls += " ldexp(x,n) std::fma(x,x,x) max(x,1.0) std::round(x) x+INFINITY x*FLT_EPSILON x/3 fmaxf(x,NAN) x+HUGE_VAL"
    calls += " x*std::numeric_limits<float>::digits10 std::copysign(x,-x) rsqrt(x) std::signbit((double)x) sin(x)"
    body = f"float x = out[0];\nint n = out[1];\ndouble y = {random.choice(calls.split())};"
    return Fragment(values=["__double_as_longlong(y)"], body=body, includes=["cmath", "cfloat", "limits"])


def long_double(random: Random) -> Fragment:
    constant = random.choice(
        [
            *("sizeof(long double)", "alignof(long double)", "sizeof(Wide@)", "sizeof(1.0L + 1)", "LDBL_DIG"),
            *("1.0L + 1e-18L > 1.0L", "(long long)(9007199254740993.0L)", "(1.0L / 3 - 1.0 / 3) * 1e19L"),
            *("std::numeric_limits<long double>::digits", "sizeof(__int128)", "alignof(std::max_align_t)"),
            *("std::is_integral<__int128>::value", "std::is_signed<__int128>::value", "sizeof(__float128)"),
        ]
    )
    code = f"struct Wide@ {{ char a; long double b; }};\nconstexpr long long value@ = {constant};"
    value = constant if constant.startswith(("sizeof(l", "sizeof(W")) and random.random() < 0.5 else "value@"
    return Fragment(code, [value], includes=["cfloat", "cstddef", "limits", "type_traits"])


def host_sfinae(random: Random) -> Fragment:
    """Device code can't call a host function, but it can ask whether there is one."""
    declarations, expression = random.choice(
        [
            ("int size@(S@) { return 1; }", "size@(T())"),
            ("int size@(S@);", "size@(T())"),
            ("static inline long size@(const S@&) { return 1; }", "size@(T())"),
            ("template <class T> auto size@(T t) { return t.a; }", "size@(T())"),
            ("__host__ char size@(S@);\n__device__ long size@(long);", "size@(T())"),
            ("void size@(S@, int) = delete;\nshort size@(S@, long);", "size@(T(), 1)"),
            ("bool operator==(S@, S@) { return true; }", "T() == T()"),
            ("double operator+(S@, S@) { return 1; }", "T() + T()"),
            ("#define JOIN@(a, b) a##b\nshort size@(S@) { return 1; }", "JOIN@(si, ze@)(T())"),
            ("", "T().host()"),
            ("", "T().deduced()"),
            ("", "&T::host"),
            ("", "T::count"),
            ("", "short(T())"),
            ("", "atoi(T().text)"),
            ("", "getenv(T().text)"),
            ("", "cudaSetDevice(T().a)"),
            ("", "strlen(T().text)"),
        ]
    )
    code = f"""struct S@ {{
  int a; const char* text;{" static int count;" if "count" in expression else ""}
  int host() {{ return a; }}
  auto deduced() {{ return 1.0; }}
  explicit operator short() const {{ return 1; }}
}};
{declarations}
template <class T, class = void> struct Has@ {{ enum {{ value = 0 }}; }};
template <class T> struct Has@<T, decltype(void({expression}))> {{ enum {{ value = sizeof({expression}) }}; }};"""
    return Fragment(code, ["Has@<S@>::value"])


def host_declarations(random: Random) -> Fragment:
    code, value = random.choice(
        [
            ("char f@(int) { return 0; }\n__device__ long f@(long) { return 0; }", "sizeof(f@(1))"),
            ("void f@(int) noexcept {}\n__device__ void f@(long) {}", "noexcept(f@(1))"),
            ("auto f@() { return (short)1; }", "sizeof(decltype(f@()))"),
            ("int table@[] = {1, 2, 3};", "sizeof(table@)"),
            ("extern int table@[];\nint table@[5];", "sizeof(table@)"),
            ("constexpr char v@ = 1;\nnamespace in@ { long v@; constexpr int size = sizeof(v@); }", "in@::size"),
            ("int first@ = 1, *second@;\nconst int third@ = 3, fourth@ = third@ + 1;", "fourth@"),
            ("struct S@ { char a[6]; } host@;", "sizeof(host@) + sizeof(S@)"),
            ("enum { low@ = 4, high@ } host@;", "high@"),
            ("constexpr int f@(int) { return 1; }\nconstexpr int f@(long) { return 2; }\nconst int v@ = f@(1L);", "v@"),
            ("struct S@ { S@() {} S@(const S@&) {} };", "__is_trivially_constructible(S@) + 2 * __is_pod(S@)"),
            ("struct S@ { ~S@() noexcept(false) {} };\nconstexpr bool v@ = noexcept(S@());", "v@"),
            ("__host__ __device__ int f@() {\n#ifdef __CUDA_ARCH__\nreturn 1;\n#else\nreturn 2;\n#endif\n}", "f@()"),
            ("struct S@ { static const int n; };\nconst int S@::n = 8;", "S@::n"),
            ("namespace in@ { char f(int); }\nusing in@::f;\n__device__ long f(struct N@*);", "sizeof(f(0))"),
        ]
    )
    return Fragment(code, [value])


def gnu_extensions(random: Random) -> Fragment:
    code, value = random.choice(
        [
            ("", "({ int a = 2; a * 3; })"),
            ("", "sizeof(__typeof__(1L))"),
            ("", "out[0] ?: 4"),
            ("", "__alignof__(long long) + __alignof__(double2)"),
            ("struct S@ { int n; char rest[0]; };", "sizeof(S@)"),
            ("struct S@ { short n; long rest[]; };", "sizeof(S@)"),
            ("struct S@ { int a, b; };", "S@{.a = 1, .b = 2}.b"),
            ("struct S@ { char a; int b; };", "__builtin_offsetof(S@, b)"),
            ("constexpr int v@ = __builtin_popcount(0xf1) + __builtin_clz(4);", "v@"),
            ("constexpr int v@ = __builtin_constant_p(3);", "v@"),
            ('constexpr int v@ = __builtin_strlen("abc");', "v@"),
            ("", "__builtin_expect(out[0], 1)"),
            ("", "(char)200 + ((wchar_t)-1 < 0)"),
            ("__device__ int f@(int n) { switch (n) { case 1 ... 3: return 1; } return 0; }", "f@(2)"),
            ("struct Empty@ {};\nstruct S@ : Empty@ { Empty@ e; int i; };", "sizeof(S@)"),
        ]
    )
    return Fragment(code, [value])


def function_attributes(random: Random) -> Fragment:
    on_function = ["__noinline__", "__attribute__((noinline))", "[[gnu::noinline]]", "__forceinline__", "[[nodiscard]]"]
    on_function += ["__attribute__((always_inline)) inline", "__attribute__((const)) __noinline__", "__inline_hint__"]
    on_function += ["__attribute__((pure)) __noinline__", "__attribute__((weak))", "__attribute__((cold))"]
    on_kernel = ["__launch_bounds__(128, 2)", "__attribute__((launch_bounds(64)))", "__maxnreg__(40)", "", ""]
    on_kernel += ['__attribute__((visibility("hidden")))', '__attribute__((abi_tag("v2")))', "__attribute__((used))"]
    pointer = random.choice(["long long*", "long long* __restrict__", "long long* __restrict"])
    code = f"""{random.choice(on_function)} __device__ int f@(int n) {{ return n * {random.randint(3, 9)}; }}
__global__ void {random.choice(on_kernel)} attributed@({pointer} out, const {pointer} in) {{
  out[0] = f@(in[0]);
  out[1] = f@(in[0]);
}}"""
    return Fragment(code)


def tables(random: Random) -> Fragment:
    numbers = ", ".join(str(random.randrange(200)) for _ in range(4))
    space = random.choice(["__device__", "__constant__", "static __device__ const", "__device__ constexpr"])
    kind = random.choice(["int", "unsigned char", "float", "long"])
    call = random.choice(["__noinline__ ", ""])
    code = f"{space} {kind} table@[] = {{{numbers}}};\n__device__ {call}int at@(int i) {{ return table@[i & 3]; }}"
    return Fragment(code, ["at@(out[0])", f'"text {numbers}"[out[1]]'])


def overloads(random: Random) -> Fragment:
    kinds = random.sample(["int", "long", "unsigned", "float", "double", "char", "long long"], 3)
    code = "\n".join(f"__device__ int pick@({kind}) {{ return {at}; }}" for at, kind in enumerate(kinds, 1))
    code += "\ntemplate <class T> __device__ int pick@(T) { return 10 + sizeof(T); }"
    arguments = [*NUMBERS, "'a'", "sizeof(int)", "out - out", "threadIdx.x", "warpSize", "0x80000000", "2147483648"]
    return Fragment(code, [f"pick@({argument})" for argument in random.sample(arguments, 3)])


DOUBTFUL: list[Feature] = [
    *(maths_types, maths_values, long_double, host_sfinae, host_declarations, gnu_extensions, function_attributes),
]
PLAIN: list[Feature] = [tables, overloads]
