import struct
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from ml_dtypes import bfloat16
from unified import array


@pytest.mark.parametrize("n", [0, 1, 1023, 1025, 10_007])
def test_an_each_is_covered_and_returned(kernels, n):
    x, y = array(range(n + 1), "f4"), array([1] * n, "f4")
    assert kernels["saxpy"](2, x[1:], y) is y
    assert y.to_list() == [2 * i + 3 for i in range(n)]


def test_values_arrive_unchanged(kernels):
    out, pair = array([0] * 6, "f8"), struct.pack("HI", 1, 77)
    kernels["echo"](
        -128, b"", True, 2**63, 1.5, (1, 2, np.float32(0.25)), pair, out, blocks=1, block=1
    )
    assert out.to_list() == [-128, 1, 2**63, 1.5, 0.25, 77]


def test_a_matrix_takes_the_shape_of_its_array(kernels):
    values = np.arange(35 * 9).reshape(35, 9)
    to = kernels["transpose"](array(values, "i4"), array(values.T * 0, "i4"), cover=(35, 9))
    assert to.to_list() == values.T.tolist()


def test_elements_may_be_arrays_or_bytes(kernels):
    pixels = array([[0, 0, 0.5], [0, 0, 8]], bfloat16)
    pairs = array(list(struct.pack("HIHI", 0, 10, 0, 20)), "u1")
    assert kernels["widen"](pixels, pairs, array([0, 0], "f4")).to_list() == [10.5, 28]


def test_the_kernels_own_block_and_large_shared_memory(kernels):
    counts = kernels["count_shared"](array([0, 0], "u4"), blocks=(3, 2), shared_bytes=60_000)
    assert counts.to_list() == [6 * 64, 60_000]


def test_a_kernel_that_waits_for_its_grid_is_launched_cooperatively(kernels):
    values = kernels["rotate_blocks"](array(range(96), "u4"), blocks=3, block=32)
    assert values.to_list() == np.roll(range(96), 32).tolist()


def test_a_grid_covers_whole_clusters(kernels):
    assert kernels["in_clusters"](array([0] * 65, "u4")).to_list() == [128] * 65


def test_pointers_take_arrays(kernels):
    to = kernels["raw_copy"](array([7], "u4"), array([0], "u4"), blocks=1, block=1)
    assert to.to_list() == [7]


def test_threads_with_no_context_share_a_kernel(kernels):
    x, ys = array([1], "f4"), [array([0], "f4") for _ in range(64)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda i: kernels["saxpy"](i, x, ys[i]), range(64)))
    assert [y.to_list() for y in ys] == [[i] for i in range(64)]


def test_neighbouring_parts_of_one_array_do_not_overlap(kernels):
    both = array([1, 2, 3, 4], "f4")
    kernels["saxpy"](1, both[:2], both[2:])
    kernels["saxpy"](1, both[2:], both[:2])
    assert both.to_list() == [5, 8, 4, 6]
