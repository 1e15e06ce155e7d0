"""A small array library for the simulated driver, whose device memory is host memory.

Its kernels are NumPy calls that the simulator runs later, in their stream's order. Memory is
overwritten as soon as its array is dropped, so a run that is early or late gets a wrong answer.
"""

import contextlib
import ctypes
import itertools
import time
import weakref
from collections.abc import Callable, Iterator
from ctypes import byref, c_size_t, c_uint64, c_void_p
from types import SimpleNamespace
from typing import Any

import numpy as np

cuda = ctypes.CDLL("libcuda.so.1")
LEGACY_STREAM = 1
DL_CPU, DL_CUDA = 1, 2
_kernels: dict[int, Callable[[], object]] = {}
_streams: dict[int, int] = {}
_serials = itertools.count()
_capsule_words = ctypes.PYFUNCTYPE(
    ctypes.POINTER(ctypes.c_int32), ctypes.py_object, ctypes.c_char_p
)(("PyCapsule_GetPointer", ctypes.pythonapi))


class CudaError(RuntimeError):
    pass


def check(code: int) -> None:
    if code:
        raise CudaError(f"CUDA error {code}")


def created(function: Any, *arguments: object) -> int:
    handle = c_void_p()
    check(function(byref(handle), *arguments))
    return handle.value or 0


@ctypes.CFUNCTYPE(ctypes.c_double, ctypes.POINTER(ctypes.POINTER(c_uint64)))
def _run_kernel(launch: Any) -> float:
    time.sleep(0.001)  # so that whatever does not wait for it comes first
    _kernels.pop(launch[0][0])()
    return 1e-4


@contextlib.contextmanager
def context_of(stream: int) -> Iterator[None]:
    """The simulator launches only in a stream's own context, which a real driver does not ask."""
    context = c_void_p()
    check(cuda.cuStreamGetCtx(c_void_p(stream), byref(context)))
    check(cuda.cuCtxPushCurrent_v2(context))
    try:
        yield
    finally:
        cuda.cuCtxPopCurrent_v2(byref(context))


def launch(stream: int, kernel: Callable[[], object]) -> None:
    serial = c_uint64(next(_serials))
    _kernels[serial.value] = kernel
    with context_of(stream):
        check(cuda.sim_enqueue(c_void_p(stream), _run_kernel, byref(serial), c_size_t(8)))


def order(first: int, then: int) -> None:
    event = c_void_p(created(cuda.cuEventCreate, 2))
    check(cuda.cuEventRecord(event, c_void_p(first)))
    check(cuda.cuStreamWaitEvent(c_void_p(then), event, 0))


def memory_at(address: int, shape: tuple[int, ...], dtype: Any) -> Any:
    interface = {"version": 3, "data": (address, False), "shape": shape, "typestr": dtype}
    return np.asarray(SimpleNamespace(__array_interface__=interface))


class Array:
    """`memory` is a NumPy view that only kernels may touch."""

    def __init__(self, memory: Any, stream: int, owned: bool = False) -> None:
        self.memory, self.stream, self.owned = memory, stream, owned

    def __del__(self) -> None:
        if self.owned:
            self.memory[...] = 111

    def apply(self, function: Callable[..., Any], *others: "Array") -> "Array":
        """The function of the arrays, as one kernel."""
        inputs = [array.memory for array in (self, *others)]
        sample = np.asarray(function(*map(np.zeros_like, inputs)))
        address = created(cuda.cuMemAlloc_v2, c_size_t(sample.nbytes + 1))
        memory = memory_at(address, sample.shape, sample.dtype.str)
        result = type(self)(memory, self.stream, owned=True)
        result.inputs, is_alive = (self, *others), weakref.ref(result)
        launch(self.stream, lambda: is_alive() and np.copyto(memory, function(*inputs)))
        return result

    def assign(self, function: Callable[..., Any], *others: "Array") -> None:
        memory, inputs = self.memory, [array.memory for array in others]
        launch(self.stream, lambda: np.copyto(memory, function(*inputs)))

    def astype(self, dtype: Any) -> "Array":
        return self.apply(lambda x: x.astype(dtype))


class InterfaceArray(Array):
    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        return {**self.memory.__array_interface__, "stream": self.stream}


class PackedArray(Array):
    def __dlpack_device__(self) -> tuple[int, int]:
        return DL_CUDA, cuda.sim_current_card()

    def __dlpack__(self, stream: int) -> Any:
        order(self.stream, stream)
        return self.memory.__dlpack__()


def from_interface(array: Any, stream: int | None = None) -> Array:
    """Works on the stream that the array names."""
    interface = array.__cuda_array_interface__
    memory = memory_at(interface["data"][0], interface["shape"], interface["typestr"])
    return InterfaceArray(memory, stream or interface["stream"])


def on_default_stream(array: Any) -> Array:
    """Ignores the array's stream, as a kernel launch in Numba or PyCUDA does."""
    return from_interface(array, LEGACY_STREAM)


def from_dlpack(array: Any) -> Array:
    """Works on a stream of its own, as JAX does. NumPy reads the capsule."""
    card = cuda.sim_current_card()
    if card not in _streams:  # two partitions' threads may both find it missing
        _streams.setdefault(card, created(cuda.cuStreamCreate, 1))
    capsule = array.__dlpack__(stream=_streams[card], max_version=(1, 0))
    words = _capsule_words(capsule, b"dltensor")
    assert (words[2], words[3]) == array.__dlpack_device__() == (DL_CUDA, card)
    words[2], words[3] = DL_CPU, 0
    host = type("OnHost", (), {"__dlpack__": lambda *_, **__: capsule})()
    return PackedArray(np.from_dlpack(host), _streams[card])
