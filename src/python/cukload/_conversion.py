"""What the extension module asks about frameworks and about Python's values.

A framework is used only if the application has imported it.
"""

from __future__ import annotations

import array
import numbers
import sys
from collections.abc import Mapping
from typing import Any, NamedTuple

from . import _core
from ._errors import ArgumentError

_LEGACY_STREAM = 1
_NO_SYNCHRONISATION = -1
_DLPACK_PLACES_WITH_STREAMS = (2, 13)
# DLPack's code for each kind of NumPy type.
_DLPACK_CODES = {"i": 0, "u": 1, "f": 2, "c": 5, "b": 6}
_DLPACK_OPAQUE = 3


class Interface(NamedTuple):
    """The facts in a `__cuda_array_interface__`."""

    address: int
    code: int
    bits: int
    dimensions: int
    # The shape and then the strides, as 64-bit integers. Strides count elements, and a dense array has none.
    extents: bytearray


class Exported(NamedTuple):
    """An array, as a DLPack capsule or an `Interface`."""

    data: object
    # The stream on which the array's earlier work was queued, and whether its later work will be too.
    stream: int | None
    follows_stream: bool
    read_only: bool = False


def _is_a(value: object, package: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(package), name, ()))


def require_resolved(value: object) -> None:
    """PyTorch puts off conjugating and negating, so such a tensor's memory doesn't hold its values."""
    for test, cure in (("is_conj", "resolve_conj"), ("is_neg", "resolve_neg")):
        if getattr(value, test, bool)():
            raise ValueError(f"its memory doesn't hold its values yet; pass .{cure}()")


def _export_interface(facts: Mapping[str, Any]) -> Exported:
    order, kind, size = facts["typestr"][0], facts["typestr"][1], int(facts["typestr"][2:])
    strides = tuple(facts.get("strides") or ())
    if order == ">" or facts.get("mask") is not None or any(stride % size for stride in strides):
        raise ValueError("it is big-endian, is masked, or has strides that aren't whole elements")
    address, read_only = facts["data"]
    code = _DLPACK_CODES.get(kind, _DLPACK_OPAQUE)
    extents = array.array("q", [*facts["shape"], *(each // size for each in strides)])
    data = Interface(address or 0, code, 8 * size, len(facts["shape"]), bytearray(extents))
    stream = facts.get("stream")
    return Exported(data, stream, stream is not None, bool(read_only))


def _export_dlpack(value: Any) -> Exported:
    stream = _LEGACY_STREAM if value.__dlpack_device__()[0] in _DLPACK_PLACES_WITH_STREAMS else None
    try:
        capsule = value.__dlpack__(stream=stream, max_version=(1, 0))
    except TypeError:  # This is how a producer says that it predates DLPack 1.0.
        capsule = value.__dlpack__(stream=stream)
    return Exported(capsule, stream, follows_stream=False)


def export(value: Any) -> Exported | None:
    """Describes an array whose type has no DLPack exchange table. Returns None for anything but an array."""
    if _is_a(value, "torch", "Tensor"):
        torch = sys.modules["torch"]
        require_resolved(value)
        stream = torch.cuda.current_stream(value.device).cuda_stream if value.is_cuda else None
        return Exported(torch.utils.dlpack.to_dlpack(value.detach()), stream, follows_stream=True)
    if _is_a(value, "cupy", "ndarray") and value.dtype.names is None:
        stream = sys.modules["cupy"].cuda.get_current_stream(value.device.id).ptr
        return Exported(value.__dlpack__(stream=_NO_SYNCHRONISATION), stream, follows_stream=True)
    if _is_a(value, "jax", "Array"):
        return Exported(value.block_until_ready().__dlpack__(), None, follows_stream=False, read_only=True)
    if (facts := getattr(value, "__cuda_array_interface__", None)) is not None:
        return _export_interface(facts)
    return _export_dlpack(value) if hasattr(value, "__dlpack__") else None


def active_torch() -> Any:
    """PyTorch, if it has begun to use CUDA."""
    torch = sys.modules.get("torch")
    return torch if torch is not None and torch.cuda.is_initialized() else None


def current_device() -> int:
    if torch := active_torch():
        return int(torch.cuda.current_device())
    return _core.current_device()


def current_stream(device: int) -> int:
    """For a launch whose arrays name no stream."""
    torch, cupy = active_torch(), sys.modules.get("cupy")
    stream = torch.cuda.current_stream(device).cuda_stream if torch else 0
    return int(cupy.cuda.get_current_stream(device).ptr if cupy and stream == 0 else stream)


def device_number(device: object) -> int:
    """Takes a number, "cuda:1", or a framework's device. None stands for the current device."""
    number = getattr(device, "id", device)
    if isinstance(number, int):
        return number
    kind, _, index = str("cuda" if device is None else device).partition(":")
    if kind != "cuda" or (index and not index.isdigit()):
        raise ArgumentError(f"{device!r} is no CUDA device; give a number, or a name such as 'cuda:0'")
    return int(index) if index else current_device()


def stream_handle(stream: Any) -> int:
    if hasattr(stream, "__cuda_stream__"):
        return int(stream.__cuda_stream__()[1])
    handle = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    if not isinstance(handle, int) or handle < 0:
        raise ArgumentError(f"{stream!r} is no CUDA stream; give a framework's stream, or its handle", "bad_launch")
    return handle


def as_number(value: Any) -> int | float | None:
    if _is_a(value, "ctypes", "_SimpleCData"):
        value = value.value
    elif _is_a(value, "numpy", "generic"):
        value = value.item()
    if isinstance(value, numbers.Integral) or _is_a(value, "torch", "SymInt"):
        return int(value)
    if not isinstance(value, numbers.Real):
        return None
    # A long double or a fraction may hold a whole number that a float would round.
    return int(value) if 2**53 < abs(value) < 2**64 and value % 1 == 0 else float(value)  # type: ignore[call-overload,operator]


def bytes_of(value: Any, takes_numbers: bool) -> bytes | None:
    """The bytes of a value that is already laid out as in C."""
    is_number = _is_a(value, "ctypes", "_SimpleCData") or _is_a(value, "numpy", "generic")
    is_record = _is_a(value, "ctypes", "Structure") or _is_a(value, "ctypes", "Union") or _is_a(value, "numpy", "void")
    if isinstance(value, (bytes, bytearray)) or is_record or (is_number and takes_numbers):
        return bytes(value.tobytes() if hasattr(value, "tobytes") else memoryview(value))
    return None


def parts_of(value: Any, is_opaque: bool) -> bytes | dict[str, object] | list[object] | None:
    """A struct's or an array's bytes, fields or elements."""
    if _is_a(value, "numpy", "void") and value.dtype.names and not is_opaque:
        return {name: value[name] for name in value.dtype.names}
    if (raw := bytes_of(value, takes_numbers=is_opaque)) is not None:
        return raw
    if hasattr(value, "__dataclass_fields__"):
        return {field.name: getattr(value, field.name) for field in sys.modules["dataclasses"].fields(value)}
    if hasattr(value, "_asdict"):
        return dict(value._asdict())
    if isinstance(value, Mapping):
        return dict(value)
    value = value.tolist() if hasattr(value, "tolist") and not is_opaque else value
    if isinstance(value, complex):
        return [value.real, value.imag]
    return list(value) if isinstance(value, (list, tuple, range)) else None
