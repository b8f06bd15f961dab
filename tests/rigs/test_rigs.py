"""The rigs and the installer do what the other tests trust them to do."""

import os
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RIGS = sorted(rig.stem for rig in ROOT.glob("tests/rigs/*.sh"))

# The argument is the structure type, for which 1 is right.
CREATE_VULKAN_INSTANCE = """
import ctypes, sys
info, instance = (ctypes.c_uint64 * 8)(int(sys.argv[1])), ctypes.c_void_p()
ctypes.CDLL("libvulkan.so.1").vkCreateInstance(info, None, ctypes.byref(instance))
"""


def on_rig(rig: str, *command: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
    rig_command = [str(ROOT / "tests/rigs/run"), rig, *command]
    return subprocess.run(rig_command, cwd="/", input=stdin, capture_output=True, text=True)


class Rigs(unittest.TestCase):
    def test_streams_arguments_and_status_pass_through(self) -> None:
        for rig in RIGS:
            result = on_rig(rig, "sh", "-c", 'cat; echo "$0" "$PWD"; exit 7', "two  words", stdin="in\n")
            self.assertEqual((result.returncode, result.stdout), (7, "in\ntwo  words /\n"), rig)

    def test_library_is_preloaded_and_on_the_path(self) -> None:
        for rig in RIGS:
            self.assertIn("libcuda.so", on_rig(rig, "cat", "/proc/self/maps").stdout, rig)
            load = "import ctypes; ctypes.CDLL('libcuda.so.1').cuInit"
            self.assertEqual(on_rig(rig, "env", "-u", "LD_PRELOAD", sys.executable, "-c", load).returncode, 0, rig)

    def test_signal_reaches_the_command(self) -> None:
        for rig in RIGS:
            command = [str(ROOT / "tests/rigs/run"), rig, "sh", "-c", "echo started; exec sleep 600"]
            with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
                assert process.stdout
                process.stdout.readline()
                process.terminate()
                self.assertEqual(process.stdout.read(), b"")
                self.assertIn(process.wait(), (-signal.SIGTERM, 128 + signal.SIGTERM), rig)

    def test_validation_message_fails_the_run(self) -> None:
        self.assertEqual(on_rig("vulkan", sys.executable, "-c", CREATE_VULKAN_INSTANCE, "1").returncode, 0)
        # A later process that is clean must not hide the first one's message.
        result = on_rig("vulkan", "sh", "-c", '"$@" 2; "$@" 1', "sh", sys.executable, "-c", CREATE_VULKAN_INSTANCE)
        self.assertEqual((result.returncode, result.stdout), (1, ""))
        self.assertIn("VUID-VkInstanceCreateInfo-sType-sType", result.stderr)

    def test_unknown_rig_lists_the_known_ones(self) -> None:
        result = on_rig("abacus", "true")
        self.assertEqual(result.returncode, 2)
        self.assertIn(" ".join(RIGS), result.stderr)


class Installer(unittest.TestCase):
    def test_concurrent_and_interrupted_installs(self) -> None:
        with tempfile.TemporaryDirectory() as cache:

            def install() -> subprocess.Popen[bytes]:
                command = [str(ROOT / "tools/install"), "rattler"]
                environment = os.environ | {"ZLUDA_TOOLS_DIR": cache}
                return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE)

            (first, first_log), (second, second_log) = (process.communicate() for process in [install(), install()])
            self.assertEqual(first, second)
            self.assertEqual((first_log + second_log).count(b"Installing"), 1)

            prefix = Path(first.decode().strip())
            for lost in ".complete", "rattler/__init__.py":
                (prefix / lost).unlink()
            install().communicate()
            self.assertTrue((prefix / "rattler/__init__.py").exists())


if __name__ == "__main__":
    unittest.main()
