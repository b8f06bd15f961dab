# mypy: ignore-errors
"""Has Triton compile kernels to PTX, for arguments that are multiples of 16."""

import ptx_file
import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget


@triton.jit
def triton_norm(out, rows, gain, width):
    span = tl.arange(0, 1024)
    inside, at = span < width, tl.program_id(0) * width + span
    row = tl.load(rows + at, mask=inside, other=0)
    centred = tl.where(inside, row - tl.sum(row, 0) / width, 0)
    scale = 1 / tl.sqrt(tl.sum(centred * centred, 0) / width + 1e-5)
    tl.store(out + at, centred * scale * tl.load(gain + span, mask=inside), mask=inside)


@triton.jit
def triton_sort(out, rows):
    at = tl.program_id(0) * 512 + tl.arange(0, 512)
    tl.store(out + at, tl.sort(tl.load(rows + at)))


@triton.jit
def triton_matmul(c, a, b, n):
    rows, columns = tl.program_id(1) * 128 + tl.arange(0, 128), tl.program_id(0) * 128 + tl.arange(0, 128)
    depth = tl.arange(0, 32)
    left, right = a + rows[:, None] * n + depth[None, :], b + depth[:, None] * n + columns[None, :]
    sums = tl.zeros((128, 128), tl.float32)
    for _ in range(0, n, 32):
        sums = tl.dot(tl.load(left), tl.load(right), sums)
        left += 32
        right += 32 * n
    tl.store(c + rows[:, None] * n + columns[None, :], sums)


for function, types in [
    (triton_norm, ["*fp32", "*fp32", "*fp32", "i32"]),
    (triton_sort, ["*i32", "*i32"]),
    (triton_matmul, ["*fp32", "*fp16", "*fp16", "i32"]),
]:
    hints = {(index,): [["tt.divisibility", 16]] for index in range(len(types))}
    source = triton.compiler.ASTSource(function, dict(zip(function.arg_names, types, strict=True)), {}, hints)
    kernel = triton.compile(source, GPUTarget("cuda", 80, 32))
    ptx_file.write(function.__name__, kernel.asm["ptx"], 32 * kernel.metadata.num_warps, kernel.metadata.shared)
