// Matrix products on tensor cores: through the wmma classes, and by hand with ldmatrix and mma.
// builds: sm80
#include <cuda_bf16.h>
#include <mma.h>

#include "common.h"

using namespace nvcuda::wmma;

constexpr int SIZE = 64, CELLS = SIZE * SIZE;

// Each warp makes one tile of `a * b`, which it doubles in its registers. `b` is stored by columns.
template <int M, int N, int K, class Factor, class Sum, class Stored>
__global__ void by_fragments(Sum *d, const Stored *a, const Stored *b) {
    int tile = thread_index() / 32, row = tile / (SIZE / N) * M, column = tile % (SIZE / N) * N;
    fragment<matrix_a, M, N, K, Factor, row_major> left;
    fragment<matrix_b, M, N, K, Factor, col_major> right;
    fragment<accumulator, M, N, K, Sum> sum;
    fill_fragment(sum, 0);
#pragma unroll 1
    for (int k = 0; k < SIZE; k += K) {
        load_matrix_sync(left, a + row * SIZE + k, SIZE);
        load_matrix_sync(right, b + column * SIZE + k, SIZE);
        if constexpr (std::is_same_v<Factor, precision::tf32>)
            for (int i = 0; i < left.num_elements; i++)
                left.x[i] = __float_to_tf32(left.x[i]), right.x[i] = __float_to_tf32(right.x[i]);
        mma_sync(sum, left, right, sum);
    }
    for (Sum &element : sum.x) element += element;
    store_matrix_sync(d + row * SIZE + column, sum, SIZE, mem_row_major);
}

__device__ void load_four(uint32_t (&words)[4], const half *row) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                 : "r"(uint32_t(__cvta_generic_to_shared(row))));
}

// The same with one warp for 32 by 16 results, whose products share their operands.
__global__ void by_hand(float *d, const half *a, const half *b) {
    __shared__ __align__(16) half left[SIZE][SIZE + 8], right[32][SIZE + 8];
    for (int i = threadIdx.x; i < CELLS; i += blockDim.x) {
        left[i / SIZE][i % SIZE] = a[i];
        if (i < CELLS / 2) right[i / SIZE][i % SIZE] = b[blockIdx.x * CELLS / 2 + i];
    }
    __syncthreads();
    int lane = threadIdx.x % 32, row = threadIdx.x / 64 * 32, column = threadIdx.x / 32 % 2 * 16;
    float sums[2][2][4] = {};
#pragma unroll 1
    for (int k = 0; k < SIZE; k += 16) {
        uint32_t x[2][4], y[4];
        for (int m = 0; m < 2; m++) load_four(x[m], &left[row + m * 16 + lane % 16][k + lane / 16 * 8]);
        load_four(y, &right[column + lane / 16 * 8 + lane % 8][k + (lane & 8)]);
#pragma unroll
        for (int tile = 0; tile < 4; tile++) {
            int m = tile / 2, n = tile % 2;
            float *sum = sums[m][n];
            asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
                "{%0, %1, %2, %3};"
                : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
                : "r"(x[m][0]), "r"(x[m][1]), "r"(x[m][2]), "r"(x[m][3]), "r"(y[2 * n]), "r"(y[2 * n + 1]));
        }
    }
    d += (row + lane / 4) * SIZE + blockIdx.x * 32 + column + lane % 4 * 2;
#pragma unroll
    for (int i = 0; i < 16; i++)
        d[(i / 8 * 16 + i / 2 % 2 * 8) * SIZE + i / 4 % 2 * 8 + i % 2] = 2 * sums[i / 8][i / 4 % 2][i % 4];
}

// Prints the greatest error, as a multiple of `unit` times the sum of the products' sizes. With a unit of zero the
// results must have NVIDIA's bits.
template <class Sum, class Stored>
void check(const char *name, void (*kernel)(Sum *, const Stored *, const Stored *), int warps, double unit) {
    double range = std::is_integral_v<Stored> ? 127 : 1;
    auto a = random_values<Stored>(CELLS, -range, range), b = random_values<Stored>(CELLS, -range, range);
    Array<Sum> d(CELLS);
    Array<Stored> left(a), right(b);
    kernel<<<warps / 4, 128>>>(d, left, right);
    std::vector<Sum> found = d.read();
    if (unit == 0) return print_exact(name, found);
    double worst = 0;
    for (int cell = 0; cell < CELLS; cell++) {
        double sum = 0, size = 0;
        for (int k = 0; k < SIZE; k++) {
            double product = 2 * double(a[cell / SIZE * SIZE + k]) * double(b[cell % SIZE * SIZE + k]);
            sum += product, size += fabs(product);
        }
        double error = fabs(double(found[cell]) - sum) / size / unit;
        if (!(error <= worst) && worst == worst) worst = error;
    }
    printf("%s:", name);
    print_near(worst, 4);
    printf("\n");
}

int main() {
    check("f16", by_fragments<16, 16, 16, half, float, half>, 16, 0x1p-24);
    check("f16 with f16 sums", by_fragments<32, 8, 16, half, half, half>, 16, 0x1p-11);
    check("bf16", by_fragments<8, 32, 16, nv_bfloat16, float, nv_bfloat16>, 16, 0x1p-24);
    check("tf32", by_fragments<16, 16, 8, precision::tf32, float, float>, 16, 0x1p-13);
    check("f64", by_fragments<8, 8, 4, double, double, double>, 64, 0);
    check("s8", by_fragments<16, 16, 16, signed char, int, signed char>, 16, 0);
    check("f16 by hand", by_hand, 8, 0x1p-24);
}
