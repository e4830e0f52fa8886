"""Launch Rust kernels built by Warpsmith on PyTorch, CuPy and JAX arrays."""

from ._driver import synchronize
from ._errors import ArgumentError, DriverError, Error, KernelPanic, LoadError
from ._kernel import Kernel
from ._module import Module, load

__all__ = [
    "ArgumentError",
    "DriverError",
    "Error",
    "Kernel",
    "KernelPanic",
    "LoadError",
    "Module",
    "load",
    "synchronize",
]
