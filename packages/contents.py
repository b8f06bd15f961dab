"""Lays out what both packages install, under a prefix such as /usr or a virtual environment."""

import json
import os
import re
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
NAME = "portable-libcuda"
SUMMARY = "Runs unmodified CUDA programs on AMD, Intel and Vulkan GPUs, or on the CPU"
DISCLAIMER = "This project is independent of NVIDIA and of the ZLUDA project."

# Out of the system loader's sight, so that no program gets our libraries unasked.
PRIVATE = "lib/zluda"
DOCUMENTS = f"share/doc/{NAME}"
COMPLETIONS = {
    "bash": "share/bash-completion/completions/zluda",
    "fish": "share/fish/vendor_completions.d/zluda.fish",
    "zsh": "share/zsh/vendor-completions/_zluda",
}

LLVM_NOTICE = """LLVM, in lib/zluda/llvm, as the Rust toolchain ships it

Copyright 2003-2019 University of Illinois at Urbana-Champaign, and the contributors to LLVM.
It is under the Apache License 2.0 with LLVM Exceptions, and in part the NCSA licence.
Its source is at https://github.com/rust-lang/llvm-project."""


@dataclass(frozen=True)
class Contents:
    prefix: Path
    version: str
    # The oldest that can load every file.
    glibc: tuple[int, int]

    def files(self) -> list[Path]:
        """Links included."""
        return sorted(path for path in self.prefix.rglob("*") if not path.is_dir())


def output(*command: str | Path) -> str:
    return subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True).stdout


def private_files() -> dict[str, list[str]]:
    """Each file that goes beside the driver, with its other names."""
    files: dict[str, list[str]] = {}
    for line in (ROOT / "zluda_cli/libraries.txt").read_text().splitlines():
        match line.partition("#")[0].split():
            case ["+", *helpers]:
                files |= {helper: [] for helper in helpers}
            case [library, *aliases]:
                files[library] = aliases
    return files


def lay_out(prefix: Path) -> Contents:
    """Brings the release build up to date, and fills an empty folder."""
    if not (shutil.which("cargo") and shutil.which("strip")):
        raise SystemExit("Building a package takes Rust (cargo) and a C compiler with binutils on the PATH.")
    built = Path(output(ROOT / "tools/build").removesuffix("\n"))
    toolchain = Path(output("rustc", "--print", "sysroot").strip())
    llvm = next(toolchain.glob("lib/libLLVM.so.*"), None)
    if llvm is None:
        raise SystemExit(f"A package bundles the libLLVM of rustup's toolchain, and {toolchain}/lib has none.")
    host = output("rustc", "--print", "host-tuple").strip()
    crates = json.loads(output("cargo", "metadata", "--format-version=1", f"--filter-platform={host}"))["packages"]
    version = next(crate["version"] for crate in crates if crate["name"] == "zluda_cli")

    def place(name: str) -> Path:
        (prefix / name).parent.mkdir(parents=True, exist_ok=True)
        return prefix / name

    binaries = {place("bin/zluda"): built / "zluda"}
    binaries |= {place(f"{PRIVATE}/{name}"): built / name for name in private_files()}
    for target, source in binaries.items():
        output("strip", "--strip-unneeded", "-o", target, source)
    # It has been rearranged after linking, and does not survive `strip`.
    shutil.copyfile(llvm, place(f"{PRIVATE}/llvm/{llvm.name}"))
    for file, aliases in private_files().items():
        for alias in aliases:
            place(f"{PRIVATE}/{alias}").symlink_to(file)
    for shell, name in COMPLETIONS.items():
        place(name).write_text(output(built / "zluda", "completions", shell))
    for name in [f"lib/pkgconfig/{NAME}.pc", f"lib/cmake/{NAME}/{NAME}-config.cmake"]:
        template = (ROOT / "packages" / Path(name).name).read_text()
        place(name).write_text(template.replace("@VERSION@", version).replace("@SUMMARY@", SUMMARY))
    for document in [ROOT / "README.md", *ROOT.glob("LICENSE-*"), *ROOT.glob("docs/*.*")]:
        shutil.copyfile(document, place(f"{DOCUMENTS}/{document.relative_to(ROOT)}"))
    place(f"{DOCUMENTS}/copyright").write_text(f"\n\n{'=' * 80}\n\n".join(notices(toolchain, crates)))
    shutil.copyfile(toolchain / "share/doc/rust/COPYRIGHT-library.html", place(f"{DOCUMENTS}/copyright-rust.html"))

    for path in [prefix, *prefix.rglob("*")]:
        path.chmod(0o755 if path.is_dir() or os.access(path, os.X_OK) else 0o644)
    needed = re.findall(r"\bGLIBC_(\d+)\.(\d+)", output("objdump", "--private-headers", llvm, *binaries))
    return Contents(prefix, version, max((int(major), int(minor)) for major, minor in needed))


def notices(toolchain: Path, crates: list[dict[str, Any]]) -> Iterator[str]:
    yield (
        f"{NAME} is under the MIT or the Apache 2.0 licence: see LICENSE-MIT and LICENSE-APACHE.\n{DISCLAIMER}\n\n"
        "It includes Rust's standard library (see copyright-rust.html), and is built with what follows."
    )
    texts = toolchain / "share/doc/rust/licenses"
    licences = [(texts / f"{name}.txt").read_text() for name in ["Apache-2.0", "LLVM-exception", "NCSA"]]
    yield "\n\n".join([LLVM_NOTICE, *licences])

    users = defaultdict(list)
    for crate in filter(lambda crate: crate["source"], crates):
        files = sorted(Path(crate["manifest_path"]).parent.iterdir())
        files = [file for file in files if file.is_file() and re.match("(?i)licen[cs]e|copying|notice", file.name)]
        for text in [file.read_text(errors="replace") for file in files] or [f"Under {crate['license']}."]:
            users[text].append(f"{crate['name']} {crate['version']}")
    for text, names in users.items():
        yield f"The Rust crates {', '.join(names)}\n\n{text}"
