"""Arrays in unified memory that speak DLPack, so that these tests need no framework."""

import ctypes

import numpy as np
from cuda.bindings import driver as cu
from ml_dtypes import bfloat16

import warpsmith
from warpsmith._driver import call, device

# Values of dlpack.h, and where they lie in its `DLManagedTensorVersioned`.
CUDA, DEVICE_TYPE_AT = 2, 40
BFLOAT, TYPE_CODE_AT = 4, 52

address_in = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class Unified:
    def __init__(self, host):
        self._host = host

    def __getitem__(self, index):
        return Unified(self._host[index])

    def to_list(self):
        warpsmith.synchronize()
        return self._host.tolist()

    def __dlpack__(self, **_):
        """NumPy's description, changed where NumPy knows no GPU and no bfloat16."""
        is_bfloat = self._host.dtype == bfloat16
        capsule = (self._host.view("u2") if is_bfloat else self._host).__dlpack__(
            max_version=(1, 0)
        )
        address = address_in(capsule, b"dltensor_versioned")
        ctypes.c_int.from_address(address + DEVICE_TYPE_AT).value = CUDA
        if is_bfloat:
            ctypes.c_uint8.from_address(address + TYPE_CODE_AT).value = BFLOAT
        return capsule

    def __dlpack_device__(self):
        return CUDA, 0


def array(values, dtype, is_writeable=True):
    values = np.asarray(values, dtype)
    size = values.nbytes + 4
    with device(0):
        address = call(cu.cuMemAllocManaged, size, cu.CUmemAttach_flags.CU_MEM_ATTACH_GLOBAL)
    host = np.ndarray(values.shape, values.dtype, (ctypes.c_byte * size).from_address(int(address)))
    host[...] = values
    host.flags.writeable = is_writeable
    return Unified(host)
