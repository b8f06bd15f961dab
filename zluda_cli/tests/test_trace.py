"""`zluda trace`, `report` and `replay`."""

import json
import os
import shutil
import signal
import subprocess
from pathlib import Path
from typing import Any

from support import BUILT, HERE, PTX_HEADER, SUBJECT_OUTPUT, SUBJECT_STATUS, WITH_CONTEXT, Case, python, subject

# subject.cu, recorded on NVIDIA's driver in version 1 of the format. It is never made again.
SAMPLE = HERE / "sample-1"
EMPTY_KERNEL = f"""
module, function = c_void_p(), c_void_p()
assert cuda.cuModuleLoadData(byref(module), {(PTX_HEADER + ".entry k() { ret; }").encode()!r}) == 0
assert cuda.cuModuleGetFunction(byref(function), module, b"k") == 0
"""


class Traced(Case):
    def setUp(self) -> None:
        super().setUp()
        self.trace = self.work / "zluda-trace"

    def calls(self) -> str:
        return (self.trace / "calls.txt").read_text()

    def events(self, category: str) -> list[Any]:
        events = json.loads((self.trace / "timeline.json").read_text())["traceEvents"]
        return [event for event in events if event.get("cat") == category]


class Trace(Traced):
    def test_the_static_runtime_is_traced_and_undisturbed(self) -> None:
        out, summary = self.zluda("trace", "--", subject(), status=SUBJECT_STATUS)
        self.assertEqual(out, SUBJECT_OUTPUT)
        self.assertRegex(summary, r"1  cuMemFree_v2\(dptr=0x\w+\) = CUDA_ERROR_INVALID_VALUE")
        self.assertRegex(self.calls(), r"cuMemAlloc_v2\(\*dptr=0x\w+, bytesize=1024\) = CUDA_SUCCESS")
        self.assertIn("cuDeviceGetAttribute(*pi=32, attrib=WARP_SIZE, dev=0)", self.calls())
        self.assertRegex(self.calls(), r"blockDimX=256, .* \[launch 1: _Z4fillPfi\(0x\w+, 0x7\)\]")
        (ptx,) = self.trace.glob("modules/*.ptx")
        self.assertIn(".entry _Z4fillPfi", ptx.read_text())
        self.assertIn(f"[modules/{ptx.name}]", self.calls())

        kernels = self.events("kernel")
        self.assertEqual([event["name"] for event in kernels], ["fill", "scale", "gather", "greet", "(graph)"])
        launch = next(event for event in self.events("call") if event["name"] == "cuLaunchKernel")
        self.assertGreaterEqual(kernels[0]["ts"], launch["ts"])
        self.assertEqual(self.report("check", self.trace)["files"][0]["kernels_with_ptx"], 4)

    def test_files_are_private(self) -> None:
        self.addCleanup(os.umask, os.umask(0))
        self.zluda("trace", "--record", subject(), status=SUBJECT_STATUS)
        for path in [self.trace, *self.trace.rglob("*")]:
            self.assertEqual(path.stat().st_mode & 0o077, 0, path)

    def test_a_killed_program_leaves_its_calls(self) -> None:
        self.zluda("trace", subject(), "crash", status=-signal.SIGKILL)
        self.assertIn("_Z4fillPfi", self.calls().splitlines()[-1])

    def test_a_call_that_crashes_is_named(self) -> None:
        _, summary = self.zluda("trace", *python(WITH_CONTEXT + "cuda.cuDeviceGetCount(8)"), status=-signal.SIGSEGV)
        self.assertIn("cuDeviceGetCount(count=0x8) = never returned", summary)

    def test_a_failed_call_shows_its_inputs_and_bad_pointers_stay_harmless(self) -> None:
        code = """
import ctypes
cuda = ctypes.CDLL("libcuda.so.1")
print(cuda.cuModuleGetFunction(8, 0, b'a"\\n\\x1b\\xff'), cuda.cuMemcpy2D_v2(8), cuda.cuModuleLoadData(8, 8))
print(cuda.cuMemcpy2D_v2((ctypes.c_uint64 * 16)(5, 6, 1)), cuda.cuModuleLoad(8, 8), cuda.cuLinkAddFile(8, 0, 8))
"""
        self.assertEqual(self.zluda("trace", *python(code))[0], "3 3 3\n3 3 3\n")
        self.assertIn('name="a\\"\\n\\u{1b}\ufffd"', self.calls())
        self.assertIn("*pCopy={srcXInBytes=5, srcY=6, srcMemoryType=HOST,", self.calls())
        self.assertEqual(len(self.events("call")), 6)

    def test_threads_and_children_lose_no_call(self) -> None:
        code = """
import ctypes, os, threading
cuda = ctypes.CDLL("libcuda.so.1")
def work():
    for _ in range(2000): cuda.cuDriverGetVersion(ctypes.byref(ctypes.c_int()))
work()
child = os.fork()
threads = [threading.Thread(target=work) for _ in range(3)]
[thread.start() for thread in threads], [thread.join() for thread in threads]
if child: os.wait()
"""
        self.zluda("trace", *python(code))
        self.assertEqual(self.report("report", self.trace)["functions"][0]["calls"], 14000)
        self.assertEqual(len({event["pid"] for event in self.events("call")}), 2)

    def test_which_launches_are_timed(self) -> None:
        code = "for _ in range(2000): assert cuda.cuLaunchKernel(function, *[1] * 6, 0, None, None, None) == 0\n"
        program = python(WITH_CONTEXT + EMPTY_KERNEL + code + "cuda.cuCtxSynchronize()")
        for which, expected in [("all", [2000]), ("none", [0]), ("sampled", range(290, 330))]:
            self.zluda("trace", "-o", which, "--kernel-times", which, *program)
            (kernel,) = self.report("report", which)["kernels"]
            self.assertEqual(kernel["launches"], 2000)
            self.assertIn(kernel["timed_launches"], expected)

    def test_a_function_that_we_lack_shows_in_the_summary_and_the_check(self) -> None:
        summary = json.loads(
            self.zluda("trace", "--json", *python(WITH_CONTEXT + "cuda.cuGLInit()"))[1].splitlines()[-1]
        )
        self.assertEqual(
            [(it["first"], it["result"]) for it in summary["failures"]], [("cuGLInit()", "CUDA_ERROR_NOT_SUPPORTED")]
        )
        self.assertEqual(self.report("check", self.trace, status=1)["files"][0]["unsupported_functions"], ["cuGLInit"])

    def test_refused_ptx_is_saved(self) -> None:
        self.zluda("trace", *python(WITH_CONTEXT + "cuda.cuModuleLoadData(byref(context), b'.version 8.0 oops')"))
        self.assertEqual([path.read_text() for path in self.trace.glob("modules/*")], [".version 8.0 oops"])

    def test_the_tracer_works_by_itself(self) -> None:
        environment = self.environment | {"LD_LIBRARY_PATH": str(BUILT), "LD_PRELOAD": "libzluda_dump.so"}
        result = subprocess.run(subject(), cwd=self.work, env=environment, capture_output=True, text=True)
        self.assertEqual(result.stdout, SUBJECT_OUTPUT)
        self.assertEqual(len(self.report("report", self.trace)["kernels"]), 5)
        result = subprocess.run(
            subject(), env=environment | {"ZLUDA_TRACE_DIR": "/dev/null/x"}, capture_output=True, text=True
        )
        self.assertEqual((result.stdout, result.stderr.count("cannot be written")), (SUBJECT_OUTPUT, 1))

    def test_mistakes_are_named_and_lose_nothing(self) -> None:
        self.assertIn("never called the driver", self.zluda("trace", "true")[1])
        self.write("precious", "data")
        self.assert_refuses("is not empty", "trace", "-o", ".", "true")
        self.assert_refuses("is not a trace", "report", ".")
        self.assert_refuses("precious", "trace", "--driver", "precious", "true")
        self.assertEqual([path.name for path in self.work.iterdir()], ["precious"])


class Replay(Traced):
    def copy_sample(self) -> Path:
        shutil.copytree(SAMPLE, self.trace)
        return next(self.trace.glob("*.log"))

    def edit_ptx(self, old: str, new: str) -> None:
        (ptx,) = self.trace.glob("modules/*.ptx")
        self.assertIn(old, ptx.read_text())
        ptx.write_text(ptx.read_text().replace(old, new))

    def test_a_recording_changes_no_result_and_replays(self) -> None:
        self.assertEqual(self.zluda("trace", "--record", subject(), status=SUBJECT_STATUS)[0], SUBJECT_OUTPUT)
        report = self.report("replay", self.trace)
        self.assertEqual((report["same"], report["unrecorded"], report["wrong"]), (4, 2, []))

    def test_a_part_of_a_name_chooses_kernels(self) -> None:
        self.zluda("trace", "--record=gather", subject(), status=SUBJECT_STATUS)
        self.assertEqual(self.report("replay", self.trace)["same"], 1)
        self.zluda("trace", "-o", "plain", subject(), status=SUBJECT_STATUS)
        self.assert_refuses("no recorded launch", "replay", "plain")

    def test_the_stored_sample_opens_and_replays(self) -> None:
        self.copy_sample()
        kernels = {it["demangled"]: it["launches"] for it in self.report("report", self.trace)["kernels"]}
        self.assertEqual(kernels, {"fill": 1, "scale": 2, "gather": 1, "greet": 1, "(graph)": 1})
        self.assertIn("attrib=WARP_SIZE", self.calls())
        self.assertEqual(self.report("replay", self.trace)["same"], 4)

    def test_the_first_wrong_kernel_is_named(self) -> None:
        self.copy_sample()
        self.edit_ptx("mul.f32", "add.f32")
        report = self.report("replay", self.trace, status=1)
        (wrong,) = report["wrong"]
        self.assertEqual((report["same"], wrong["kernel"], wrong["launch"]), (1, "_Z5scale5Range", 2))
        self.assertEqual(wrong["differences"][0]["found"], "0x41140000 (9.25)")
        self.assertEqual(wrong["differences"][0]["recorded"], "0x41680000 (14.5)")
        # Later launches start from the recording, so they are not blamed.
        self.assertEqual(self.report("replay", "--all", self.trace, status=1)["same"], 3)

    def test_a_tolerance_is_for_floats_alone(self) -> None:
        self.copy_sample()
        self.edit_ptx("0f3E800000", "0f3E800100")
        self.assertIn("Kernel fill differs", self.zluda("replay", self.trace, status=1)[0])
        self.zluda("replay", "--tolerance=1e-5", self.trace)
        self.edit_ptx("atom.global.add.u32", "atom.global.or.b32")
        self.assertIn("the variable visits differs", self.zluda("replay", "--tolerance=0.999", self.trace, status=1)[0])

    def test_damage_and_later_versions_are_named(self) -> None:
        log = self.copy_sample()
        whole = log.read_bytes()
        log.write_bytes(whole[:12] + b"\2" + whole[13:])
        self.assert_refuses("its format is version 2", "report", self.trace)
        log.write_bytes(whole[: whole.index(b"_Z5scale5Range")])
        self.assertIn("read only in part", self.zluda("report", self.trace)[1])
        self.assertIn("_Z4fillPfi", self.calls())
        log.write_bytes(whole)
        next(self.trace.glob("data/*")).write_text("other")
        self.assert_refuses("is damaged", "replay", self.trace)
