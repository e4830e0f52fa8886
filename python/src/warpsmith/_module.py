"""A crate's kernels."""

import glob
import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from ._errors import LoadError
from ._kernel import Kernel
from ._launcher import Launcher
from ._manifest import Image, read_image


class Module(Mapping[str, Kernel]):
    """A crate's kernels, by name. A card compiles them at its first launch."""

    def __init__(self, images: list[Image]) -> None:
        names = sorted({name for image in images for name in image.entries})
        self._kernels = {name: Kernel(Launcher(name, images)) for name in names}

    def __getitem__(self, name: str) -> Kernel:
        if name not in self._kernels:
            raise KeyError(f"there is no kernel `{name}`, only {', '.join(self._kernels)}")
        return self._kernels[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._kernels)

    def __len__(self) -> int:
        return len(self._kernels)


def load(path: str | os.PathLike[str]) -> Module:
    """Reads what `cargo warpsmith build-ptx` wrote.

    `target/ptx/demo` stands for the crate `demo` in every architecture that it was built for, of
    which each card takes its best. `target/ptx/demo.sm_90.ptx` is that file alone.
    """
    path = Path(path)
    pattern = f"{glob.escape(path.name)}.sm_*.ptx"
    files = [path] if path.suffix == ".ptx" else sorted(path.parent.glob(pattern))
    if not files:
        raise LoadError(f"there is no `{path}.sm_*.ptx`; {_advice(path)}")
    return Module([read_image(file) for file in files])


def _advice(path: Path) -> str:
    """Names the crates nearby: a file has `_` where its package's name has `-`."""
    nearby = (path if path.is_dir() else path.parent).glob("*.sm_*.ptx")
    stems = sorted({f"`{str(file).rpartition('.sm_')[0]}`" for file in nearby})
    if stems:
        return f"give {' or '.join(stems)}, or run `cargo warpsmith build-ptx`"
    return (
        "give the folder and the crate's name, as in `target/ptx/demo`, after"
        " `cargo warpsmith build-ptx`"
    )
