"""Reads the files that `build-ptx` writes."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ._errors import LoadError

VERSION = 1

Dim3 = tuple[int, int, int]


class Arch(NamedTuple):
    """A target such as `sm_80`. One that is specific, as `sm_90a` is, runs on no later card."""

    capability: int
    is_specific: bool

    def runs_on(self, capability: int) -> bool:
        return capability == self.capability if self.is_specific else capability >= self.capability

    def includes(self, other: "Arch") -> bool:
        return self == other if other.is_specific else self.capability >= other.capability

    def __str__(self) -> str:
        return f"sm_{self.capability}{'a' * self.is_specific}"


@dataclass(frozen=True, slots=True)
class Param:
    name: str
    type: str
    kind: str
    size: int
    align: int
    extents: int
    per_thread: int
    scalar: str

    def __str__(self) -> str:
        return f"{self.name}: {self.type}"


@dataclass(frozen=True, slots=True)
class Entry:
    name: str
    params: tuple[Param, ...]
    block: Dim3 | None
    cluster: Dim3
    requires: Arch | None
    is_cooperative: bool
    call_stack_bytes: int


class PanicSite(NamedTuple):
    file: str
    line: int
    column: int
    message: str
    value_count: int


@dataclass(frozen=True)
class Image:
    """One PTX file with its manifest."""

    ptx: str
    arch: Arch
    entries: dict[str, Entry]
    panic_sites: dict[int, PanicSite]


def read_image(ptx: Path) -> Image:
    path = ptx.with_suffix(".json")
    manifest, text = _read(path), _read(ptx)
    try:
        fields = json.loads(manifest)
        if fields["version"] != VERSION:
            raise LoadError(
                f"`{path}` has format {fields['version']} and this package reads format {VERSION};"
                " update it"
            )
        arch = fields["arch"].removeprefix("sm_")
        return Image(
            text,
            Arch(int(arch.removesuffix("a")), arch.endswith("a")),
            {kernel["name"]: _entry(kernel) for kernel in fields["kernels"]},
            {
                site["id"]: PanicSite(*(site[name] for name in PanicSite._fields))
                for site in fields["panic_sites"]
            },
        )
    except (AttributeError, KeyError, TypeError, ValueError) as cause:
        raise LoadError(f"`{path}` is not a kernel manifest: {cause!r}") from cause


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError) as cause:
        raise LoadError(f"cannot read `{path}`: {cause}") from cause


def _entry(kernel: dict[str, Any]) -> Entry:
    bounds = kernel["bounds"]
    required = bounds.get("requires", 0)
    return Entry(
        kernel["name"],
        tuple(_param(param) for param in kernel["params"]),
        _stated(bounds["block"]),
        _stated(bounds.get("cluster", [0, 0, 0])) or (1, 1, 1),
        Arch(required // 10, required % 10 == 1) if required else None,
        bounds.get("cooperative", False),
        kernel.get("call_stack_bytes", 0),
    )


def _param(param: dict[str, Any]) -> Param:
    param = {"scalar": "other", **param}
    return Param(*(param[name] for name in Param.__match_args__))


def _stated(shape: list[int]) -> Dim3 | None:
    x, y, z = shape
    return (x, y, z) if x else None
