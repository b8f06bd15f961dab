#!/usr/bin/env python3
"""Builds the wheel and the Debian package, and prints their paths."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

import deb
import wheel_backend
from contents import ROOT, lay_out


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=ROOT / "target/packages", help="default: target/packages")
    parser.add_argument("--quick", action="store_true", help="hardly compress, which takes most of the time")
    arguments = parser.parse_args()
    folder = arguments.output.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as root:
        contents = lay_out(Path(root, "usr"))
        print(wheel_backend.make(contents, folder, arguments.quick), flush=True)
        if not shutil.which("dpkg-deb"):
            sys.exit("The wheel is done. The Debian package takes dpkg-deb, which is not on the PATH.")
        print(deb.make(contents, folder, arguments.quick))


if __name__ == "__main__":
    main()
