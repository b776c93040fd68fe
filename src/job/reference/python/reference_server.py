"""Loads a user's function, and calls or times it on request. It runs in the user's own Python.

Standard input is a socket to cukload. Each message is a length of 8 bytes and then that many bytes: JSON first, and
then one message for each array that the JSON describes.
"""

from __future__ import annotations

import ctypes
import inspect
import json
import os
import re
import select
import socket
import statistics
import struct
import sys
import threading
import time
import traceback
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any

TYPES = {
    "bool": "bool",
    "f16": "float16",
    "bf16": "bfloat16",
    "f32": "float32",
    "f64": "float64",
    "f8e4m3": "float8_e4m3fn",
    "f8e5m2": "float8_e5m2",
    **{f"{sign[0]}{bits}": f"{sign}{bits}" for sign in ("int", "uint") for bits in (8, 16, 32, 64)},
}
# The share of an empty kernel's time that counts as its own, as in cukload's timer with events.
EMPTY_KERNEL_US = 0.5
MAX_SAMPLES = 200

FILE, FUNCTION, DEVICE = sys.argv[1], sys.argv[2], int(sys.argv[3])
FOLDER = str(Path(FILE).resolve().parent)
SYSTEM_FOLDERS = ("/proc/", "/sys/", "/dev/", "/etc/", f"{Path(os.__file__).parent}/")
# A file that the function writes itself has no status.
opened: dict[str, str | None] = {}


class UnusableError(Exception):
    """A mistake in how the function was named or written, which needs no traceback."""


def send(link: socket.socket, data: bytes) -> None:
    link.sendall(struct.pack("=Q", len(data)))
    link.sendall(data)


def receive(link: socket.socket, size: int | None = None) -> bytearray:
    data = bytearray(struct.unpack("=Q", receive(link, 8))[0] if size is None else size)
    rest = memoryview(data)
    while rest:
        count = link.recv_into(rest)
        if count == 0:
            os._exit(0)
        rest = rest[count:]
    return data


def note_file(event: str, arguments: tuple[Any, ...]) -> None:
    """Keeps the status that each of the user's files had when Python first opened it."""
    if event != "open" or isinstance(arguments[0], int):
        return
    path = os.path.abspath(os.fsdecode(arguments[0]))  # noqa: PTH100
    if path.endswith(".pyc") and "/__pycache__/" in path:
        path = f"{Path(path).parent.parent / Path(path).name.partition('.')[0]}.py"
    if "-packages/" in path or path.startswith(SYSTEM_FOLDERS):
        return
    if arguments[2] & (os.O_WRONLY | os.O_RDWR | os.O_DIRECTORY):
        opened[path] = None
    elif path not in opened:
        try:
            status = Path(path).stat()
            opened[path] = f"{status.st_ino} {status.st_size} {status.st_ctime_ns}"
        except OSError:
            opened[path] = ""


def reply(link: socket.socket, **fields: object) -> None:
    """Each reply lists the files that were read, since an edit to one changes the function."""
    files = [[list(os.fsencode(path)), status] for path, status in list(opened.items()) if status is not None]
    send(link, json.dumps({**fields, "files": files}).encode())


def end_with_cukload(link: socket.socket) -> None:
    poll = select.poll()
    poll.register(link, select.POLLRDHUP)
    poll.poll()
    os._exit(0)


def load() -> Callable[..., Any]:
    sys.argv[:] = [FILE]
    sys.path.insert(0, FOLDER)
    sys.addaudithook(note_file)
    module = sys.modules["cukload_reference"] = types.ModuleType("cukload_reference")
    module.__file__ = FILE
    exec(compile(Path(FILE).read_bytes(), FILE, "exec", dont_inherit=True), vars(module))
    function: Callable[..., Any] | None = getattr(module, FUNCTION, None)
    if function is None or not callable(function):
        names = [name for name, each in vars(module).items() if getattr(each, "__module__", "") == module.__name__]
        raise UnusableError(f"{FILE} has no function {FUNCTION}; it has {', '.join(names) or 'none'}")
    return function


def parameters_of(function: Callable[..., Any]) -> list[inspect.Parameter]:
    parameters = inspect.signature(function).parameters.values()
    return [each for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]


def argument_from(described: dict[str, Any], data: bytearray) -> object:
    if "value" in described:
        return described["value"]
    if "shape" not in described:
        return int(described["int"]) if "int" in described else float(described["float"])
    if not described["is_tensor"]:
        try:
            import numpy
        except ImportError:
            raise UnusableError(f"this python3 has no NumPy; annotate {described['name']} as torch.Tensor") from None
        return numpy.frombuffer(data, TYPES[described["type"]]).reshape(described["shape"])
    import torch

    dtype = getattr(torch, TYPES[described["type"]])
    tensor = (torch.frombuffer(data, dtype=dtype) if data else torch.empty(0, dtype=dtype)).reshape(described["shape"])
    if not torch.cuda.is_available():
        return tensor
    torch.cuda.set_device(DEVICE)
    return tensor.cuda()


def is_tensor(value: object) -> bool:
    return isinstance(value, getattr(sys.modules.get("torch"), "Tensor", ()))


def result_from(name: str, value: Any) -> tuple[dict[str, object], bytes]:
    """A complex number becomes two numbers, as in a float2."""
    if is_tensor(value):
        value = value.detach().resolve_conj().resolve_neg().cpu().contiguous()
        if value.is_complex():
            value = sys.modules["torch"].view_as_real(value)
        dtype, size = str(value.dtype).rpartition(".")[2], value.numel() * value.element_size()
        data = bytes((ctypes.c_char * size).from_address(value.data_ptr())) if size else b""
    elif isinstance(value, (int, float)):
        is_float = isinstance(value, float)
        data = struct.pack("=d" if is_float else "=q", value)
        return {"name": name, "type": "f64" if is_float else "i64", "shape": []}, data
    else:
        import numpy

        value = numpy.asarray(value)
        if value.dtype.kind == "c":
            value = numpy.stack([value.real, value.imag], axis=-1)
        dtype = value.dtype.name
        data = (value if value.dtype.isnative else value.astype(dtype)).tobytes()
    own_type = next((own for own, theirs in TYPES.items() if theirs == dtype), None)
    if own_type is None:
        raise UnusableError(f"it returned {name or 'an array'} with the type {dtype}, which no buffer can have")
    return {"name": name, "type": own_type, "shape": list(value.shape)}, data


def results_from(value: object) -> list[tuple[dict[str, object], bytes]]:
    if value is None or isinstance(value, tuple) or (isinstance(value, dict) and not value):
        returned = "a tuple" if isinstance(value, tuple) else "nothing"
        raise UnusableError(f"it returned {returned}; return the one output, or a dict of outputs by name")
    named = value if isinstance(value, dict) else {"": value}
    return [result_from(str(name), each) for name, each in named.items()]


def time_on_gpu(call: Callable[[], object], arguments: list[Any], max_seconds: float, cold_cache: bool) -> list[float]:
    """Times with events behind a blocking kernel, so that Python's own time isn't counted."""
    arrays = [each for each in arguments if hasattr(each, "shape")]
    if not arrays or not all(is_tensor(each) and each.is_cuda for each in arrays):
        return []
    torch = sys.modules["torch"]
    originals = [each.detach().clone() for each in arrays]
    filler = torch.zeros(torch.cuda.get_device_properties(DEVICE).L2_cache_size // 2, device="cuda")

    def sample(work: Callable[[], object], blocking_cycles: int) -> tuple[float, float]:
        """Returns the GPU's time and the host's, in microseconds."""
        start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        for array, original in zip(arrays, originals):
            array.detach().copy_(original)
        if cold_cache:
            filler.sum()
        torch.cuda._sleep(blocking_cycles)
        began = time.perf_counter()
        start.record()
        work()
        end.record()
        host_us = (time.perf_counter() - began) * 1e6
        end.synchronize()
        return start.elapsed_time(end) * 1e3, host_us

    # No GPU makes 3,000 cycles in a microsecond, so the block lasts at least twice as long as the call.
    cycles = int(6000 * (100 + min(sample(call, 0)[1] for _ in range(3))))
    empty_us = statistics.median(sample(lambda: torch.cuda._sleep(0), 600_000)[0] for _ in range(15))
    samples: list[float] = []
    deadline = time.perf_counter() + max_seconds
    while len(samples) < 3 or (len(samples) < MAX_SAMPLES and time.perf_counter() < deadline):
        samples.append(max(sample(call, cycles)[0] - empty_us, 0) + EMPTY_KERNEL_US)
    return samples


def answer(link: socket.socket, function: Callable[..., Any], parameters: list[inspect.Parameter]) -> None:
    request = json.loads(receive(link))
    arrays = [receive(link) if "shape" in each else bytearray() for each in request["inputs"]]
    named = {each["name"]: argument_from(each, data) for each, data in zip(request["inputs"], arrays)}
    arguments = list(named.values())
    in_order = [named.pop(each.name, each.default) for each in parameters if each.kind == each.POSITIONAL_ONLY]
    if "timing" in request:
        reply(link, samples_us=time_on_gpu(lambda: function(*in_order, **named), arguments, **request["timing"]))
        return
    results = results_from(function(*in_order, **named))
    reply(link, results=[described for described, _ in results])
    for _, data in results:
        send(link, data)


def users_traceback(error: BaseException) -> str:
    frames = error.__traceback__
    while frames is not None and frames.tb_frame.f_globals is globals():
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames)).rstrip()


def main() -> None:
    link = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    threading.Thread(target=end_with_cukload, args=[link], daemon=True).start()
    function = None
    try:
        function = load()
        parameters = parameters_of(function)
        described = [
            {
                "name": each.name,
                "is_tensor": bool(re.search(r"\bTensor\b", str(each.annotation))),
                "has_default": each.default is not each.empty,
            }
            for each in parameters
        ]
        reply(link, parameters=described)
        while True:
            answer(link, function, parameters)
    except UnusableError as error:
        reply(link, error=str(error), is_missing=function is None)
    except BaseException as error:
        if isinstance(error, ModuleNotFoundError):
            opened[f"{FOLDER}/{str(error.name).replace('.', '/')}.py"] = ""
        text = f"it raised {type(error).__name__}:\n{users_traceback(error)}"
        reply(link, error=text.encode(errors="backslashreplace").decode(), is_missing=False)
    receive(link)  # Waits until cukload has read the error.


main()
