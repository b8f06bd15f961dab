"""Both packages, installed away from the checkout, run and link programs with nothing of Rust's."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from contents import NAME, ROOT, output

CMAKE_PROJECT = f"""cmake_minimum_required(VERSION 3.16)
project(example CXX)
find_package({NAME} REQUIRED)
add_executable(link link.cpp)
target_link_libraries(link PRIVATE {NAME}::cuda)
"""
SQUARES = "squares: 0 1 4 9 16 25 36 49"
ONE_DRIVER = """
import ctypes
addresses = {ctypes.cast(ctypes.CDLL(name).cuInit, ctypes.c_void_p).value for name in ["libcuda.so.1", "libcuda.so"]}
print(len(addresses))
"""


class Packages(unittest.TestCase):
    work: Path
    deb: str
    prefixes: list[Path]

    @classmethod
    def setUpClass(cls) -> None:
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.work = work = Path(folder.name)
        wheel, cls.deb = output(ROOT / "packages/build.py", "--quick", "--output", work).splitlines()
        environment = work / "an environment"
        output(sys.executable, "-m", "venv", "--without-pip", environment)
        pip = ["-m", "pip", "--disable-pip-version-check", "--python", str(environment / "bin/python")]
        output(sys.executable, *pip, "install", "--quiet", "--no-index", wheel)
        output("dpkg-deb", "--extract", cls.deb, work / "root")
        cls.prefixes = [environment, work / "root/usr"]
        output(ROOT / "tools/nvcc", "examples/preload.cu", "-o", work / "preload")
        for name in ["link.cpp", "check.h"]:
            (work / name).write_text((ROOT / "examples" / name).read_text())

    def shell(self, prefix: Path, script: str, **variables: str) -> str:
        """What a script prints, with only the system's and the package's programs on the PATH."""
        toolkit = output(ROOT / "tools/install", "cuda-13.0").strip()
        environment = {
            "PATH": f"{prefix}/bin:{os.defpath}",
            "PREFIX": str(prefix),
            "CPATH": f"{toolkit}/toolkit/include",
            "ZLUDA_BACKEND": "cpu",
            "CUDA_CACHE_DISABLE": "1",
        }
        result = subprocess.run(
            ["sh", "-ec", script], cwd=self.work, env=environment | variables, capture_output=True, text=True
        )
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return result.stdout + result.stderr

    def test_a_program_runs_with_the_packages_own_llvm(self) -> None:
        for prefix in self.prefixes:
            printed = self.shell(prefix, "zluda run -- ./preload", ZLUDA_LOG="zluda_llvm=debug")
            self.assertIn("pi is about 3.1416", printed)
            self.assertIn(f"loaded {prefix}/lib/zluda/llvm/libLLVM", printed)

    def test_the_tracer_and_the_selftest_are_installed(self) -> None:
        for prefix in self.prefixes:
            self.assertIn("integrate", self.shell(prefix, 'zluda trace -o "$(mktemp -dp .)" -- ./preload'))
            self.assertRegex(self.shell(prefix, "zluda selftest -o report.md popc"), r"instructions: [1-9]\d* passed")

    def test_both_names_load_one_driver(self) -> None:
        for prefix in self.prefixes:
            script = f'LD_LIBRARY_PATH=$(zluda libdir) "{sys.executable}" -c "$CODE"'
            self.assertEqual(self.shell(prefix, script, CODE=ONE_DRIVER), "1\n")

    def test_linking_from_a_command_line(self) -> None:
        for prefix in self.prefixes:
            script = 'dir=$(zluda libdir); c++ link.cpp -L"$dir" -Wl,-rpath,"$dir" -lcuda -o plain; ./plain'
            self.assertIn(SQUARES, self.shell(prefix, script))

    def test_the_other_libraries_are_installed(self) -> None:
        (self.work / "others.c").write_text("int main() { void *it; return cublasCreate_v2(&it) || nvmlInit_v2(); }")
        for prefix in self.prefixes:
            link = 'cc -std=c89 -w others.c -L"$dir" -Wl,-rpath,"$dir" -lcublas -lnvidia-ml -o others'
            self.assertEqual(self.shell(prefix, f"dir=$(zluda libdir); {link}; zluda run ./others; ./others"), "")

    def test_linking_by_pkg_config(self) -> None:
        for prefix in self.prefixes:
            # Its output is quoted for a shell.
            script = f'eval "c++ link.cpp $(pkg-config --libs {NAME}) -o configured"; ./configured'
            self.assertIn(SQUARES, self.shell(prefix, script, PKG_CONFIG_PATH=f"{prefix}/lib/pkgconfig"))

    def test_linking_by_cmake(self) -> None:
        cmake = f"{output(ROOT / 'tools/install', 'cmake').strip()}/cmake/data/bin/cmake"
        (self.work / "CMakeLists.txt").write_text(CMAKE_PROJECT)
        for prefix in self.prefixes:
            script = 'rm -rf build; "$CMAKE" -S . -B build; "$CMAKE" --build build; build/link'
            self.assertIn(SQUARES, self.shell(prefix, script, CMAKE=cmake))

    def test_nothing_goes_where_the_loader_looks(self) -> None:
        for prefix in self.prefixes:
            libraries = {file.relative_to(prefix).parts[:2] for file in prefix.rglob("lib*.so*")}
            self.assertEqual(libraries, {("lib", "zluda")})
        self.assertEqual([path.name for path in (self.work / "root").iterdir()], ["usr"])
        output("dpkg-deb", "--control", self.deb, self.work / "control")
        self.assertEqual([path.name for path in (self.work / "control").iterdir()], ["control"])

    def test_llvms_licence_comes_with_it(self) -> None:
        for prefix in self.prefixes:
            self.assertIn("LLVM Exceptions to the Apache", (prefix / f"share/doc/{NAME}/copyright").read_text())


if __name__ == "__main__":
    unittest.main()
