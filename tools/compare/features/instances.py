"""Features that decide which instances of a template kernel exist, and which body each has."""

from random import Random

from features.fragment import Feature, Fragment

BY_VALUE = "template <int N> __global__ void k@(long long* out) { out[0] = N; }"
BY_TYPE = "template <class T> __global__ void k@(long long* out, T) { out[0] = sizeof(T); }"
GO = "<<<1, 1>>>(out)"


def _by_value(random: Random, choices: list[tuple[str, str]]) -> Fragment:
    """Takes declarations and host statements, in which `?` is a number."""
    number = str(random.randint(2, 9))
    code, host = (text.replace("?", number) for text in random.choice(choices))
    # With one plain launch beside it, a lost instance doesn't leave the template without any.
    other = f"k@<1>{GO};\n" if host and random.random() < 0.6 else ""
    return Fragment(f"{BY_VALUE}\n{code}", host=other + host)


def specialisations(random: Random) -> Fragment:
    body = "(long long* out) { out[0] = 100; }"
    declared = "template <> __global__ void k@<?>(long long*);"
    code = random.choice(
        [
            f"template <> void k@<?>{body}",
            f"template <> __global__ void k@<?>{body}",
            f"template <> inline void k@<?>{body}",
            f"template <> __global__ void __launch_bounds__(64) k@<?>{body}",
            f"{declared}\ntemplate <> void k@<?>{body}",
            f"#define SPECIAL@(n) template <> void k@<n>{body}\nSPECIAL@(?)",
            f"constexpr int n@ = ?;\ntemplate <> void k@<n@>{body}",
            "template <class T> __global__ void t@(T* out) { *out = 1; }\ntemplate <> void t@(int* out) { *out = 2; }",
            "template <int N> __device__ int f@() { return 1; }\ntemplate <> int f@<?>() { return 2; }\n"
            "__global__ void use@(int* out) { *out = f@<?>(); }",
            "template <int N> struct C@ { static __device__ int f() { return 1; } };\n"
            "template <> __device__ int C@<?>::f() { return 2; }\n"
            "__global__ void use@(int* out) { *out = C@<?>::f(); }",
            "template <int N> constexpr int v@ = 1;\ntemplate <> constexpr int v@<?> = 2;\n"
            "__global__ void use@(int* out) { *out = v@<?>; }",
        ]
    )
    return _by_value(random, [(code, f"k@<?>{GO};"), (code, "")])


def explicit_instantiations(random: Random) -> Fragment:
    launcher = f"template <int N> void run@(long long* out) {{ k@<N>{GO}; }}"
    holder = f"template <int N> struct Run@ {{ void a(long long* out) {{ k@<N>{GO}; }} void b(long long* out) {{"
    holder += f" k@<N + 10>{GO}; }} }};"
    choices = [
        ("template __global__ void k@<?>(long long*);", ""),
        ("template __global__ void k@<?>(long long* const);", "k@<?><<<1, 1>>>(out);"),
        ("#define MAKE@(n) template __global__ void k@<n>(long long*);\nMAKE@(?) MAKE@(? * 8)", ""),
        ("extern template __global__ void k@<?>(long long*);\ntemplate __global__ void k@<?>(long long*);", ""),
        (f"{launcher}\ntemplate void run@<?>(long long*);", ""),
        (f"{launcher}\nextern template void run@<?>(long long*);", "run@<?>(out);"),
        (f"{holder}\ntemplate struct Run@<?>;", ""),
        (f"{holder}\ntemplate void Run@<?>::b(long long*);", ""),
        (holder, "Run@<?>().a(out);"),
    ]
    return _by_value(random, choices)


def indirect_instances(random: Random) -> Fragment:
    pointer = "using Entry@ = void (*)(long long*);"
    choices = [
        ("template <int N> constexpr auto entry@ = k@<N>;", f"entry@<?>{GO};"),
        ("template <int N> auto entry@ = &k@<N>;", f"entry@<?>{GO};"),
        ("template <int N> struct Of@ { static constexpr auto entry = k@<N>; };", f"Of@<?>::entry{GO};"),
        (
            "template <int N> struct Of@ { static auto get() { return k@<N>; } };\n"
            "template <int N> using Twice@ = Of@<2 * N>;",
            f"Twice@<?>::get(){GO};",
        ),
        (f"{pointer}\nEntry@ table@[] = {{k@<?>, k@<? + 1>}};", ""),
        (f"{pointer}\nstruct Holder@ {{ Entry@ entry = k@<?>; }};", f"Holder@().entry{GO};"),
        (f"{pointer}\nvoid run@(long long* out, Entry@ entry = k@<?>) {{ entry{GO}; }}", "run@(out);"),
        (f"template <auto K> void run@(long long* out) {{ K{GO}; }}", "run@<k@<?>>(out);"),
        ("", "void* arguments[] = {&out};\ncudaLaunchKernel((void*)k@<?>, 1, 1, arguments, 0, 0);"),
        ("", "cudaFuncSetCacheConfig(k@<?>, cudaFuncCachePreferL1);"),
        ("", f"auto entry = k@<?>;\nif (out) entry = k@<? + 1>;\nentry{GO};"),
        ("using Type@ = decltype(&k@<?>);", "(void)sizeof(&k@<? + 1>);"),
        (f"static int start@ = [] {{ long long* out = 0; k@<?>{GO}; return 0; }}();", ""),
        (f"inline void unused@(long long* out) {{ k@<?>{GO}; }}", ""),
        (f"#define RUN@(n) k@<n>{GO}", "RUN@(?);\nif (false) RUN@(? + 1);"),
    ]
    return _by_value(random, choices)


def host_templates(random: Random) -> Fragment:
    run = "template <int N> void run@(long long* out)"
    tag = "template <int N> struct Tag@ { static constexpr int value = N; };"
    of_class = "template <int N> struct Run@ { long long* out = nullptr; "
    choices = [
        (f"{run} {{ k@<N>{GO}; if constexpr (N > 2) run@<N - 2>(out); }}", "run@<?>(out);"),
        (f"{run} {{ k@<N>{GO}; run@<N / 2>(out); }}\ntemplate <> void run@<0>(long long*) {{}}", "run@<?>(out);"),
        (f"template <int... N> void run@(long long* out) {{ (k@<N>{GO}, ...); }}", "run@<?, 20>(out);"),
        (tag, f"auto run = [&](auto tag) {{ k@<decltype(tag)::value>{GO}; }};\nrun(Tag@<?>());"),
        (f"{tag}\ntemplate <int N> void operator<<(long long* out, Tag@<N>) {{ k@<N>{GO}; }}", "out << Tag@<?>();"),
        (f"{of_class}Run@() {{ k@<N>{GO}; }} Run@(int) {{ k@<N + 10>{GO}; }} }};", "Run@<?> run;"),
        (f"{of_class}~Run@() {{ k@<N>{GO}; }} }};", "Run@<?> run;"),
        (f"{of_class}virtual void go() {{ k@<N>{GO}; }} }};", "Run@<?> run;"),
        (f"{of_class}void operator()() {{ k@<N>{GO}; }} }};", "Run@<?>()();"),
        (f"{of_class}void go(int) {{ k@<N>{GO}; }} void go(char) {{ k@<-N>{GO}; }} }};", "Run@<?>().go(1);"),
        (f"{of_class}friend void go@(Run@, long long* out) {{ k@<N>{GO}; }} }};", "go@(Run@<?>(), out);"),
        (f"{tag}\n{of_class}Run@(Tag@<N>) {{ k@<N>{GO}; }} }};", "Run@ run(Tag@<?>{});"),
        (f"template <int N> void run@(long long* out, char (&)[N]) {{ k@<N>{GO}; }}", "char a[?];\nrun@(out, a);"),
        (f"template <int N = ?> void run@(long long* out) {{ k@<N>{GO}; }}", "run@(out);"),
        ("constexpr int size@(int n) { return n * n + 1; }", f"k@<size@(?)>{GO};"),
    ]
    return _by_value(random, choices)


def deduced_instances(random: Random) -> Fragment:
    setup, argument = random.choice(
        [
            *(
                ("", text)
                for text in ("NULL", "nullptr", "1L", "'a'", "sizeof(int)", '"text"', "1.0f * 2", "0x80000000")
            ),
            *(("", text) for text in ("pow(2.0f, 2)", "abs(1L)", "sqrt(2)", "std::isnan(1.0)", "INT64_C(1)", "M_PI")),
            *(("", text) for text in ("clock()", "rand()", 'strlen("a")', "cudaSuccess", "make_float2(1, 2)")),
            ("std::vector<short> v(1);", "v.data()"),
            ("std::vector<char> v(1);", "v.size()"),
            ("typedef unsigned char Local;", "Local{}"),
            ("struct { short a; float b; } both{};\nauto [a, b] = both;", "b"),
            ("auto get = [] { return 1.0; };", "get()"),
            ("const short s = 1;\nconst auto& r = s;", "&r"),
            ("int x = 0;\n{ double x = 0; (void)x; }", "x"),
        ]
    )
    includes = ["cmath", "cstdint", *(["vector"] if "vector" in setup else [])]
    return Fragment(BY_TYPE, host=f"{setup}\nk@<<<1, 1>>>(out, {argument});", includes=includes)


def launches(random: Random) -> Fragment:
    choices = [
        ("", f"k@<?>{GO};"),
        ("constexpr int size@ = ?;", "k@<size@ * 2><<<dim3(1, 2), 32, 0, 0>>>(out);"),
        (f"void run@(long long* out, int n) {{ if (n) k@<?>{GO}; else k@<? + 1>{GO}; }}", "run@(out, 1);"),
        (f"template <int N> void run@(long long* out) {{ k@<N + 1>{GO}; }}", "run@<?>(out);"),
    ]
    return _by_value(random, choices)


DOUBTFUL: list[Feature] = [
    *(specialisations, explicit_instantiations, indirect_instances, host_templates, deduced_instances),
]
PLAIN: list[Feature] = [launches]
