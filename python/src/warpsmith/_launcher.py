"""Launches one kernel on memory that a framework has lent."""

from collections.abc import Callable

from cuda.core.utils import StridedMemoryView

from . import _driver
from ._errors import ArgumentError, LoadError
from ._grid import Grid, Limits, shape_of
from ._manifest import Image
from ._params import ArrayParam, ValueParam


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

    def launch(
        self,
        values: list[bytes],
        views: list[StridedMemoryView],
        grid: Grid,
        stream_on: Callable[[int], int],
    ) -> None:
        """`values` has an item for each parameter, and this fills in those of the arrays."""
        ordinal = views[0].device_id if views else _driver.current_ordinal()
        spans: list[tuple[ArrayParam, int, int]] = []
        longest = None
        for param, place, view in zip(self.array_params, self._array_places, views, strict=True):
            if view.device_id != ordinal or ordinal < 0:
                raise self._wrong_devices(views)
            values[place], length, size = param.encode(view)
            if size and not param.is_raw:
                _add_span(spans, param, view.ptr, view.ptr + size)
            if param.param.per_thread:
                longest = max(longest or 0, length)
        if grid.cover is None and grid.blocks is None:
            grid = Grid(longest, *grid[1:])

        function, limits = self._loaded.get(ordinal) or self._load(ordinal)
        if shape := shape_of(grid, limits):
            function.launch(shape, stream_on(ordinal), b"".join(values))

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
            entry.block, entry.cluster, per_thread, function.max_threads, function.max_shared_bytes
        )
        return self._loaded.setdefault(ordinal, (function, limits))


def _add_span(
    spans: list[tuple[ArrayParam, int, int]], new: ArrayParam, start: int, end: int
) -> None:
    """The kernel was compiled on the promise that nothing else reaches what it writes."""
    for old, old_start, old_end in spans:
        if start < old_end and old_start < end and (old.is_written or new.is_written):
            raise ArgumentError(f"`{old.param}` and `{new.param}` overlap, and one is written")
    spans.append((new, start, end))
