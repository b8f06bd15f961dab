"""Finds the test programs, and compiles each in the ways that its header names."""

import hashlib
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]

# In place of a version of nvcc, the other compiler.
CLANG = "clang"

# The nvcc version and flags of each build. nvcc compresses PTX with LZ4 in 12.9, and with zstd in 13.
BUILDS = {
    "default": ("13.0", ""),
    "shared": ("13.0", "-cudart shared --compress-mode speed"),
    "sm80": ("13.0", "-arch sm_80 -lineinfo --compress-mode none"),
    "sm90": ("13.0", "-gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=compute_90"),
    "debug": ("13.0", "-G -arch sm_80"),
    "fast-math": ("13.0", "--use_fast_math"),
    "rdc": ("13.0", "-rdc true"),
    "per-thread": ("13.0", "--default-stream per-thread"),
    "no-ptx": ("13.0", "-gencode arch=compute_80,code=sm_80"),
    "cuda12": ("12.9", ""),
    "cuda12-shared": ("12.9", "-cudart shared --compress-mode size"),
    "cuda12-sm80": ("12.9", "-arch compute_80"),
    "cuda12-rdc": ("12.9", "-rdc true -arch sm_70"),
    "cuda12-per-thread": ("12.9", "--default-stream per-thread"),
    # The machine code lets these be recorded on an H100 whose driver is too old for their PTX.
    "latest": ("13.5", "-arch compute_75 -code compute_75,sm_90"),
    "latest-shared": ("13.5", "-cudart shared -arch compute_80 -code compute_80,sm_90"),
    "sm120": ("13.5", "-gencode arch=compute_90,code=sm_90 -gencode arch=compute_120a,code=compute_120a"),
    "clang": (CLANG, "-O3 -gline-tables-only"),
    "clang-debug": (CLANG, "-O0 -g"),
}


class CompileError(Exception):
    """nvcc refused a program."""


def directive(source: Path, name: str) -> str:
    """What follows `// name:` in the program's header."""
    match = re.search(rf"^// {name}: (.*)$", source.read_text(), re.MULTILINE)
    return match[1] if match else ""


def with_includes(source: Path) -> set[Path]:
    """The file, and the files in include/ that it names, directly or through others."""
    found = [source]
    for file in found:
        text = file.read_text()
        found += [path for path in HERE.glob("include/*") if path.name in text and path not in found]
    return set(found)


def nvcc(version: str, *arguments: str | Path) -> None:
    environment = os.environ | {"NVCC_VERSION": version}
    compiler = ROOT / ("tools/clang-cuda" if version == CLANG else "tools/nvcc")
    run = subprocess.run([compiler, *arguments], cwd=HERE, env=environment, capture_output=True, text=True)
    if run.returncode:
        raise CompileError(run.stdout + run.stderr)


@dataclass(frozen=True)
class Case:
    source: Path
    build: str

    @property
    def name(self) -> str:
        return f"{self.source.stem}.{self.build}"

    def compile(self, folder: Path) -> Path:
        """The executable, which is made again whenever one of its inputs changes."""
        version, flags = BUILDS[self.build]
        # A relative path, since assertions print it.
        arguments = [str(self.source.relative_to(HERE)), "-std=c++17", "--extended-lambda", "-Iinclude"]
        recipe = f"cuda-{version}"
        if version == CLANG:
            arguments.remove("--extended-lambda")
            recipe = CLANG
        arguments += flags.split() + directive(self.source, "flags").split()
        inputs = [*sorted(with_includes(self.source)), ROOT / f"tools/recipes/{recipe}.sh"]
        key = hashlib.sha256(b"".join(map(Path.read_bytes, inputs)) + repr(arguments).encode()).hexdigest()[:12]
        executable = folder / f"{self.name}.{key}"
        if not executable.exists():
            partial = folder / f"partial.{os.getpid()}.{self.name}"
            library = folder / f"{partial.name}.a"
            if library_flags := directive(self.source, "library").split():
                nvcc(version, *arguments, *library_flags, "-lib", "-o", library)
                arguments += [str(library), f'-DLIBRARY_FILE="{library}"']
            nvcc(version, *arguments, "-o", partial)
            library.unlink(missing_ok=True)
            for outdated in folder.glob(f"{self.name}.*"):
                outdated.unlink(missing_ok=True)
            partial.rename(executable)
        return executable


def find_cases(build: str | None) -> list[Case]:
    """Each program in its own builds, or in the given one."""
    sources = sorted(source for source in HERE.glob("*/*.cu") if source.parent.name != "include")
    return [Case(source, name) for source in sources for name in (build or directive(source, "builds")).split()]
