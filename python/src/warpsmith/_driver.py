"""Every call to the CUDA driver."""

import ctypes
import itertools
import threading
from typing import Any

from cuda.bindings import driver as cu

from . import _panics
from ._errors import DriverError, LoadError
from ._grid import Shape
from ._manifest import Entry, Image

LOG_BYTES = 16 << 10


def call(function: Any, *arguments: Any) -> Any:
    """Makes a call, and gives its first result."""
    status, *results = function(*arguments)
    if status:
        _panics.raise_if_panicked()
        raise DriverError(f"`{function.__name__}` failed with {status.name}")
    return results[0] if results else None


class Device:
    """A card's primary context, which the frameworks share. It is current inside `with`."""

    def __init__(self, ordinal: int) -> None:
        call(cu.cuInit, 0)
        handle, attribute = call(cu.cuDeviceGet, ordinal), cu.CUdevice_attribute
        major, minor, self.max_shared_bytes, self.multiprocessors = (
            call(cu.cuDeviceGetAttribute, which, handle)
            for which in (
                attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
                attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
                attribute.CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
                attribute.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,
            )
        )
        self.capability: int = 10 * major + minor
        self._context = call(cu.cuDevicePrimaryCtxRetain, handle)
        # By their PTX, so that loading a file again takes no more memory.
        self._modules: dict[str, Any] = {}
        self._loading = threading.Lock()

    def is_current(self) -> bool:
        return int(cu.cuCtxGetCurrent()[1] or 0) == int(self._context)

    def __enter__(self) -> None:
        call(cu.cuCtxPushCurrent, self._context)

    def __exit__(self, *_: object) -> None:
        cu.cuCtxPopCurrent()

    def module(self, image: Image) -> Any:
        with self._loading:
            if image.ptx not in self._modules:
                self._modules[image.ptx] = _load(image, self.capability)
            return self._modules[image.ptx]


_devices: dict[int, Device] = {}


def device(ordinal: int) -> Device:
    return _devices.get(ordinal) or _devices.setdefault(ordinal, Device(ordinal))


def current_ordinal() -> int:
    """The card of the thread's context, or else the first."""
    call(cu.cuInit, 0)
    return int(call(cu.cuCtxGetDevice)) if int(call(cu.cuCtxGetCurrent)) else 0


def synchronize() -> None:
    """Waits for all work on the cards that kernels were launched on.

    Raises `KernelPanic`, with the message and the Rust line, if one of them panicked.
    """
    for used in list(_devices.values()):
        with used:
            call(cu.cuCtxSynchronize)


def _load(image: Image, capability: int) -> Any:
    log, option = bytearray(LOG_BYTES), cu.CUjit_option
    options = [option.CU_JIT_ERROR_LOG_BUFFER, option.CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES]
    ptx = image.ptx.encode() + b"\0"
    try:
        module = call(cu.cuModuleLoadDataEx, ptx, 2, options, [log, LOG_BYTES])
    except DriverError as cause:
        reason = log.partition(b"\0")[0].decode(errors="replace")
        raise LoadError(
            f"the driver refuses the {image.arch} PTX on an sm_{capability} card: {cause}\n{reason}"
        ) from cause
    if _panics.PORT_SYMBOL in ptx:
        _connect_panics(module, image)
    return module


def _connect_panics(module: Any, image: Image) -> None:
    size = ctypes.sizeof(_panics.Record)
    address = call(cu.cuMemHostAlloc, size, cu.CU_MEMHOSTALLOC_DEVICEMAP)
    ctypes.memset(address, 0, size)
    port = call(cu.cuModuleGetGlobal, module, _panics.PORT_SYMBOL)
    call(cu.cuMemcpyHtoD, port, address.to_bytes(8, "little"), 8)
    # The copy may still be under way, and other streams would not wait for it.
    call(cu.cuStreamSynchronize, 0)
    _panics.watch(_panics.Record.from_address(address), image.panic_sites)


class Function:
    """A kernel that is loaded on one card."""

    def __init__(self, card: Device, image: Image, entry: Entry, sizes: list[int]) -> None:
        """`sizes` has the bytes in each of the entry's PTX parameters."""
        which = cu.CUfunction_attribute
        with card:
            handle = call(cu.cuModuleGetFunction, card.module(image), entry.name.encode())
            self.max_threads, static_shared, frame = (
                call(cu.cuFuncGetAttribute, attribute, handle)
                for attribute in (
                    which.CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
                    which.CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
                    which.CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES,
                )
            )
            self.max_shared_bytes: int = card.max_shared_bytes - static_shared
            dynamic = which.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
            call(cu.cuFuncSetAttribute, handle, dynamic, self.max_shared_bytes)
            stack, needed = cu.CUlimit.CU_LIMIT_STACK_SIZE, frame + entry.call_stack_bytes
            if entry.call_stack_bytes and needed > call(cu.cuCtxGetLimit, stack):
                call(cu.cuCtxSetLimit, stack, needed)

        self._card, self._handle, self._is_cooperative = card, handle, entry.is_cooperative
        # The driver copies the parameters during the call, so one buffer serves every launch.
        self._filling = threading.Lock()
        self._values = ctypes.create_string_buffer(sum(sizes))
        starts = itertools.accumulate(sizes, initial=ctypes.addressof(self._values))
        self._pointers = (ctypes.c_void_p * (len(sizes) + 1))(*starts)

    def resident_blocks(self, threads: int, shared_bytes: int) -> int:
        occupancy = cu.cuOccupancyMaxActiveBlocksPerMultiprocessor
        with self._card:
            each = call(occupancy, self._handle, threads, shared_bytes)
        return int(each * self._card.multiprocessors)

    def launch(self, shape: Shape, stream: int, values: bytes) -> None:
        if not self._card.is_current():
            with self._card:
                return self.launch(shape, stream, values)
        pointers = ctypes.addressof(self._pointers)
        with self._filling:
            self._values.raw = values
            if self._is_cooperative:
                call(cu.cuLaunchCooperativeKernel, self._handle, *shape, stream, pointers)
            else:
                call(cu.cuLaunchKernel, self._handle, *shape, stream, pointers, 0)
