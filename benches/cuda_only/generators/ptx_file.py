"""Writes a kernel in the form that generated.cu reads, to the folder named on the command line."""

import re
import sys
from pathlib import Path


def write(name: str, ptx: str, threads: int, shared: int = 0) -> None:
    (entry,) = re.findall(r"\.entry (\w+)", ptx)
    # A driver refuses a version that it does not know, and sm_80 needs nothing of the later ones.
    ptx = re.sub(r"^\.version .*", ".version 8.8", ptx, flags=re.MULTILINE)
    (Path(sys.argv[1]) / f"{name}.ptx").write_text(f"// {entry} {threads} {shared}\n{ptx}")
