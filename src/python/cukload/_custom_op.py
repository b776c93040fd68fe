"""Kernels as PyTorch's custom operators."""

from __future__ import annotations

import keyword
from collections.abc import Callable
from typing import Any, NamedTuple

import torch

from . import _core
from ._errors import ArgumentError
from ._kernel import Kernel
from ._templates import Pointee


class Operand(NamedTuple):
    """One of a kernel's parameters, in the terms of an operator's schema."""

    type: str
    is_mutated: bool = False


def _operands_of_instance(kernel: Kernel) -> list[Operand]:
    callee = kernel._callee_for([])
    operands = []
    for index, param in enumerate(kernel.info.params):
        takes = callee.takes(index)
        if takes in (_core.Takes.array, _core.Takes.arrays):
            operands.append(Operand("Tensor?" if takes == _core.Takes.array else "Tensor[]", callee.may_write(index)))
        elif param.dtype is not None and (takes == _core.Takes.number or "int" in param.dtype):
            operands.append(Operand("SymInt" if "int" in param.dtype else "bool" if param.dtype == "bool" else "float"))
        else:
            what = f"the {param.type} {param.name}" if param.type else f"parameter {index + 1}, whose type is unknown"
            raise ArgumentError(f"an operator takes only tensors and numbers, so {kernel.name} can't have {what}")
    return operands


def _operand_of_spelling(pointee: Pointee) -> Operand:
    """Before a template has an instance, only the spelling of its parameters is known."""
    if pointee.depth == 0:
        return Operand("Scalar")
    return Operand("Tensor[]" if pointee.depth > 1 else "Tensor?", not pointee.is_const)


def register(kernel: Kernel, name: str, launch: Callable[..., object] | object) -> Any:
    if name.count("::") != 1:
        raise ArgumentError(
            f"an operator's name has a namespace, as in 'my_kernels::{kernel.name}', and {name!r} has none"
        )
    if kernel._compiled is None and kernel._template:
        operands = [_operand_of_spelling(each) for each in kernel._template.pointees]
    else:
        operands = _operands_of_instance(kernel)
    names = [f"{each}_" if keyword.iskeyword(each) else each or f"arg{i}" for i, each in enumerate(kernel._names)]
    mutated = [each for each, operand in zip(names, operands, strict=True) if operand.is_mutated]
    if not mutated:
        raise ArgumentError(f"{kernel.name} writes to no tensor, so torch.compile would leave the operator out")
    declared = [
        f"{operand.type.replace('Tensor', f'Tensor(a{index}!)') if operand.is_mutated else operand.type} {each}"
        for index, (each, operand) in enumerate(zip(names, operands, strict=True))
    ]

    def run(*arguments: object) -> None:
        shape: Any = launch(*arguments) if callable(launch) else launch
        kernel[shape](*arguments)

    schema = f"({', '.join(declared)}) -> ()"
    operator = torch.library.custom_op(name, run, mutates_args=mutated, schema=schema)
    operator.register_fake(lambda *arguments: None)
    return operator
