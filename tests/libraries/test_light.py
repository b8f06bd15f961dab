"""cuBLASLt."""

import numpy as np
import pytest
from cuda_libraries import (
    INVALID_VALUE,
    Matrices,
    Vector,
    assert_close,
    call,
    create,
    encode,
    numbers,
    query,
    status,
    stored_for,
)

RELU, BIAS, GELU = 2, 4, 32


def set_attribute(kind, descriptor, number, value, size=4):
    call(f"cublasLt{kind}SetAttribute", descriptor, number, np.array([value], f"i{size}"), size)


def layout(matrices, is_by_rows=False):
    batches, columns, _ = matrices.host.shape
    sizes = (columns, matrices.rows) if is_by_rows else (matrices.rows, columns)
    made = create("cublasLtMatrixLayoutCreate", matrices.code, *sizes, matrices.leading)
    for number, value, size in [(1, is_by_rows, 4), (5, batches, 4), (6, matrices.stride, 8)]:
        set_attribute("MatrixLayout", made, number, value, size)
    return made


@pytest.mark.parametrize(
    ("letter", "epilogue", "batches", "is_by_rows"),
    [
        ("S", 1, 3, True),
        ("S", BIAS, 1, False),
        ("S", RELU | BIAS, 2, False),
        ("H", GELU | BIAS, 1, False),
        ("B", RELU, 1, False),
    ],
)
def test_matmul(handle, letter, epilogue, batches, is_by_rows):
    m, n, k, order = 72, 40, 24, "NT"[is_by_rows]
    a, b, c, bias = (numbers(letter, *shape) for shape in [(batches, m, k), (batches, k, n), (batches, m, n), (m,)])
    matrices = [Matrices(stored_for(it, order), letter, 8) for it in (stored_for(a, "T"), b, c, 0 * c)]
    layouts, vector = [layout(it, is_by_rows) for it in matrices], Vector(bias, letter)
    matmul, preference = create("cublasLtMatmulDescCreate", 68, 0), create("cublasLtMatmulPreferenceCreate")
    for number, value, size in [(3, 1, 4), (7, epilogue, 4), (8, vector.address if epilogue & BIAS else 0, 8)]:
        set_attribute("MatmulDesc", matmul, number, value, size)
    finding, placed = np.zeros(96, np.uint8), [part for pair in zip(matrices, layouts, strict=True) for part in pair]
    # PyTorch passes a handle of cuBLAS.
    assert query("cublasLtMatmulAlgoGetHeuristic", handle, matmul, *layouts, preference, 1, finding) == 1
    call(
        "cublasLtMatmul", handle, matmul, encode(0.25, "S"), *placed[:4], encode(2, "S"), *placed[4:], finding, 0, 0, 0
    )

    x = a @ b / 4 + 2 * c + bias[:, None] * bool(epilogue & BIAS)
    gelu = x / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3)))
    expected = gelu if epilogue & GELU else np.maximum(x, 0) if epilogue & RELU else x
    assert_close(stored_for(matrices[3].values(), order), expected, letter)
    assert (stored_for(matrices[2].values(), order) == c).all()
    for kind, descriptor in [
        ("MatmulDesc", matmul),
        ("MatmulPreference", preference),
        *(("MatrixLayout", it) for it in layouts),
    ]:
        call(f"cublasLt{kind}Destroy", descriptor)


def test_attributes(handle):
    matmul, value, size = np.zeros(32, np.uint64), np.zeros(1, np.int32), np.zeros(1, np.uint64)
    call("cublasLtMatmulDescInit_internal", matmul, matmul.nbytes, 68, 0)
    set_attribute("MatmulDesc", matmul, 4, 1)
    for number, expected in [(0, 68), (3, 0), (4, 1), (6, 2), (7, 1), (26, -1)]:
        call("cublasLtMatmulDescGetAttribute", matmul, number, value, 4, size)
        assert (value[0], size[0]) == (expected, 4)
    assert query("cublasLtMatmulDescGetAttribute", matmul, 8, 0, 0, kind=np.uint64) == 8
    assert status("cublasLtMatmulDescSetAttribute", matmul, 3, value, 2) == INVALID_VALUE
    assert status("cublasLtMatmulDescSetAttribute", matmul, 3, 0, 4) == INVALID_VALUE
    assert status("cublasLtMatmulDescSetAttribute", matmul, 999, value, 4) == INVALID_VALUE


def test_sizes_that_do_not_agree(handle):
    light, matmul, one = create("cublasLtCreate"), create("cublasLtMatmulDescCreate", 68, 0), encode(1, "S")
    a, b = Matrices(numbers("S", 8, 8), "S"), Matrices(numbers("S", 4, 8), "S")
    square = [a, layout(a)]
    assert (
        status("cublasLtMatmul", light, matmul, one, *square, b, layout(b), one, *square, *square, 0, 0, 0, 0)
        == INVALID_VALUE
    )
    call("cublasLtDestroy", light)
