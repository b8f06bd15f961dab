"""PTX from Triton, which has line info, gives what arithmetic says."""

import ctypes
import itertools
import math
import random
import struct
import unittest
from array import array

import triton
import triton.language as tl
from driver import launch
from triton.backends.compiler import GPUTarget

TARGETS = [80, 120]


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
def multiply(out, a, b, depth, TILE: tl.constexpr):
    span = tl.arange(0, TILE)
    rows, columns = tl.program_id(0) * TILE + span, tl.program_id(1) * TILE + span
    total = tl.zeros((TILE, TILE), out.dtype.element_ty)
    for start in range(0, depth, TILE):
        left = tl.load(a + rows[:, None] * depth + (start + span)[None, :])
        right = tl.load(b + (start + span)[:, None] * 2 * TILE + columns[None, :])
        total = tl.dot(left, right, total, out_dtype=out.dtype.element_ty)
    tl.store(out + rows[:, None] * 2 * TILE + columns[None, :], total)


def run(function, target, grid, arguments, aligned=False, **constants):
    """`arguments` pairs each value with Triton's name for its type."""
    types = [name for name, _ in arguments] + ["constexpr"] * len(constants)
    hints = {(index,): [["tt.divisibility", 16]] for index in range(len(arguments)) if aligned}
    source = triton.compiler.ASTSource(function, dict(zip(function.arg_names, types, strict=True)), constants, hints)
    kernel = triton.compile(source, GPUTarget("cuda", target, 32))
    # Triton appends two pointers to scratch memory, which these kernels do not use.
    values = [value for _, value in arguments] + [ctypes.c_uint64()] * 2
    launch(
        kernel.asm["ptx"], kernel.metadata.name, grid, 32 * kernel.metadata.num_warps, values, kernel.metadata.shared
    )


class Triton(unittest.TestCase):
    def setUp(self):
        self.random = random.Random(1)

    def test_softmax(self):
        rows = [array("f", [self.random.uniform(-9, 9) for _ in range(300)]) for _ in range(3)]
        expected = [math.exp(x) / sum(map(math.exp, row)) for row in rows for x in row]
        for target in TARGETS:
            out = array("f", [0] * 900)
            arguments = [("*fp32", out), ("*fp32", sum(rows, array("f"))), ("i32", ctypes.c_int(300))]
            run(softmax, target, (3, 1), arguments, WIDTH=512)
            self.assertLess(max(abs(x / y - 1) for x, y in zip(out, expected, strict=True)), 1e-5)

    def test_sort_scan_and_histogram(self):
        numbers = [self.random.randrange(32) for _ in range(256)]
        for target in TARGETS:
            out, counts = array("i", [0] * 256), array("i", [0] * 32)
            run(sort_and_scan, target, (1, 1), [("*i32", it) for it in (out, counts, array("i", numbers))], WIDTH=256)
            self.assertEqual(list(out), list(itertools.accumulate(sorted(numbers))))
            self.assertEqual(list(counts), [numbers.count(n) for n in range(32)])

    def test_matrix_products(self):
        """Small whole numbers, so that every type gives the exact product."""
        size, depth = 64, 96
        a, b = ([self.random.randrange(-7, 8) for _ in range(size * depth)] for _ in range(2))
        cells = itertools.product(range(size), repeat=2)
        expected = [sum(a[row * depth + k] * b[k * size + column] for k in range(depth)) for row, column in cells]
        formats = [("fp16", "e", "fp32", "f"), ("fp32", "f", "fp32", "f"), ("i8", "b", "i32", "i")]
        for target, (name, code, sum_name, sum_code) in itertools.product(TARGETS, formats):
            with self.subTest(target=target, type=name):
                out = array(sum_code, [0] * size * size)
                inputs = [(f"*{name}", array("B", struct.pack(f"{len(it)}{code}", *it))) for it in (a, b)]
                arguments = [(f"*{sum_name}", out), *inputs, ("i32", ctypes.c_int(depth))]
                run(multiply, target, (2, 2), arguments, aligned=True, TILE=32)
                self.assertEqual(list(out), expected)
