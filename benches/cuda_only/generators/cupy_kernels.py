# mypy: ignore-errors
"""Has CuPy run two of its own operations, and takes their PTX from its cache."""

import os
from pathlib import Path

import cupy
import numpy
import ptx_file


def take(name, threads):
    (cached,) = Path(os.environ["CUPY_CACHE_DIR"]).iterdir()
    content = cached.read_bytes()
    ptx_file.write(name, content[content.index(b".version") :].rstrip(b"\0").decode(), threads)
    cached.unlink()


matrix = cupy.asarray(numpy.ones((4, 1024), numpy.float32))
cupy.logaddexp(matrix, matrix[0])
take("cupy_broadcast", 128)
matrix.argmax(axis=1)
take("cupy_argmax", 512)
