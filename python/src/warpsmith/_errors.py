"""What can go wrong."""


class Error(Exception):
    """The base of this package's errors."""


class LoadError(Error):
    """The PTX or its manifest is missing, malformed, or not for this card."""


class ArgumentError(Error, TypeError, ValueError):
    """A launch was refused, and nothing ran."""


class DriverError(Error):
    """The CUDA driver reported a failure."""


class KernelPanic(Error):
    """A kernel panicked. The process cannot use the GPU again."""
