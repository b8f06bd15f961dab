"""NumPy arrays in the memory of device 0, for jobs whose client brings no allocator."""

from typing import Any

import numpy as np
from cuda.bindings import driver


def checked(answer: tuple[Any, ...]) -> Any:
    """The value that a driver function gave, if it has one."""
    if answer[0]:
        raise RuntimeError(repr(answer[0]))
    return answer[-1]


class DeviceArray:
    """A copy of an array, which Triton accepts as a tensor."""

    def __init__(self, values: np.ndarray) -> None:
        checked(driver.cuInit(0))
        checked(driver.cuCtxSetCurrent(checked(driver.cuDevicePrimaryCtxRetain(0))))
        self.shape, self.dtype = values.shape, values.dtype
        self._address = checked(driver.cuMemAlloc(values.nbytes))
        checked(driver.cuMemcpyHtoD(self._address, np.ascontiguousarray(values), values.nbytes))

    def data_ptr(self) -> int:
        return int(self._address)

    def get(self) -> np.ndarray:
        values = np.empty(self.shape, self.dtype)
        checked(driver.cuMemcpyDtoH(values, self._address, values.nbytes))
        return values
