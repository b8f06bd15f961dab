// Products on matrix hardware. A block of eight warps computes 128 x 128 results, 64 x 32 in each warp.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>

#include "cuda.h"

namespace wmma = nvcuda::wmma;

#define MMA(types, constraint)                                                                                \
    asm volatile("mma.sync.aligned." types " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
                 : constraint(c[0]), constraint(c[1]), constraint(c[2]), constraint(c[3])                     \
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]))

template <class Element, class Sum>
__device__ void mma(Sum *c, const unsigned *a, const unsigned *b) {
    if constexpr (std::is_same_v<Element, half>)
        MMA("m16n8k16.row.col.f32.f16.f16.f32", "+f");
    else if constexpr (std::is_same_v<Element, nv_bfloat16>)
        MMA("m16n8k16.row.col.f32.bf16.bf16.f32", "+f");
    else
        MMA("m16n8k32.row.col.s32.s8.s8.s32", "+r");
}

// A stage holds 128 rows of four 16-byte pieces, which are permuted to spread them over the banks.
__device__ unsigned piece_in(const uint4 *stage, int row, int piece) {
    return __cvta_generic_to_shared(stage + row * 4 + (piece ^ (row >> 1 & 3)));
}

__device__ void load_tiles(unsigned *to, unsigned address) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                 : "r"(address));
}

// With `cp.async` through three stages, `ldmatrix` and `mma`. `b` holds the right factor's columns.
template <class Element, class Sum>
__device__ void multiply_with_mma(Sum *c, const uint4 *a, const uint4 *b, int n) {
    __shared__ uint4 stages[3][2][128 * 4];
    int pitch = n * sizeof(Element) / 16, steps = pitch / 4, lane = threadIdx.x % 32;
    int first_row = threadIdx.x / 128 * 64, first_column = threadIdx.x / 32 % 4 * 32;
    const uint4 *factors[] = {a + blockIdx.y * 128 * pitch, b + blockIdx.x * 128 * pitch};
    auto fetch = [&](int step) {
        if (step < steps) {
#pragma unroll
            for (int i = 0; i < 4; i++) {
                int row = threadIdx.x / 4 + i % 2 * 64, piece = threadIdx.x % 4;
                asm volatile(
                    "cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(piece_in(stages[step % 3][i / 2], row, piece)),
                    "l"(factors[i / 2] + row * pitch + step * 4 + piece));
            }
        }
        asm volatile("cp.async.commit_group;");
    };
    Sum sums[4][4][4] = {};
    fetch(0);
    fetch(1);
    for (int step = 0; step < steps; step++) {
        asm volatile("cp.async.wait_group 1;" ::: "memory");
        __syncthreads();
        fetch(step + 2);
        auto &stage = stages[step % 3];
#pragma unroll
        for (int piece = 0; piece < 4; piece += 2) {
            unsigned left[4][4], right[8];
#pragma unroll
            for (int i = 0; i < 4; i++)
                load_tiles(left[i], piece_in(stage[0], first_row + 16 * i + lane % 16, piece + lane / 16));
#pragma unroll
            for (int i = 0; i < 2; i++) {
                int column = first_column + 16 * i + lane / 16 * 8 + lane % 8;
                load_tiles(right + 4 * i, piece_in(stage[1], column, piece + lane / 8 % 2));
            }
#pragma unroll
            for (int i = 0; i < 16; i++) mma<Element>(sums[i / 4][i % 4], left[i / 4], right + i % 4 * 2);
        }
    }
    c += (blockIdx.y * 128 + first_row + lane / 4) * n + blockIdx.x * 128 + first_column + lane % 4 * 2;
#pragma unroll
    for (int i = 0; i < 64; i++)
        c[(i / 16 * 16 + i / 2 % 2 * 8) * n + i / 4 % 4 * 8 + i % 2] = sums[i / 16][i / 4 % 4][i % 4];
}

// With plain copies to padded tiles, and `wmma`.
template <class Element, class Sum, class RightLayout>
__device__ void multiply_with_wmma(Sum *c, const Element *a, const Element *b, int n) {
    constexpr bool by_rows = std::is_same_v<RightLayout, wmma::row_major>;
    constexpr int piece = 16 / sizeof(Element), depth = 4 * piece, b_width = by_rows ? 128 : depth;
    __shared__ __align__(32) Element a_tile[128][depth + piece], b_tile[by_rows ? depth : 128][b_width + piece];
    int first_row = threadIdx.x / 128 * 64, first_column = threadIdx.x / 32 % 4 * 32;
    wmma::fragment<wmma::accumulator, 16, 16, 16, Sum> sums[4][2];
#pragma unroll
    for (int i = 0; i < 8; i++) wmma::fill_fragment(sums[i / 2][i % 2], 0);
    a += blockIdx.y * 128 * n;
    b += blockIdx.x * 128 * (by_rows ? 1 : n);
    for (int k0 = 0; k0 < n; k0 += depth) {
#pragma unroll
        for (int i = 0; i < 2; i++) {
            unsigned at = (threadIdx.x + 256 * i) * piece;
            (uint4 &)a_tile[at / depth][at % depth] = (const uint4 &)a[at / depth * n + k0 + at % depth];
            (uint4 &)b_tile[at / b_width][at % b_width] =
                (const uint4 &)b[at / b_width * n + at % b_width + k0 * (by_rows ? n : 1)];
        }
        __syncthreads();
#pragma unroll
        for (int k = 0; k < depth; k += 16) {
            wmma::fragment<wmma::matrix_a, 16, 16, 16, Element, wmma::row_major> left[4];
            wmma::fragment<wmma::matrix_b, 16, 16, 16, Element, RightLayout> right[2];
#pragma unroll
            for (int i = 0; i < 4; i++) wmma::load_matrix_sync(left[i], &a_tile[first_row + 16 * i][k], depth + piece);
#pragma unroll
            for (int i = 0; i < 2; i++) {
                int column = first_column + 16 * i;
                wmma::load_matrix_sync(right[i], by_rows ? &b_tile[k][column] : &b_tile[column][k], b_width + piece);
            }
#pragma unroll
            for (int i = 0; i < 8; i++)
                wmma::mma_sync(sums[i / 2][i % 2], left[i / 2], right[i % 2], sums[i / 2][i % 2]);
        }
        __syncthreads();
    }
    c += (blockIdx.y * 128 + first_row) * n + blockIdx.x * 128 + first_column;
#pragma unroll
    for (int i = 0; i < 8; i++)
        wmma::store_matrix_sync(c + i / 2 * 16 * n + i % 2 * 16, sums[i / 2][i % 2], n, wmma::mem_row_major);
}

extern "C" {

__global__ void mma_f16(float *c, const uint4 *a, const uint4 *b, int n) {
    multiply_with_mma<half>(c, a, b, n);
}

__global__ void mma_bf16(float *c, const uint4 *a, const uint4 *b, int n) {
    multiply_with_mma<nv_bfloat16>(c, a, b, n);
}

__global__ void mma_int8(int *c, const uint4 *a, const uint4 *b, int n) {
    multiply_with_mma<int8_t>(c, a, b, n);
}

__global__ void wmma_f16(float *c, const half *a, const half *b, int n) {
    multiply_with_wmma<half, float, wmma::row_major>(c, a, b, n);
}

__global__ void wmma_int8(int *c, const int8_t *a, const int8_t *b, int n) {
    multiply_with_wmma<int8_t, int, wmma::col_major>(c, a, b, n);
}

}  // extern "C"

template <class Element, class Sum>
static void multiply(Workload &w, const char *kernel, bool b_is_transposed = true) {
    int n = w.pick(128, 512, 4096), most = std::is_integral_v<Sum> ? 128 : 1;
    auto &a = w.random<Element>(n * n, -most, most), &b = w.random<Element>(n * n, -most, most);
    auto &c = w.output<Sum>(n * n);
    w.launch(kernel, {n / 128, n / 128}, 256, c, a, b, n);
    expect_product(w, c, a, b, n, b_is_transposed);
}

WORKLOAD(mma_f16, "matrix") {
    multiply<half, float>(w, "mma_f16");
}

WORKLOAD(mma_bf16, "matrix") {
    multiply<nv_bfloat16, float>(w, "mma_bf16");
}

WORKLOAD(mma_int8, "matrix") {
    multiply<int8_t, int>(w, "mma_int8");
}

WORKLOAD(wmma_f16, "matrix") {
    multiply<half, float>(w, "wmma_f16", false);
}

WORKLOAD(wmma_int8, "matrix") {
    multiply<int8_t, int>(w, "wmma_int8");
}
