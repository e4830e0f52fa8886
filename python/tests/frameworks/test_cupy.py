import cupy
import pytest

import warpsmith


def test_arrays_are_written_in_place_on_the_current_stream(kernels):
    x, y = cupy.zeros(1 << 28, "f4"), cupy.zeros(2, "f4")
    kernels["saxpy"](1, x[:2], y)
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True):
        for value in range(21):
            x.fill(value)
        assert kernels["saxpy"](2, x[-2:], y) is y
        assert y.tolist() == [40, 40]


def test_wrong_arrays(kernels):
    y = cupy.empty((2, 2), "f4")
    for x, reason in [(cupy.empty(4), "not float64"), (y.T, "strides"), (y.get(), "one library")]:
        with pytest.raises(warpsmith.ArgumentError, match=reason):
            kernels["saxpy"](1, x, y)
