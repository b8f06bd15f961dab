#!/usr/bin/env python3
"""Checks that the `ze` rig notices mistakes in the use of Level Zero, and fails calls on request."""

import os
import subprocess
import sys
import unittest
from pathlib import Path

RUN = Path(__file__).resolve().with_name("run")

# Descriptors are arrays of 32-bit words: stype, padding, pNext, and then their own fields.
PRELUDE = """
from ctypes import CDLL, byref, c_uint32, c_uint64, c_void_p
ze = CDLL("libze_loader.so.1")

def desc(stype, *fields):
    return (c_uint32 * 16)(stype, 0, 0, 0, *fields)

def create(function, *args):
    handle = c_void_p()
    assert function(*args, byref(handle)) == 0
    return handle

ze.zeInit(1)
driver = create(ze.zeDriverGet, byref(c_uint32(1)))
devices = (c_void_p * 3)()
ze.zeDeviceGet(driver, byref(c_uint32(3)), devices)
gpu = c_void_p(devices[1])
context = create(ze.zeContextCreate, driver, desc(0xD))
commands = create(ze.zeCommandListCreateImmediate, context, gpu, desc(0xE, 1, 0, 2, 2))
pool = create(ze.zeEventPoolCreate, context, desc(0x10, 1, 4), 0, None)
event = create(ze.zeEventCreate, pool, desc(0x11, 0, 4, 4))
memory = create(ze.zeMemAllocDevice, context, desc(0x15), c_uint64(4096), c_uint64(0), gpu)
"""

RIGHT = """
ze.zeCommandListAppendSignalEvent(commands, event)
assert ze.zeEventHostSynchronize(event, c_uint64(-1)) == 0
ze.zeEventHostReset(event)
ze.zeEventDestroy(event), ze.zeEventPoolDestroy(pool), ze.zeCommandListDestroy(commands)
ze.zeMemFree(context, memory), ze.zeContextDestroy(context)
"""

MISTAKES = {
    "ze.zeContextCreate(driver, desc(0), byref(context))": "INVALID_ARGUMENT) in zeContextCreate",
    "ze.zeEventDestroy(event), ze.zeEventQueryStatus(event)": "is not a live",
    "ze.zeContextDestroy(context)": "has not been destroyed",
    "ze.zeMemFree(context, c_void_p(memory.value + 8))": "no allocation starts there",
    "ze.zeCommandListAppendWaitOnEvents(commands, 1, byref(event))": "before its signal",
    "[ze.zeCommandListAppendSignalEvent(commands, event) for _ in range(2)]": "has not been reset",
    "ze.zeCommandListAppendMemoryCopy(commands, memory, memory, c_uint64(4097), None, 0, None)": "leaves its",
    "ze.zeCommandListCreateImmediate(context, c_void_p(devices[0]), desc(0xE), byref(commands))": "not a GPU",
}


def on_rig(code: str, **settings: str) -> subprocess.CompletedProcess[str]:
    environment = os.environ | {"RIG_LIBRARY_DIR": ""} | settings
    command = [str(RUN), "ze", sys.executable, "-c", PRELUDE + code]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300, check=False)


class Rig(unittest.TestCase):
    def test_right_calls_pass(self) -> None:
        result = on_rig(RIGHT)
        self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_each_mistake_fails_the_run(self) -> None:
        for code, message in MISTAKES.items():
            with self.subTest(code):
                result = on_rig(code)
                self.assertIn(message, result.stderr)
                self.assertEqual(result.returncode, 1)

    def test_a_later_process_hides_no_mistake(self) -> None:
        again = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {PRELUDE!r}], check=True)"
        self.assertIn("in zeContextCreate", on_rig(f"{next(iter(MISTAKES))}\n{again}").stderr)

    def test_calls_fail_on_request(self) -> None:
        code = "print([hex(ze.zeEventQueryStatus(event)) for _ in range(3)])"
        result = on_rig(code, ZE_TEST_FAIL="zeEventQueryStatus=0x70000001@2")
        self.assertEqual(result.stdout, "['0x1', '0x70000001', '0x1']\n")


if __name__ == "__main__":
    unittest.main()
