"""Finds the strings that a function uses only to say where an assertion failed."""

from collections import defaultdict
from collections.abc import Sequence

from ptx import Statement

FILE_PARAMETER = "param1"
FUNCTION_PARAMETER = "param3"


def assertion_strings(body: Sequence[Statement]) -> dict[str, str]:
    """Gives each symbol whose address goes to one of those two parameters of __assertfail and nowhere else."""
    if not any("__assertfail" in statement for statement in body):
        return {}
    copies: dict[str, set[str]] = defaultdict(set)
    uses: dict[str, set[str]] = defaultdict(set)
    calls_assert = False
    # A call comes after the stores of its parameters.
    for statement in reversed(body):
        match statement:
            case ("mov.u64" | "mov.b64" | "cvta.global.u64", destination, ",", source):
                copies[source].add(destination)
            case ("st.param.b64", "[", parameter, *_, source) if calls_assert:
                uses[source].add(parameter)
            case _:
                if any(token == "call" or token.startswith("call.") for token in statement):
                    calls_assert = "__assertfail" in statement
                for token in statement:
                    uses[token].add("other")

    found = {}
    for symbol in [name for name in copies if not name.startswith("%")]:
        holders = [symbol]
        for holder in holders:
            holders += [each for each in copies.get(holder, ()) if each not in holders]
        reached = {use for holder in holders for use in uses[holder]}
        if reached in ({FILE_PARAMETER}, {FUNCTION_PARAMETER}):
            found[symbol] = reached.pop()
    return found
