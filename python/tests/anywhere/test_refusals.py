import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from unified import array

import warpsmith


def refused(reason):
    return pytest.raises(warpsmith.ArgumentError, match=re.escape(reason))


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (lambda y: (1, y), "takes 3 arguments, not 2"),
        (lambda y: (1, array([1] * 4, "i4"), y), "`x: &[f32]` takes float32, and not int32"),
        (lambda y: (1, array([1] * 8, "f4")[::2], y), "the strides (2,)"),
        (lambda y: (1, array(np.ones((2, 4)), "f4")[:, :2], y), "the strides (4, 1)"),
        (lambda y: (1, y[:3], y[2:]), "overlap, and one is written"),
        (lambda y: (1, y[3:], y), "overlap, and one is written"),
        (lambda y: (1, y, array([1], "f4", is_writeable=False)), "the array is read-only"),
        (lambda _: (1, [1.0], [1.0]), "takes an array on the GPU, not this list"),
        (lambda _: (1, np.ones(4, "f4"), np.ones(4, "f4")), "on the GPU, not this ndarray"),
        (lambda y: ("1", array([1] * 4, "f4"), y), "`a: f32` cannot be '1'"),
        (lambda y: (1e39, array([1] * 4, "f4"), y), "`a: f32` cannot be 1e+39"),
        (lambda y: ((1, 2), array([1] * 4, "f4"), y), "holds 1 numbers, not 2"),
    ],
)
def test_wrong_arguments_run_nothing(kernels, arguments, reason):
    y = array([5] * 4, "f4")
    with refused(reason) as error:
        kernels["saxpy"](*arguments(y))
    assert str(error.value).startswith("cannot launch `saxpy`: ")
    assert y.to_list() == [5] * 4


@pytest.mark.parametrize(
    ("place", "value"),
    [
        (0, 128),
        (0, 1.0),
        (2, 1),
        (3, -1),
        (4, "1"),
        (4, 3.4e38),
        (4, np.complex64(1j)),
        (5, (0, 0, 1e39)),
        (6, b""),
    ],
)
def test_a_value_is_never_wrapped_or_truncated(kernels, place, value):
    arguments = [0, b"", False, 0, 0, (0, 0, 0), bytes(8), array([0] * 6, "f8")]
    arguments[place] = value
    with pytest.raises(warpsmith.ArgumentError):
        kernels["echo"](*arguments, blocks=1, block=1)


def test_a_float_that_is_not_finite_still_fits(kernels):
    out = array([0] * 6, "f8")
    kernels["echo"](0, b"", False, 0, -np.inf, (0, 0, np.inf), bytes(8), out, blocks=1, block=1)
    assert out.to_list()[3:5] == [-np.inf, np.inf]


def test_shapes_and_alignment_suit_the_elements(kernels):
    with refused("2 dimensions of elements"):
        kernels["transpose"](array([1], "i4"), array([[1]], "i4"), cover=1)
    pixel, out = array([0] * 3, "bfloat16"), array([0], "f4")
    with refused("with 8 uint8 in each, and the array has the shape (7,)"):
        kernels["widen"](pixel, array([0] * 7, "u1"), out)
    with refused("a multiple of 4 bytes"):
        kernels["widen"](pixel, array([0] * 9, "u1")[1:], out)


@pytest.mark.parametrize(
    ("name", "grid", "reason"),
    [
        ("count_shared", {}, "give either `cover`"),
        ("count_shared", {"cover": 1, "blocks": 1}, "give either `cover`"),
        ("count_shared", {"blocks": 0}, "integers of at least 1"),
        ("count_shared", {"blocks": 1.5}, "integers of at least 1"),
        ("count_shared", {"blocks": [[1]]}, "give 1 to 3 integers"),
        ("count_shared", {"cover": np.ones(2, int)}, "give 1 to 3 integers"),
        ("count_shared", {"blocks": 1, "shared_bytes": 1.5}, "is 1.5; give an integer"),
        ("count_shared", {"blocks": 1, "shared_bytes": None}, "is None; give an integer"),
        ("rotate_blocks", {"blocks": 1057}, "1057 blocks, and this card holds 1056 at once"),
        ("count_shared", {"blocks": [1, 2, 3, 4]}, "give 1 to 3 integers"),
        ("count_shared", {"blocks": (1, 65536)}, "beyond the limit"),
        ("count_shared", {"blocks": 1, "block": 32}, "compiled for blocks of (64, 1, 1)"),
        ("count_shared", {"blocks": 1, "shared_bytes": 1 << 20}, "`shared_bytes` is 1048576"),
        ("capability", {"block": 2048}, "limit of 1024 threads"),
        ("in_clusters", {"blocks": 3}, "not whole clusters"),
    ],
)
def test_wrong_grids(kernels, name, grid, reason):
    with refused(reason):
        kernels[name](array([0, 0], "u4"), **grid)


@pytest.mark.parametrize(
    "ending", ["warpsmith.synchronize()", "with device(0): cu.cuCtxSynchronize()"]
)
def test_a_panic_names_its_line_whoever_waits(stem, ending):
    program = f"""
import sys, warpsmith
from unified import array, cu, device
warpsmith.load(sys.argv[1])["gather"](array([1] * 4, "f4"), 9, array([0], "f4"))
{ending}"""
    command = [sys.executable, "-c", program, stem.absolute()]
    printed = subprocess.run(command, cwd=Path(__file__).parent, capture_output=True, text=True)
    place = r"thread \(0, 0, 0\) of block \(0, 0, 0\) panicked at .*lib.rs:\d+:\d+:\n"
    message = "index out of bounds: the len is 4 but the index is 9"
    assert len(re.findall(place + message, printed.stderr)) == 1, printed.stderr
