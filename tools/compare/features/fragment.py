"""One feature's part of a program, and the pieces that several features use."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from random import Random


@dataclass(frozen=True)
class Fragment:
    """Each `@` in a text becomes a suffix that keeps this fragment's names apart from the others'."""

    code: str = ""  # Declarations, which may be put in a namespace or in a local header.
    values: Sequence[str] = ()  # What the fragment's kernel stores. There is no such kernel without them.
    body: str = ""  # Statements of that kernel, before it stores the values.
    argument: str = ""  # The type of that kernel's last parameter.
    host: str = ""  # Statements of main(), where `out` is a `long long*`.
    first: str = ""  # Lines for the top of the file.
    includes: Sequence[str] = ()
    files: dict[str, str] = field(default_factory=dict)  # Headers, by their paths from the program's folder.
    flags: Sequence[str] = ()
    environment: dict[str, str] = field(default_factory=dict)  # Here and in flags, `{folder}` is the program's.


Feature = Callable[[Random], Fragment]

ARITHMETIC_TYPES = (
    *("bool", "char", "signed char", "unsigned char", "short", "unsigned short", "int", "unsigned", "long"),
    *("unsigned long", "long long", "unsigned long long", "float", "double", "long double", "wchar_t"),
)
TYPE_CODES = "template <class T> struct Code@ { enum { value = 0 }; };\n" + "\n".join(
    f"template <> struct Code@<{name}> {{ enum {{ value = {code} }}; }};"
    for code, name in enumerate(ARITHMETIC_TYPES, 1)
)
STRINGIFY = "#define QUOTE@(...) #__VA_ARGS__\n#define TEXT@(...) QUOTE@(__VA_ARGS__)"
HASH = "__host__ __device__ constexpr unsigned hash@(const char* s) { return *s ? *s + 31u * hash@(s + 1) : 0; }"


def type_code(expression: str) -> str:
    """Needs TYPE_CODES."""
    return f"Code@<decltype({expression})>::value"


def either(condition: str, yes: str, no: str) -> str:
    return f"{condition}\n{yes}\n#else\n{no}\n#endif"


def decided_by(random: Random, condition: str, before: str = "", includes: Sequence[str] = ()) -> Fragment:
    """Lets a directive such as `#if X` choose a value, by one of the ways in which it can reach a kernel."""

    def chosen(text: str) -> str:
        return either(condition, text.replace("?", "1"), text.replace("?", "2"))

    kernel = "template <int N> __global__ void chosen@(long long* out) { out[0] = N; }"
    code, body, value, host = random.choice(
        [
            ("", chosen("int value = ?;"), "value", ""),
            (chosen("#define VALUE@ ?"), "", "VALUE@", ""),
            (chosen("constexpr int value@ = ?;"), "", "value@", ""),
            (chosen("struct Chosen@ { char bytes[?]; };"), "", "sizeof(Chosen@)", ""),
            (chosen("__device__ int value@() { return ?; }"), "", "value@()", ""),
            (f"struct Chosen@ {{\n{chosen('char bytes[?];')}\n}};", "", "sizeof(Chosen@)", ""),
            (kernel, "", "", chosen("chosen@<?><<<1, 1>>>(out);")),
            (f"{kernel}\n{chosen('const int size@ = ?;')}", "", "", "chosen@<size@><<<1, 1>>>(out);"),
        ]
    )
    return Fragment(f"{before}\n{code}", [value] if value else [], body, host=host, includes=includes)
