"""What differs between the libraries that arrays come from."""

import functools
import sys
from collections.abc import Hashable
from typing import Any

from cuda.core.utils import StridedMemoryView

from ._errors import ArgumentError
from ._params import ArrayParam

# As DLPack numbers them.
LEGACY_STREAM = 1
NO_ORDERING = -1


class Framework:
    """Any library with DLPack. Its arrays are used on the default stream."""

    ordering = LEGACY_STREAM

    def view(self, param: ArrayParam, array: Any) -> StridedMemoryView:
        try:
            return StridedMemoryView.from_dlpack(array, self.ordering)
        except (
            AssertionError,
            AttributeError,
            BufferError,
            RuntimeError,
            TypeError,
            ValueError,
        ) as cause:
            raise ArgumentError(
                f"`{param.param}` takes an array on the GPU, not this {type(array).__name__}:"
                f" {cause}"
            ) from cause

    def locate(self, param: ArrayParam, array: Any) -> tuple[int, Hashable]:
        """The array's address, and a key that stands for all else that `view` says of it."""
        view = self.view(param, array)
        return view.ptr, (view.shape, view.strides, view.dtype, view.device_id, view.readonly)

    def current_stream(self, ordinal: int) -> int:
        return LEGACY_STREAM


class CuPy(Framework):
    ordering = NO_ORDERING

    def locate(self, param: ArrayParam, array: Any) -> tuple[int, Hashable]:
        memory = array.data
        return memory.ptr, (array.shape, array.strides, array.dtype, memory.device_id)

    def current_stream(self, ordinal: int) -> int:
        return int(sys.modules["cupy"].cuda.get_current_stream(ordinal).ptr)


class PyTorch(Framework):
    ordering = NO_ORDERING

    def locate(self, param: ArrayParam, array: Any) -> tuple[int, Hashable]:
        torch = sys.modules["torch"]
        if array.is_neg() or array.layout is not torch.strided:
            raise ArgumentError(f"`{param.param}` takes a dense tensor with no pending negation")
        if param.is_written:
            if array.requires_grad and torch.is_grad_enabled():
                raise ArgumentError(
                    f"`{param.param}` is written, which autograd would miss; call the kernel from"
                    " a custom op, or under `torch.no_grad()`"
                )
            # Autograd then refuses to use a value that it saved before the write.
            torch.autograd.graph.increment_version(array)
        return array.data_ptr(), (array.shape, array.stride(), array.dtype, array.device)

    def current_stream(self, ordinal: int) -> int:
        # `torch.cuda.current_stream` takes as long as the launch.
        return int(sys.modules["torch"]._C._cuda_getCurrentRawStream(ordinal))


class Jax(Framework):
    """It gives out its buffers and its stream only inside a callback."""

    ordering = NO_ORDERING


JAX, OTHER = Jax(), Framework()
BY_PACKAGE = {"cupy": CuPy(), "jax": JAX, "jaxlib": JAX, "torch": PyTorch()}


@functools.cache
def _of_type(array_type: type) -> Framework:
    packages = (base.__module__.partition(".")[0] for base in array_type.__mro__)
    return next((BY_PACKAGE[name] for name in packages if name in BY_PACKAGE), OTHER)


def framework_of(arrays: list[Any]) -> Framework:
    """The one framework that all of `arrays` come from."""
    found = set(map(_of_type, map(type, arrays)))
    if len(found) > 1:
        kinds = ", ".join(sorted({f"{type(a).__module__}.{type(a).__name__}" for a in arrays}))
        raise ArgumentError(
            f"its arrays must come from one library, whose stream it runs on, and they are {kinds}"
        )
    return found.pop() if found else OTHER
