"""`zluda check`, `precompile` and `cache`."""

import subprocess
import zipfile
from pathlib import Path
from typing import Any

from support import BUILT, HERE, PTX_HEADER, ROOT, SUBJECT_STATUS, Case, compiled, subject

GOOD = PTX_HEADER + ".entry good() { ret; }\n"
HOPPER = GOOD.replace("sm_80", "sm_90a") + ".entry tensor() { wgmma.fence.sync.aligned; ret; }\n"


def without_ptx() -> Path:
    flags = ["-gencode", "arch=compute_80,code=sm_80", "-shared", "-Xcompiler", "-fPIC"]
    return compiled("libbare.so", ROOT / "examples/preload.cu", *flags)


class Check(Case):
    def check(self, path: Path, verdict: str) -> Any:
        (found,) = self.report("check", path, status=int(verdict in ["partly", "fails"]))["files"]
        self.assertEqual(found["verdict"], verdict, found)
        return found

    def linked(self, source: str, *flags: str | Path) -> Path:
        command: list[str | Path] = ["cc", "-std=c89", "-w", self.write("a.c", source), "-Wl,--no-as-needed", *flags]
        subprocess.run(command, cwd=self.work, check=True)
        return self.work / "a.out"

    def test_a_program_with_ptx(self) -> None:
        self.assertEqual(self.check(subject(), "works")["kernels_with_ptx"], 4)

    def test_relocatable_code(self) -> None:
        self.assertEqual(self.check(compiled("rdc", HERE / "subject.cu", "-rdc=true"), "works")["kernels_with_ptx"], 4)

    def test_a_program_is_judged_with_its_libraries(self) -> None:
        (self.work / "lib").symlink_to(without_ptx().parent)
        program = self.linked("int main() {}", "-Llib", "-lbare")
        self.assertIn("needs libbare.so, which was not found", self.zluda("check", program)[1])
        self.zluda("check", program, status=1, LD_LIBRARY_PATH="lib")
        program = self.linked("int main() {}", "-Llib", "-lbare", "-Wl,-rpath,$ORIGIN/lib")
        self.assertEqual(self.check(program, "fails")["kernels_without_ptx"], ["_Z9integratePfi"])
        self.assertIn("\n    integrate\n", self.zluda("check", program, status=1)[0])

    def test_an_instruction_that_we_lack(self) -> None:
        ((reason, kernels),) = self.check(self.write("k.ptx", HOPPER), "partly")["refused_kernels"].items()
        self.assertIn("wgmma", reason)
        self.assertEqual(kernels, ["tensor"])
        self.assertIn("line 5", self.check(self.write("k.ptx", GOOD + "???"), "fails")["refused_modules"][0])

    def test_libraries_and_functions_that_we_lack(self) -> None:
        self.linked("", "-shared", "-o", "libcudnn.so.9")
        text = GOOD.replace("\n", "\\n")
        source = f'const char *ptx = "{text}"; int main() {{ cuInit(); cuGLInit(); }}'
        found = self.check(self.linked(source, "-L.", "-l:libcudnn.so.9", BUILT / "libcuda.so"), "partly")
        self.assertEqual(found["libraries"], {"libcuda.so.1": "supplied", "libcudnn.so.9": "lacking"})
        self.assertEqual((found["unsupported_functions"], found["kernels_with_ptx"]), (["cuGLInit"], 1))

    def test_a_library_that_we_supply_in_part(self) -> None:
        program = self.linked(
            "int main() { cublasSgemm_v2(); cublasZhpr2_v2(); }", BUILT / "libcublas.so", f"-Wl,-rpath-link,{BUILT}"
        )
        found = self.check(program, "partly")
        self.assertEqual(found["libraries"], {"libcublas.so.13": "supplied"})
        self.assertEqual(found["unsupported_functions"], ["cublasZhpr2_v2"])

    def test_a_wheel_and_a_folder(self) -> None:
        with zipfile.ZipFile(self.work / "a.whl", "w", zipfile.ZIP_DEFLATED) as wheel:
            wheel.write(without_ptx(), "a/_bare.so")
            wheel.writestr("a/good.ptx", GOOD)
            wheel.writestr("a/__init__.py", 'TEMPLATE = ".version {}"')
            wheel.extractall(self.work / "site")
        for name in ["a.whl", "site"]:
            found = self.check(self.work / name, "partly")
            self.assertEqual((found["kernels_with_ptx"], len(found["kernels_without_ptx"])), (1, 1))

    def test_files_with_no_kernels(self) -> None:
        for path in [Path("/bin/sh"), self.write("empty", ""), self.write("script.py", "import numpy")]:
            self.check(path, "not_cuda")
        self.assertEqual(self.zluda("check", "/bin/sh")[1], "")
        self.check(self.linked("int main() { cuInit(); }", BUILT / "libcuda.so"), "unknown")

    def test_files_that_cannot_be_read(self) -> None:
        self.assert_refuses("cannot read missing: No such file", "check", "missing")
        self.assert_refuses("cannot read cut.whl", "check", self.write("cut.whl", "PK\3\4cut").name)
        self.assert_refuses("neither a file nor a folder", "check", "/dev/zero")

    def test_a_name_stays_on_its_line(self) -> None:
        self.assertIn("a\\n\\u{1b}[2J: should work", self.zluda("check", self.write("a\n\x1b[2J", GOOD))[0])


class Precompile(Case):
    def compiles(self) -> bool:
        _, log = self.zluda("run", subject(), status=SUBJECT_STATUS, ZLUDA_LOG="zluda_cpu=debug")
        return "compiled in" in log

    def test_a_program_then_starts_without_compiling(self) -> None:
        self.assertEqual(self.report("precompile", subject())["compiled"], 4)
        self.assertFalse(self.compiles())
        self.assertGreater(self.report("cache")["entries"], 4)
        self.assertEqual(self.report("cache", "clear")["entries"], 0)
        self.assertTrue(self.compiles())

    def test_a_trace_names_the_kernels(self) -> None:
        self.zluda("trace", subject(), status=SUBJECT_STATUS, CUDA_CACHE_DISABLE="1")
        self.assertEqual(self.report("precompile", "zluda-trace")["compiled"], 4)
        self.assertFalse(self.compiles())

    def test_what_cannot_be_compiled_is_said(self) -> None:
        report = self.report("precompile", self.write("k.ptx", HOPPER), status=1)
        self.assertEqual((report["compiled"], [it["kernel"] for it in report["failures"]]), (1, ["tensor"]))
        self.assertIn("no PTX", self.zluda("precompile", without_ptx(), status=1)[0])
        self.assert_refuses("turned off", "precompile", subject(), CUDA_CACHE_DISABLE="1")
