import jax
import jax.numpy as jnp
import numpy as np
import pytest

import warpsmith


def test_the_result_is_new_and_the_argument_stays(kernels):
    x, y = jnp.arange(1000.0), jnp.ones(1000)
    assert kernels["saxpy"](2, x, y).tolist() == [2 * i + 1 for i in range(1000)]
    assert kernels["saxpy"](3, y, y).tolist() == [4] * 1000
    assert y.tolist() == [1] * 1000
    assert kernels["saxpy"](2, jnp.ones(0), jnp.ones(0)).shape == (0,)


def test_under_jit_a_donated_array_is_not_copied(kernels):
    step = jax.jit(lambda x, y: kernels["saxpy"](2, x + 1, y), donate_argnums=1)
    y = jnp.ones(1000)
    address = y.unsafe_buffer_pointer()
    y = step(jnp.ones(1000), y)
    assert (y.tolist(), y.unsafe_buffer_pointer()) == ([5] * 1000, address)


def test_a_shape_stands_for_an_output(kernels):
    values, shape = np.arange(15, dtype="i4").reshape(3, 5), jax.ShapeDtypeStruct((5, 3), "int32")
    to = kernels["transpose"](jnp.asarray(values), shape, cover=(3, 5))
    assert to.tolist() == values.T.tolist()


def test_wrong_arrays(kernels):
    y = jnp.ones(4)
    for x, reason in [
        (jnp.ones(4, "int32"), "not int32"),
        (jax.device_put(y, jax.devices("cpu")[0]), "on one GPU"),
        (jax.ShapeDtypeStruct((4,), "float32"), "is read"),
    ]:
        with pytest.raises(warpsmith.ArgumentError, match=reason):
            kernels["saxpy"](1, x, y)
