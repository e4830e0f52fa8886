"""A kernel as a Python function."""

from typing import Any

from ._errors import ArgumentError
from ._frameworks import JAX, framework_of
from ._grid import Extent, Grid, grid_of
from ._launcher import Launcher
from ._params import ValueParam

DEFAULT_GRID = Grid(None, None, None, 0)


class Kernel:
    """A Rust kernel. Calling it queues a launch on the current stream of its arrays' framework."""

    def __init__(self, launcher: Launcher) -> None:
        self._launcher = launcher

    def __call__(
        self,
        *arguments: Any,
        cover: Extent | None = None,
        blocks: Extent | None = None,
        block: Extent | None = None,
        shared_bytes: int = 0,
    ) -> Any:
        """Launches the kernel, and gives the array that it writes, or a tuple of none or several.

        PyTorch's and CuPy's arrays are written in place. JAX's cannot change, so the results are
        new ones, and a `jax.ShapeDtypeStruct` may stand for an array that is only written.

        Args:
            arguments: The Rust function's, in order.
            cover: A number of elements, or `(width, height[, depth])`, to start enough threads
                for. By default it is the length of the longest `Each<T>` or `Each<T, N>`.
            blocks: The number of blocks, in place of `cover`.
            block: The threads in a block. By default it is the kernel's own shape, or 256.
            shared_bytes: The dynamic shared memory of a block.
        """
        try:
            grid = DEFAULT_GRID
            if not (cover is blocks is block is None and shared_bytes == 0):
                grid = grid_of(cover, blocks, block, shared_bytes)
            written = self._launch(arguments, grid)
        except ArgumentError as error:
            raise ArgumentError(f"cannot launch `{self._launcher.entry.name}`: {error}") from None
        return written[0] if len(written) == 1 else tuple(written)

    def _launch(self, arguments: tuple[Any, ...], grid: Grid) -> list[Any]:
        launcher = self._launcher
        if len(arguments) != len(launcher.params):
            raise ArgumentError(
                f"{self!r} takes {len(launcher.params)} arguments, not {len(arguments)}"
            )
        values, arrays, written = [], [], []
        for param, argument in zip(launcher.params, arguments, strict=True):
            if isinstance(param, ValueParam):
                values.append(param.encode(argument))
            else:
                values.append(b"")
                arrays.append(argument)
                if param.is_written:
                    written.append(argument)

        framework = framework_of(arrays)
        if framework is JAX:
            from . import _jax

            return _jax.launch(launcher, values, arrays, grid)
        launcher.launch(values, arrays, grid, framework)
        return written

    def __repr__(self) -> str:
        entry = self._launcher.entry
        return f"{entry.name}({', '.join(map(str, entry.params))})"
