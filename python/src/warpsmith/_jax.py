"""Runs a kernel as a step of an XLA program, which is how JAX lends its buffers and its stream."""

import functools
from collections.abc import Callable
from typing import Any

import jax
from jax.experimental.buffer_callback import buffer_callback

from ._errors import ArgumentError
from ._frameworks import JAX
from ._grid import Grid
from ._launcher import Launcher


def launch(launcher: Launcher, values: list[bytes], arrays: list[Any], grid: Grid) -> list[Any]:
    """Gives a new array for each one that the kernel writes."""
    for param, array in zip(launcher.array_params, arrays, strict=True):
        param.extents(array.shape, array.dtype)
        if isinstance(array, jax.ShapeDtypeStruct):
            if not param.is_written:
                raise ArgumentError(f"`{param.param}` is read, so it takes an array")
        elif not isinstance(array, jax.core.Tracer):
            devices = array.devices()
            if [device.platform for device in devices] != ["gpu"]:
                raise ArgumentError(f"`{param.param}` takes an array on one GPU, not on {devices}")
    fresh = tuple(a if isinstance(a, jax.ShapeDtypeStruct) else None for a in arrays)
    given = [array for array, spec in zip(arrays, fresh, strict=True) if spec is None]
    return _program(launcher, tuple(values), grid, fresh)(*given)


@functools.lru_cache(maxsize=256)
def _program(
    launcher: Launcher,
    values: tuple[bytes, ...],
    grid: Grid,
    fresh: tuple[jax.ShapeDtypeStruct | None, ...],
) -> Callable[..., list[Any]]:
    """`fresh` describes each array that XLA is to allocate, and has `None` for the others."""
    params = launcher.array_params
    given = [index for index, spec in enumerate(fresh) if spec is None]
    written = [index for index, param in enumerate(params) if param.is_written]

    def run(context: Any, outputs: list[Any], *inputs: Any) -> None:
        buffers = dict(zip(given, inputs, strict=True)) | dict(zip(written, outputs, strict=True))
        arrays = [buffers[index] for index in range(len(params))]
        launcher.launch(list(values), arrays, grid, JAX, context.stream)

    def program(*inputs: Any) -> list[Any]:
        results = [
            inputs[given.index(index)] if index in given else fresh[index] for index in written
        ]
        in_place = {given.index(index): at for at, index in enumerate(written) if index in given}
        step = buffer_callback(
            run, results, has_side_effect=not written, input_output_aliases=in_place
        )
        return list(step(*inputs))

    compiled: Callable[..., list[Any]] = jax.jit(program)
    return compiled
