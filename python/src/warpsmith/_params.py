"""Checks an argument against its parameter, and gives the bytes that the kernel receives."""

import math
import struct
from array import array
from collections.abc import Sequence
from numbers import Complex, Real
from typing import Any

import ml_dtypes
import numpy as np
from cuda.core.utils import StridedMemoryView

from ._errors import ArgumentError
from ._manifest import Param

# `struct` and NumPy have the same letters for these.
FORMATS = {
    "bool": "?",
    **dict(zip(("i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64"), "bhiqBHIQ", strict=True)),
    **dict(zip(("f16", "f32", "f64"), "efd", strict=True)),
}

DTYPES: dict[str, np.dtype[Any]] = {
    "bf16": np.dtype(ml_dtypes.bfloat16),
    **{scalar: np.dtype(letter) for scalar, letter in FORMATS.items()},
}


class ValueParam:
    """A number, an array of them, or the bytes of another type."""

    def __init__(self, param: Param) -> None:
        self.param = param
        self.sizes = [param.size] if param.size else []
        self._dtype = DTYPES.get(param.scalar)
        self._count = param.size // self._dtype.itemsize if self._dtype is not None else 0
        self._is_one_number = self._count == 1 and param.scalar not in ("bf16", "bool")
        # Only in its standard sizes does `struct` refuse a float that is too large.
        self._format = "<" + FORMATS.get(param.scalar, "") * self._count

    def encode(self, value: Any) -> bytes:
        if self._dtype is None:
            if isinstance(value, bytes) and len(value) == self.param.size:
                return value
            raise ArgumentError(f"`{self.param}` takes `bytes` of length {self.param.size}")
        try:
            if self._is_one_number and type(value) in (int, float):
                return struct.pack(self._format, value)
            numbers = np.ravel(np.array(value, object)).tolist()
            if len(numbers) != self._count:
                raise ValueError(f"it holds {self._count} numbers, not {len(numbers)}")
            if any(isinstance(x, Complex) and not isinstance(x, Real) for x in numbers):
                raise TypeError("it is complex")
            if self.param.scalar == "bf16":
                return _bfloats(numbers)
            if self.param.scalar == "bool" and not all(
                isinstance(x, bool | np.bool_) for x in numbers
            ):
                raise TypeError("it is not a bool")
            return struct.pack(self._format, *numbers)
        except (OverflowError, TypeError, ValueError, struct.error) as cause:
            raise ArgumentError(f"`{self.param}` cannot be {value!r}: {cause}") from cause


class ArrayParam:
    """A slice, a view or a pointer."""

    def __init__(self, param: Param) -> None:
        self.param = param
        self.sizes = [8] * (1 + param.extents)
        self.is_raw = param.kind == "pointer"
        self.is_written = param.kind != "slice" and not param.type.startswith("*const")
        self._dtype = DTYPES.get(param.scalar, DTYPES["u8"])
        self._dimensions = max(param.extents - 1, 0)

    def extents(self, shape: Sequence[int], dtype: Any) -> tuple[int, ...]:
        """The length in Rust's elements, and then the shape if the parameter has one."""
        if dtype != self._dtype and not self.is_raw:
            hint = "" if self.param.scalar in DTYPES else ", the bytes of its elements"
            raise ArgumentError(f"`{self.param}` takes {self._dtype}{hint}, and not {dtype}")
        if not self.param.extents:
            return ()
        outer, inner = shape[: self._dimensions], shape[self._dimensions :]
        size, inner_bytes = self.param.size or 1, math.prod(inner) * dtype.itemsize
        if not self._dimensions and inner_bytes % size == 0:
            return (inner_bytes // size,)
        if outer and (max(outer) >= 2**32 or math.prod(filter(None, outer)) >= 2**48):
            raise ArgumentError(f"`{self.param}` takes extents below 2^32, and not {tuple(shape)}")
        if self._dimensions == len(outer) and inner_bytes == size:
            return (math.prod(outer), *outer)
        dimensions = f"{self._dimensions} dimensions of" if self._dimensions else "whole"
        raise ArgumentError(
            f"`{self.param}` takes {dimensions} elements, with {size // dtype.itemsize} {dtype}"
            f" in each, and the array has the shape {tuple(shape)}"
        )

    def measure(self, view: StridedMemoryView) -> tuple[tuple[int, ...], int]:
        """The array's extents, and its length in bytes."""
        extents, count = self.extents(view.shape, view.dtype), math.prod(view.shape)
        if view.readonly and self.is_written:
            raise ArgumentError(f"`{self.param}` is written, and the array is read-only")
        if count and not _is_contiguous(view.shape, view.strides):
            raise ArgumentError(
                f"`{self.param}` takes a row-major array with no gaps, and this one has the shape"
                f" {view.shape} and the strides {view.strides}; make a contiguous copy"
            )
        return extents, count * view.dtype.itemsize


def _bfloats(numbers: list[Any]) -> bytes:
    wide = np.frombuffer(array("d", numbers))
    with np.errstate(over="ignore"):
        narrow = wide.astype(DTYPES["bf16"])
    if (np.isinf(narrow) & np.isfinite(wide)).any():
        raise OverflowError("it is too large")
    return narrow.tobytes()


def _is_contiguous(shape: tuple[int, ...], strides: tuple[int, ...] | None) -> bool:
    if strides is None:
        return True
    expected = 1
    for extent, stride in zip(reversed(shape), reversed(strides), strict=True):
        if extent != 1 and stride != expected:
            return False
        expected *= extent
    return True
