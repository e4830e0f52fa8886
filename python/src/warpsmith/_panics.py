"""Reads the record that a panicking thread leaves in mapped host memory."""

import atexit
import ctypes
import sys
from ctypes import c_uint8, c_uint32, c_uint64

from ._errors import KernelPanic
from ._manifest import PanicSite

PORT_SYMBOL = b"__warpsmith_fault"


class Record(ctypes.Structure):
    """`FaultRecord` of `warpsmith-abi`."""

    _fields_ = (
        ("site", c_uint32),
        ("block", c_uint32 * 3),
        ("thread", c_uint32 * 3),
        ("value_count", c_uint32),
        ("values", c_uint64 * 2),
        ("line", c_uint32),
        ("column", c_uint32),
        ("file_len", c_uint32),
        ("file", c_uint8 * 1024),
        ("message_len", c_uint32),
        ("message", c_uint8 * 512),
    )


_watched: list[tuple[Record, dict[int, PanicSite]]] = []
_is_reported = False


def watch(record: Record, sites: dict[int, PanicSite]) -> None:
    _watched.append((record, sites))


def raise_if_panicked() -> None:
    global _is_reported
    for record, sites in _watched:
        if record.site:
            _is_reported = True
            raise KernelPanic(_describe(record, sites))


@atexit.register
def _print_unreported() -> None:
    """A framework that meets the failure first knows only that a launch failed."""
    try:
        if not _is_reported:
            raise_if_panicked()
    except KernelPanic as panic:
        print(f"warpsmith: {panic}", file=sys.stderr)


def _describe(record: Record, sites: dict[int, PanicSite]) -> str:
    file, line, column, message, value_count = sites.get(record.site) or PanicSite(
        bytes(record.file)[: record.file_len].decode(errors="replace"),
        record.line,
        record.column,
        bytes(record.message)[: record.message_len].decode(errors="replace"),
        record.value_count,
    )
    for index, value in enumerate(record.values[:value_count]):
        message = message.replace(f"{{{index}}}", str(value))
    thread, block = tuple(record.thread), tuple(record.block)
    return f"thread {thread} of block {block} panicked at {file}:{line}:{column}:\n{message}"
