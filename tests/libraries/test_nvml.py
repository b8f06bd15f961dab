import ctypes
import os
import subprocess
import sys
import uuid

import numpy as np
import pynvml
import pytest
from cuda_libraries import call, create, query


@pytest.fixture
def device():
    pynvml.nvmlInit()
    yield pynvml.nvmlDeviceGetHandleByIndex(0)
    pynvml.nvmlShutdown()


def fails_with(code, function, *arguments):
    with pytest.raises(pynvml.NVMLError) as error:
        function(*arguments)
    return error.value.value == code


def test_the_driver_agrees(handle, device):
    text, identity = ctypes.create_string_buffer(256), np.zeros(16, np.uint8)
    call("cuDeviceGetName", text, 256, 0)
    assert pynvml.nvmlDeviceGetName(device) == text.value.decode()
    call("cuDeviceGetUuid_v2", identity, 0)
    assert pynvml.nvmlDeviceGetUUID(device) == f"GPU-{uuid.UUID(bytes=identity.tobytes())}"
    call("cuDeviceGetPCIBusId", text, 256, 0)
    assert pynvml.nvmlDeviceGetPciInfo(device).busId == "0000" + text.value.decode().upper()
    for found in (
        pynvml.nvmlDeviceGetHandleByPciBusId(text.value),
        pynvml.nvmlDeviceGetHandleByUUID(pynvml.nvmlDeviceGetUUID(device)),
    ):
        assert pynvml.nvmlDeviceGetIndex(found) == 0
    assert pynvml.nvmlDeviceGetCount() == query("cuDeviceGetCount")
    assert pynvml.nvmlSystemGetCudaDriverVersion() == query("cuDriverGetVersion")
    assert int(pynvml.nvmlSystemGetDriverVersion().split(".")[0]) >= 580
    assert pynvml.nvmlDeviceGetCudaComputeCapability(device)[0] >= 8


def test_memory_follows_allocations(handle, device):
    before, block = pynvml.nvmlDeviceGetMemoryInfo(device), create("cuMemAlloc_v2", 256 << 20)
    after = pynvml.nvmlDeviceGetMemoryInfo(device, pynvml.nvmlMemory_v2)
    call("cuMemFree_v2", block)
    assert before.total == before.free + before.used == after.total
    assert before.free - after.free >= 128 << 20


def test_errors(device):
    assert fails_with(pynvml.NVML_ERROR_INVALID_ARGUMENT, pynvml.nvmlDeviceGetHandleByIndex, 99)
    assert fails_with(pynvml.NVML_ERROR_NOT_FOUND, pynvml.nvmlDeviceGetHandleByUUID, f"GPU-{uuid.UUID(int=1)}")
    assert fails_with(pynvml.NVML_ERROR_NOT_SUPPORTED, pynvml.nvmlDeviceGetFanSpeed, device)
    pynvml.nvmlShutdown()
    assert fails_with(pynvml.NVML_ERROR_UNINITIALIZED, pynvml.nvmlDeviceGetCount)
    pynvml.nvmlInit()


def test_it_sees_hidden_devices_and_leaves_the_driver_unstarted():
    script = """
import ctypes, os, pynvml
pynvml.nvmlInit()
assert pynvml.nvmlDeviceGetMemoryInfo(pynvml.nvmlDeviceGetHandleByIndex(0)).total
del os.environ["CUDA_VISIBLE_DEVICES"]
if os.fork() == 0:
    os._exit(ctypes.CDLL("libcuda.so.1").cuInit(0))
assert os.wait()[1] == 0
"""
    subprocess.run([sys.executable, "-c", script], env=os.environ | {"CUDA_VISIBLE_DEVICES": ""}, check=True)
