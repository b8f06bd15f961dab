import ctypes
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from cuda_libraries import (
    BLAS,
    INVALID_VALUE,
    NOT_INITIALIZED,
    NOT_SUPPORTED,
    Array,
    Vector,
    call,
    create,
    query,
    status,
)


@pytest.mark.parametrize(
    ("setting", "value"), [("PointerMode_v2", 1), ("AtomicsMode", 1), ("MathMode", 19), ("SmCountTarget", 2)]
)
def test_settings(handle, setting, value):
    assert query(f"cublasGet{setting}", handle) == 0
    call(f"cublasSet{setting}", handle, value)
    assert status(f"cublasSet{setting}", handle, -2) == INVALID_VALUE
    assert status(f"cublasSet{setting}", 0, value) == NOT_INITIALIZED
    assert query(f"cublasGet{setting}", handle) == value


def test_streams_and_workspaces(handle):
    stream, workspace = create("cuStreamCreate", 0), Array(np.zeros(1024, np.uint8))
    call("cublasSetStream_v2", handle, stream)
    assert query("cublasGetStream_v2", handle, kind=np.uint64) == stream
    call("cublasSetWorkspace_v2", handle, workspace, 1024)
    assert status("cublasDestroy_v2", 0) == NOT_INITIALIZED


def test_versions_and_names(handle):
    assert query("cublasGetVersion_v2", handle) // 10_000 == query("cublasGetProperty", 0) == 13
    BLAS.cublasGetStatusName.restype = ctypes.c_char_p
    assert BLAS.cublasGetStatusName(NOT_SUPPORTED) == b"CUBLAS_STATUS_NOT_SUPPORTED"


def test_a_thread_needs_no_context(handle):
    vector = Vector(np.arange(5.0), "S")
    with ThreadPoolExecutor() as pool:
        assert pool.submit(query, "cublasSasum_v2", handle, 5, vector, 1, kind=np.float32).result() == 10


@pytest.mark.ours
def test_a_missing_function_says_so_once(handle, capfd):
    assert [status("cublasSsbmv_v2", handle) for _ in range(2)] == [NOT_SUPPORTED] * 2
    assert capfd.readouterr().err == "zluda: cublasSsbmv_v2: this function is not supported\n"


@pytest.mark.ours
@pytest.mark.parametrize("major", [12, 13])
def test_a_program_links_with_symbol_versions(tmp_path, major):
    folder = next(
        Path(line.split(maxsplit=5)[5]).parent
        for line in Path("/proc/self/maps").read_text().splitlines()
        if "libzluda_blas" in line
    )
    source = """
        int cublasCreate_v2(void **), cublasLtCreate(void **);
        int main(void) { void *handle; return cublasCreate_v2(&handle) + cublasLtCreate(&handle); }"""
    libraries = [f"-l:lib{name}.so.{major}" for name in ["cublas", "cublasLt"]]
    subprocess.run(
        ["cc", "-xc", "-", "-o", tmp_path / "program", f"-L{folder}", *libraries], input=source, text=True, check=True
    )
    symbols = subprocess.check_output(["nm", "-D", tmp_path / "program"], text=True)
    assert f"cublasCreate_v2@libcublas.so.{major}" in symbols
    assert f"cublasLtCreate@libcublasLt.so.{major}" in symbols
    subprocess.run([tmp_path / "program"], check=True)
