"""Features that decide the size and alignment of types."""

from random import Random

from features.fragment import TYPE_CODES, Feature, Fragment, type_code

MEMBER_TYPES = ("char", "short", "int", "long", "float", "double", "void*", "long long", "float2", "uchar3", "bool")
OF_RECORD = ("sizeof(S@)", "alignof(S@)", "(size_t)&((S@*)0)->b")
# Each `?` is an attribute's place.
RECORD_PLACES = (
    "struct ? S@ { MEMBERS };",
    "struct S@ { MEMBERS } ?;",
    "typedef struct { MEMBERS } ? S@;",
    "typedef struct ? { MEMBERS } S@;",
    "typedef struct Tag@ { MEMBERS } S@ ?;",
    "union S@ { MEMBERS } ?;",
    "class ? S@ { public: MEMBERS };",
    "struct ? S@;\nstruct S@ { MEMBERS };",
    "template <class T> struct Of@ { MEMBERS T last; } ?;\nusing S@ = Of@<short>;",
    "template <class T> struct ? Of@ { MEMBERS T last; };\nusing S@ = Of@<char>;",
    "struct S@ { char a; struct { MEMBERS } ? b; };",
    "struct Base@ { char x; int y; } ?;\nstruct S@ : Base@ { MEMBERS };",
    "struct S@ { MEMBERS } ? variable@;",
    "struct S@ { MEMBERS __host__ int host() const { return 1; } } ?;",
    "struct S@ { char a; int b ?; char c; };",
    "struct S@ { char a; ? int b; char c; };",
    "struct S@ { char a; int ? b; char c; };",
    "struct S@ { char a; short b[3] ?, c; };",
)


def _members(random: Random) -> str:
    types = ["char", *random.choices(MEMBER_TYPES, k=random.randint(1, 3))]
    return " ".join(f"{kind} {name};" for kind, name in zip(types, "abcd", strict=False))


def _record(random: Random, attribute: str, places: tuple[str, ...] = RECORD_PLACES) -> Fragment:
    code = random.choice(places).replace("MEMBERS", _members(random))
    if random.random() < 0.25:
        code, attribute = f"#define ATTRIBUTE@ {attribute}\n{code}", "ATTRIBUTE@"
    return Fragment(code.replace("?", attribute), OF_RECORD, argument=random.choice(["S@", "S@", ""]))


def packed(random: Random) -> Fragment:
    words = random.choice(["packed", "packed", "__packed__", "packed, aligned(2)", "aligned(4), packed"])
    return _record(random, f"__attribute__(({words}))")


def aligned(random: Random) -> Fragment:
    spellings = ["__align__(?)", "__align__(?)", "__attribute__((aligned(?)))", "__attribute__((__aligned__(?)))"]
    spellings += ["__attribute__((aligned))", "__builtin_align__(?)", "__attribute((aligned(?)))"]
    return _record(random, random.choice(spellings).replace("?", random.choice(["8", "16", "32", "2 * sizeof(long)"])))


def standard_attributes(random: Random) -> Fragment:
    attributes = ["alignas(16)", "alignas(double)", "alignas(8) alignas(32)", "[[gnu::packed]]", "[[gnu::aligned(16)]]"]
    attributes += ["[[using gnu: packed, aligned(2)]]", "[[maybe_unused]]", "[[__gnu__::__packed__]]", "[[unknown::a]]"]
    places = (
        "struct ? S@ { MEMBERS };",
        "typedef struct ? { MEMBERS } S@;",
        "union ? S@ { MEMBERS };",
        "struct S@ { char a; ? int b; char c; };",
        "struct S@ { char a; int b ?; char c; };",
    )
    return _record(random, random.choice(attributes), places)


def no_unique_address(random: Random) -> Fragment:
    attribute = random.choice(["no_unique_address", "__no_unique_address__", "msvc::no_unique_address"])
    members = random.choice(["? Empty@ a; int b;", "? Empty@ a; ? Empty@ c; char b;", "? Padded@ a; char b;"])
    code = "struct Empty@ {};\nclass Padded@ { int x = 0; char y = 0; };\n"
    code += f"struct S@ {{ {members.replace('?', f'[[{attribute}]]')} }};"
    return Fragment(code, OF_RECORD, argument="S@")


def type_attributes(random: Random) -> Fragment:
    mode = random.choice(["QI", "HI", "SI", "DI", "__word__", "__byte__", "__pointer__", "TI"])
    size = random.choice([8, 16, 32])
    code = random.choice(
        [
            f"typedef int T@ __attribute__((mode({mode})));",
            f"typedef unsigned __attribute__((__mode__({mode}))) T@;",
            "typedef float T@ __attribute__((mode(DF)));",
            f"typedef int T@ __attribute__((aligned({random.choice([1, 2, 16])})));",
            f"using T@ __attribute__((aligned({size}))) = short;",
            f"typedef __align__({size}) char T@;",
            "enum __attribute__((packed)) T@ { low@, high@ = 200 };",
            "typedef enum { low@, high@ = 300 } __attribute__((packed)) T@;",
            f"enum T@ {{ low@ }} __attribute__((mode({random.choice(['QI', 'HI', 'DI'])})));",
            "typedef long __attribute__((may_alias)) T@;",
        ]
    )
    values = ["sizeof(T@)", "alignof(T@)", *OF_RECORD]
    return Fragment(f"{code}\nstruct S@ {{ char a; T@ b; }};", values, argument=random.choice(["S@", ""]))


def vector_size(random: Random) -> Fragment:
    """nvcc refuses a vector in device code, but lets its size into a constant."""
    attribute = random.choice(["__attribute__((vector_size(?)))", "__attribute__((__vector_size__(?)))"])
    code = random.choice(["typedef float V@ ?;", "typedef int ? V@;", "using V@ = short ?;"]).replace("?", attribute)
    code = code.replace("?", random.choice(["8", "16", "32"]))
    return Fragment(f"{code}\nconstexpr int size@ = sizeof(V@);\nenum {{ align@ = alignof(V@) }};", ["size@", "align@"])


def variable_attributes(random: Random) -> Fragment:
    attribute = random.choice(["__align__(64)", "__attribute__((aligned(32)))", "alignas(128)"])
    space = random.choice(["__device__", "__constant__", "__device__ const", "__managed__"])
    places = [f"{attribute} {space} char v@[3]", f"{space} char v@[3] {attribute}"]
    if random.random() < 0.4:
        body = f"{random.choice(places).replace(space, '__shared__')};\nv@[out[1]] = 1;\n__syncthreads();"
        return Fragment(values=["v@[out[0]]"], body=body)
    return Fragment(f"{random.choice(places)} = {{1, 2, {random.randrange(99)}}};", ["v@[out[0]]"])


def pragma_pack(random: Random) -> Fragment:
    before, after = random.choice(
        [
            ("#pragma pack(push, ?)", "#pragma pack(pop)"),
            ("#pragma pack(?)", "#pragma pack()"),
            ("#pragma pack(push)\n#pragma pack(?)", "#pragma pack(pop)"),
            ("#pragma pack(push, mark@, ?)\n#pragma pack(push, 8)\n#pragma pack(pop)", "#pragma pack(pop, mark@)"),
            ('_Pragma("pack(push, ?)")', '_Pragma("pack(pop)")'),
            ("#define PRAGMA@(x) _Pragma(#x)\nPRAGMA@(pack(push, ?))", "PRAGMA@(pack(pop))"),
            ('#define BEGIN@ _Pragma("pack(?)")\nBEGIN@\nint host@() { return 1; }', "#pragma pack()"),
            ("void host@() {\n#pragma pack(?)\n}", "#pragma pack()"),
            ('void host@() { _Pragma("pack(?)") }', "#pragma pack()"),
            ("#define WIDTH@ ?\n#pragma pack(push, WIDTH@)", "#pragma pack(pop)"),
            ('#include "push@.h"', "#pragma pack(pop)"),
            ("#pragma ms_struct on\n#pragma pack(?)", "#pragma pack()\n#pragma ms_struct off"),
        ]
    )
    width = random.choice("124")
    members = random.choice([_members(random), "char a; int b; int c : 3; long d : 40;", "char a; alignas(8) int b;"])
    code = f"{before.replace('?', width)}\nstruct S@ {{ {members} }};\n{after}\nstruct After@ {{ char a; long b; }};"
    files = {"push@.h": f"#pragma pack(push, {width})"} if "push@.h" in before else {}
    return Fragment(code, [*OF_RECORD, "sizeof(After@)"], argument="S@", files=files)


def host_members(random: Random) -> Fragment:
    """A host member is no device code, but it may change the layout or the traits of its class."""
    member = random.choice(
        [
            "virtual void host() {}",
            "virtual ~S@() {}",
            "S@() : a(1) {}",
            "~S@() { a = 0; }",
            "S@() = default; S@(const S@& other) : a(other.a) {}",
            "S@& operator=(const S@&) { return *this; }",
            "FILE* file;",
            "std::string name;",
            "std::vector<int> items;",
            "cudaStream_t stream; cudaDeviceProp properties;",
            "std::mutex lock;",
            "time_t time; struct tm date;",
            "static int count; private: char hidden;",
        ]
    )
    needed = {"FILE": "cstdio", "string": "string", "vector": "vector", "mutex": "mutex", "time_t": "ctime"}
    includes = ["type_traits", *(header for word, header in needed.items() if word in member)]
    code = f"struct S@ {{ int a; char b; {member} }};\nstruct Derived@ : S@ {{ char c; }};"
    values = ["sizeof(S@)", "sizeof(Derived@)", "std::is_trivially_copyable<S@>::value", "__is_polymorphic(S@)"]
    return Fragment(code, values, includes=includes)


def bit_fields(random: Random) -> Fragment:
    kinds = {"char": 8, "short": 16, "int": 32, "unsigned": 32, "long": 64, "unsigned long long": 64}
    fields = [f"int a : {random.randint(2, 9)};", "char c : 3;"]
    for index, kind in enumerate(random.choices(list(kinds), k=random.randint(1, 4))):
        fields.append(random.choice([f"{kind} f{index} : {random.randint(1, kinds[kind])};"] * 3 + [f"{kind} : 0;"]))
    random.shuffle(fields)
    body = "S@ s{};\ns.a -= 2;\ns.c |= 7;"
    values = ["sizeof(S@)", "alignof(S@)", "s.a", "s.c", "argument.a"]
    return Fragment(f"struct S@ {{ {' '.join(fields)} }};", values, body, "S@")


def _enum(random: Random) -> str:
    last = random.choice(["1", "-1", "255", "0x80000000", "0x100000000", "-0x80000001L", "~0ull", "'a'"])
    base = random.choice(["", "", f" : decltype({last})"])
    return f"enum E@{base} {{ first@, last@ = {last} }};"


def enums(random: Random) -> Fragment:
    values = ["sizeof(E@)", "last@", "first@ - 1 < 0", type_code("+first@")]
    return Fragment(f"{TYPE_CODES}\n{_enum(random)}", values, argument="E@")


def enum_signedness(random: Random) -> Fragment:
    """g++ makes an enum unsigned unless it has a negative enumerator."""
    code, body, value = random.choice(
        [
            (f"{TYPE_CODES}\n{_enum(random)}", "", "Code@<std::underlying_type_t<E@>>::value"),
            (_enum(random), "", "argument"),
            (_enum(random), "", "argument < (E@)out[0]"),
            ("enum E@ { first@, last@ = 3 };\nstruct S@ { E@ e : 2; };", "S@ s;\ns.e = last@;", "s.e"),
            ("enum class E@ { first, last = 3 };\nstruct S@ { E@ e : 3; bool b : 1; };", "", "sizeof(S@)"),
        ]
    )
    return Fragment(code, [value], body, "E@", includes=["type_traits"])


def records(random: Random) -> Fragment:
    base = random.choice(["struct Base@ {};", "struct Base@ { int x; char y; };", "class Base@ { long x; char y; };"])
    vector = random.choice(["int3", "float4", "double2", "char3", "short4", "dim3", "longlong2", "ulong3"])
    code = f"{base}\nstruct S@ : Base@ {{ {_members(random)} {vector} v; }};"
    return Fragment(code, OF_RECORD, argument="S@")


DOUBTFUL: list[Feature] = [
    *(packed, aligned, standard_attributes, no_unique_address, type_attributes, vector_size, variable_attributes),
    *(pragma_pack, host_members, enum_signedness),
]
PLAIN: list[Feature] = [bit_fields, enums, records]
