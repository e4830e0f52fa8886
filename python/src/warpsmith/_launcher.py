"""Launches one kernel on memory that a framework has lent."""

import itertools
import struct
from collections.abc import Hashable
from typing import Any, NamedTuple

from cuda.core.utils import StridedMemoryView

from . import _driver
from ._errors import ArgumentError, LoadError
from ._frameworks import Framework
from ._grid import Grid, Limits, Shape, shape_of
from ._manifest import Image
from ._params import ArrayParam, ValueParam

MAX_PLANS = 1024


class Plan(NamedTuple):
    """All of a launch that depends on its arrays' layouts, and not on their addresses."""

    ordinal: int
    function: _driver.Function
    shape: Shape | None
    # For each array: the bytes that follow its address, and how many bytes it has.
    extents: list[bytes]
    sizes: list[int]
    # The arrays that may not overlap: the kernel was compiled on that promise.
    apart: list[tuple[int, int]]


class Launcher:
    def __init__(self, name: str, images: list[Image]) -> None:
        self._images = [image for image in images if name in image.entries]
        self.entry = self._images[0].entries[name]
        self.params = [
            ValueParam(param) if param.kind == "value" else ArrayParam(param)
            for param in self.entry.params
        ]
        self.array_params = [param for param in self.params if isinstance(param, ArrayParam)]
        self._array_places = [self.params.index(param) for param in self.array_params]
        self._loaded: dict[int, tuple[_driver.Function, Limits]] = {}
        self._plans: dict[Hashable, Plan] = {}

    def launch(
        self,
        values: list[bytes],
        arrays: list[Any],
        grid: Grid,
        framework: Framework,
        stream: int | None = None,
    ) -> None:
        """`values` has an item for each parameter, and this fills in those of the arrays."""
        params, addresses = self.array_params, []
        key: tuple[Hashable, ...] = (grid, framework if arrays else _driver.current_ordinal())
        for address, layout in map(framework.locate, params, arrays):
            addresses.append(address)
            key += (layout,)
        plan = self._plans.get(key)
        if plan is None:
            if len(self._plans) >= MAX_PLANS:
                self._plans.clear()
            plan = self._plans[key] = self._plan(list(map(framework.view, params, arrays)), grid)

        ordinal, function, shape, extents, sizes, apart = plan
        for a, b in apart:
            if -sizes[a] < addresses[a] - addresses[b] < sizes[b]:
                names = f"`{params[a].param}` and `{params[b].param}`"
                raise ArgumentError(f"{names} overlap, and one is written")
        for index, place in enumerate(self._array_places):
            param = params[index].param
            # An empty Rust slice still has an address that is aligned and not null.
            address = addresses[index] if sizes[index] else param.align
            if address % param.align:
                raise ArgumentError(
                    f"`{param}` must start at a multiple of {param.align} bytes, and the array is"
                    f" at {address:#x}"
                )
            values[place] = address.to_bytes(8, "little") + extents[index]
        if shape:
            stream = framework.current_stream(ordinal) if stream is None else stream
            function.launch(shape, stream, b"".join(values))

    def _plan(self, views: list[StridedMemoryView], grid: Grid) -> Plan:
        params = self.array_params
        ordinal = views[0].device_id if views else _driver.current_ordinal()
        if ordinal < 0 or any(view.device_id != ordinal for view in views):
            raise self._wrong_devices(views)
        measured = list(map(ArrayParam.measure, params, views))
        extents, sizes = [numbers for numbers, _ in measured], [size for _, size in measured]
        if grid.cover is None and grid.blocks is None:
            lengths = (extents[at][0] for at, param in enumerate(params) if param.param.per_thread)
            grid = grid._replace(cover=max(lengths, default=None))
        checked = [at for at, param in enumerate(params) if sizes[at] and not param.is_raw]
        pairs = itertools.combinations(checked, 2)
        apart = [(a, b) for a, b in pairs if params[a].is_written or params[b].is_written]
        function, limits = self._loaded.get(ordinal) or self._load(ordinal)
        packed = [struct.pack("Q" * len(numbers), *numbers) for numbers in extents]
        return Plan(ordinal, function, shape_of(grid, limits), packed, sizes, apart)

    def _wrong_devices(self, views: list[StridedMemoryView]) -> ArgumentError:
        places = (
            f"`{param.param.name}` is on {'the CPU' if at < 0 else f'GPU {at}'}"
            for param, at in zip(self.array_params, (view.device_id for view in views), strict=True)
        )
        return ArgumentError(f"its arrays must be on one GPU: {', '.join(places)}")

    def _load(self, ordinal: int) -> tuple[_driver.Function, Limits]:
        card, name = _driver.device(ordinal), self.entry.name
        usable = [image for image in self._images if image.arch.runs_on(card.capability)]
        if not usable:
            built = ", ".join(str(image.arch) for image in self._images)
            raise LoadError(
                f"`{name}` was built for {built}, and GPU {ordinal} is sm_{card.capability};"
                f" build it with `--arch sm_{card.capability}`"
            )
        image = max(usable, key=lambda image: image.arch)
        entry = image.entries[name]
        if entry.params != self.entry.params:
            raise LoadError(
                f"the PTX files disagree on the parameters of `{name}`; rebuild them all"
            )
        if entry.requires and not image.arch.includes(entry.requires):
            raise LoadError(
                f"`{name}` requires {entry.requires}, and the best PTX that GPU {ordinal} can run"
                f" is for {image.arch}"
            )
        sizes = [size for param in self.params for size in param.sizes]
        function = _driver.Function(card, image, entry, sizes)
        per_thread = min((p.per_thread for p in entry.params if p.per_thread), default=1)
        limits = Limits(
            entry.block,
            entry.cluster,
            per_thread,
            function.max_threads,
            function.max_shared_bytes,
            function.resident_blocks if entry.is_cooperative else None,
        )
        return self._loaded.setdefault(ordinal, (function, limits))
