"""Turns what a launch asks for into blocks of threads."""

import math
import operator
from collections.abc import Callable
from typing import Any, NamedTuple

from ._errors import ArgumentError
from ._manifest import Dim3

Extent = int | tuple[int, ...]

# Blocks in x, y and z, the same for threads, and the bytes of dynamic shared memory.
Shape = tuple[int, ...]

MAX_BLOCK = (1024, 1024, 64)
MAX_GRID = (2**31 - 1, 65535, 65535)


class Grid(NamedTuple):
    """What a launch asks for."""

    cover: Extent | None
    blocks: Extent | None
    block: Extent | None
    shared_bytes: int


class Limits(NamedTuple):
    """What a kernel allows on one card."""

    block: Dim3 | None
    cluster: Dim3
    per_thread: int
    max_threads: int
    max_shared_bytes: int
    # For a cooperative kernel: the blocks that run at once, from their threads and shared bytes.
    resident_blocks: Callable[[int, int], int] | None


def grid_of(cover: Any, blocks: Any, block: Any, shared_bytes: Any) -> Grid:
    """A launch's keywords as plain integers, since a plan is found by them."""
    try:
        shared = operator.index(shared_bytes)
    except TypeError:
        raise ArgumentError(f"`shared_bytes` is {shared_bytes!r}; give an integer") from None
    return Grid(
        _extent("cover", cover, 0), _extent("blocks", blocks, 1), _extent("block", block, 1), shared
    )


def shape_of(grid: Grid, limits: Limits) -> Shape | None:
    """`None` if there is nothing to cover."""
    block = _block(grid, limits)
    if grid.blocks is not None and grid.cover is None:
        blocks = _dim3(grid.blocks)
    elif grid.cover is not None and grid.blocks is None:
        blocks = _covering(grid.cover, block, limits)
    else:
        raise ArgumentError("give either `cover`, a number of elements, or `blocks`")

    if any(map(operator.gt, blocks, MAX_GRID)):
        raise ArgumentError(f"a grid of {blocks} blocks is beyond the limit of {MAX_GRID}")
    if any(map(operator.mod, blocks, limits.cluster)):
        raise ArgumentError(f"{blocks} blocks are not whole clusters of {limits.cluster}")
    if not 0 <= grid.shared_bytes <= limits.max_shared_bytes:
        raise ArgumentError(
            f"`shared_bytes` is {grid.shared_bytes}, and this card leaves it room for"
            f" {limits.max_shared_bytes}"
        )
    if limits.resident_blocks:
        most = limits.resident_blocks(math.prod(block), grid.shared_bytes)
        if math.prod(blocks) > most:
            raise ArgumentError(
                f"it waits for its whole grid of {math.prod(blocks)} blocks, and this card holds"
                f" {most} at once; give `blocks={most}` or fewer"
            )
    return (*blocks, *block, grid.shared_bytes) if all(blocks) else None


def _block(grid: Grid, limits: Limits) -> Dim3:
    if grid.block is None:
        threads = min(limits.max_threads, 256)
        is_plane = isinstance(grid.cover, tuple) and len(grid.cover) > 1 and threads >= 32
        return limits.block or ((32, threads // 32, 1) if is_plane else (threads, 1, 1))
    block = _dim3(grid.block)
    if limits.block not in (None, block):
        raise ArgumentError(f"it was compiled for blocks of {limits.block}, not {block}")
    if math.prod(block) > limits.max_threads or any(map(operator.gt, block, MAX_BLOCK)):
        raise ArgumentError(
            f"a block of {block} is beyond its limit of {limits.max_threads} threads"
            f" within {MAX_BLOCK}"
        )
    return block


def _covering(cover: Extent, block: Dim3, limits: Limits) -> Dim3:
    if not isinstance(cover, tuple):
        block = (math.prod(block) * limits.per_thread, 1, 1)
    x, y, z = (
        -(-extent // (threads * step)) * step
        for extent, threads, step in zip(_dim3(cover), block, limits.cluster, strict=True)
    )
    return x, y, z


def _extent(name: str, given: Any, least: int) -> Extent | None:
    if given is None:
        return None
    is_shape = isinstance(given, tuple | list)
    try:
        numbers = tuple(map(operator.index, given if is_shape else (given,)))
    except TypeError:
        numbers = ()
    if not 1 <= len(numbers) <= 3 or min(numbers) < least:
        raise ArgumentError(f"`{name}` is {given!r}; give 1 to 3 integers of at least {least}")
    return numbers if is_shape else numbers[0]


def _dim3(extent: Extent) -> Dim3:
    x, y, z, *_ = (*extent, 1, 1) if isinstance(extent, tuple) else (extent, 1, 1)
    return x, y, z
