"""Triton's kernels, launched by Triton itself, give what NumPy gives."""

# Triton gives a kernel's annotations a meaning of its own.
# mypy: allow-incomplete-defs, allow-untyped-defs

import numpy as np
import pytest
import triton
import triton.language as tl
from device_array import DeviceArray
from numpy.random import Generator


@triton.jit
def add(out, a, b, length, WIDTH: tl.constexpr):
    at = tl.program_id(0) * WIDTH + tl.arange(0, WIDTH)
    inside = at < length
    tl.store(out + at, tl.load(a + at, mask=inside) + tl.load(b + at, mask=inside), mask=inside)


@triton.jit
def softmax(out, rows, length, WIDTH: tl.constexpr):
    at = tl.program_id(0) * length + tl.arange(0, WIDTH)
    inside = tl.arange(0, WIDTH) < length
    row = tl.load(rows + at, mask=inside, other=-float("inf"))
    powers = tl.exp(row - tl.max(row, 0))
    tl.store(out + at, powers / tl.sum(powers, 0), mask=inside)


@triton.jit
def sort_and_scan(out, counts, numbers, WIDTH: tl.constexpr):
    values = tl.load(numbers + tl.arange(0, WIDTH))
    tl.store(out + tl.arange(0, WIDTH), tl.cumsum(tl.sort(values), 0))
    tl.atomic_add(counts + tl.arange(0, 32), tl.histogram(values, 32))


@triton.jit
def matmul(out, a, b, depth, width, TILE: tl.constexpr):
    span = tl.arange(0, TILE)
    rows, columns = tl.program_id(0) * TILE + span, tl.program_id(1) * TILE + span
    total = tl.zeros((TILE, TILE), out.dtype.element_ty)
    for start in range(0, depth, TILE):
        left = tl.load(a + rows[:, None] * depth + (start + span)[None, :])
        right = tl.load(b + (start + span)[:, None] * width + columns[None, :])
        total = tl.dot(left, right, total, out_dtype=out.dtype.element_ty)
    tl.store(out + rows[:, None] * width + columns[None, :], total)


@triton.jit
def attention(out, queries, keys, values, length, TILE: tl.constexpr):
    """Causal attention, with the softmax kept up to date tile by tile."""
    span = tl.arange(0, TILE)
    tile = span[:, None] * TILE + span[None, :]
    first = tl.program_id(0) * TILE
    query = tl.load(queries + first * TILE + tile)
    largest, total = tl.full((TILE,), -float("inf"), tl.float32), tl.zeros((TILE,), tl.float32)
    mixed = tl.zeros((TILE, TILE), tl.float32)
    for start in range(0, length, TILE):
        scores = tl.dot(query, tl.trans(tl.load(keys + start * TILE + tile)))
        scores = tl.where((first + span)[:, None] >= (start + span)[None, :], scores, -float("inf"))
        new_largest = tl.maximum(largest, tl.max(scores, 1))
        weights, shrink = tl.exp(scores - new_largest[:, None]), tl.exp(largest - new_largest)
        mixed = tl.dot(weights.to(tl.float16), tl.load(values + start * TILE + tile), mixed * shrink[:, None])
        largest, total = new_largest, total * shrink + tl.sum(weights, 1)
    tl.store(out + first * TILE + tile, mixed / total[:, None])


@pytest.fixture
def random() -> Generator:
    return np.random.default_rng(1)


def softmax_of(rows: np.ndarray) -> np.ndarray:
    powers = np.exp(rows.astype(np.float64))
    return powers / powers.sum(1, keepdims=True)


def test_add(random: Generator) -> None:
    a, b = random.standard_normal((2, 3000), np.float32)
    out = DeviceArray(np.zeros(3072, np.float32))
    add[(3,)](out, DeviceArray(a), DeviceArray(b), 3000, WIDTH=1024)
    np.testing.assert_array_equal(out.get(), np.pad(a + b, (0, 72)))


def test_softmax(random: Generator) -> None:
    rows = random.uniform(-9, 9, (3, 300)).astype(np.float32)
    out = DeviceArray(np.zeros_like(rows))
    softmax[(3,)](out, DeviceArray(rows), 300, WIDTH=512)
    np.testing.assert_allclose(out.get(), softmax_of(rows), rtol=1e-5)


def test_sort_scan_and_histogram(random: Generator) -> None:
    numbers = random.integers(32, size=256, dtype=np.int32)
    out, counts = DeviceArray(np.zeros_like(numbers)), DeviceArray(np.zeros(32, np.int32))
    sort_and_scan[(1,)](out, counts, DeviceArray(numbers), WIDTH=256)
    np.testing.assert_array_equal(out.get(), np.cumsum(np.sort(numbers)))
    np.testing.assert_array_equal(counts.get(), np.bincount(numbers, minlength=32))


@pytest.mark.parametrize(("factor", "product"), [("float16", "float32"), ("float32", "float32"), ("int8", "int32")])
def test_matmul(random: Generator, factor: str, product: str) -> None:
    """Small whole numbers, so that every type gives the exact product."""
    a, b = random.integers(-7, 8, (64, 96)), random.integers(-7, 8, (96, 64))
    out = DeviceArray(np.zeros((64, 64), product))
    matmul[(2, 2)](out, DeviceArray(a.astype(factor)), DeviceArray(b.astype(factor)), 96, 64, TILE=32)
    np.testing.assert_array_equal(out.get(), a @ b)


def test_attention(random: Generator) -> None:
    queries, keys, values = inputs = random.uniform(-1, 1, (3, 96, 32)).astype(np.float16)
    out = DeviceArray(np.zeros((96, 32), np.float32))
    attention[(3,)](out, *map(DeviceArray, inputs), 96, TILE=32)
    scores = np.where(np.tri(96), queries.astype(np.float64) @ keys.T, -np.inf)
    np.testing.assert_allclose(out.get(), softmax_of(scores) @ values, atol=1e-3)
